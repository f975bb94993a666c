import { addTo, decodeText } from "./text.ts";

const UTF8_BOM = Buffer.from("\uFEFF");
const LINES = /[^\r\n]+/g;
const WORDS = /[\w\x80-\xff]+/g;

export interface DecodedText {
  /** Undefined for a symlink or a submodule. */
  text: string | undefined;
  invalidLine?: number;
}

/** The number of the first line with undecodable bytes. A U+FFFD that is really in the file doesn't count. */
export function firstInvalidLine(bytes: Buffer): number | undefined {
  const text = decodeText(bytes);
  if (!text.includes("\uFFFD")) return undefined;
  let from = 0;
  for (const [at, line] of text.split("\n").entries()) {
    if (!line.includes("\uFFFD")) continue;
    from = bytes.indexOf(line, from);
    if (from < 0) return at + 1;
    from += Buffer.byteLength(line);
  }
  return undefined;
}

/** The bytes as a latin1 string, so that a regular expression can search them. */
function byteString(content: Buffer | string): string {
  return Buffer.from(content).toString("latin1");
}

/** Maps each match of `pattern`, decoded and re-encoded, to the original bytes of its occurrences, in order. */
function originalPieces(original: Buffer, pattern: RegExp): Map<string, string[]> {
  const had = byteString(original).match(pattern) ?? [];
  const pieces = new Map<string, string[]>();
  for (const [at, piece] of (byteString(decodeText(original)).match(pattern) ?? []).entries())
    addTo(pieces, piece, had[at] ?? piece);
  return pieces;
}

/**
 * The bytes to write for an edit of `decodeText(original)`. Decoding drops a BOM and replaces bytes that are not UTF-8,
 * so what the edit left alone gets its own bytes back, and what it added is UTF-8. A UTF-16 file becomes UTF-8.
 */
export function spliceText(original: Buffer | undefined, edited: string): Buffer {
  if (!original) return Buffer.from(edited);
  if (original.subarray(0, UTF8_BOM.length).equals(UTF8_BOM))
    return Buffer.concat([UTF8_BOM, spliceText(original.subarray(UTF8_BOM.length), edited.replace(/^\uFEFF/, ""))]);
  if (!edited.includes("\uFFFD") || original.includes(0)) return Buffer.from(edited);
  const [lines, words] = [originalPieces(original, LINES), originalPieces(original, WORDS)];
  const spliced = byteString(edited).replace(
    LINES,
    (line) => lines.get(line)?.shift() ?? line.replace(WORDS, (word) => words.get(word)?.[0] ?? word),
  );
  return Buffer.from(spliced, "latin1");
}
