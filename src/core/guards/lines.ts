import { ALLOW_MARK } from "../../lib/base/allow-mark.ts";
import type { FileChange, FileLine } from "./guard-kind.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const NOT_TEXT = /[\u0000-\u0008\u000e-\u001a\u001c-\u001f\uFFFD]/g;

/** A file's text as guards see it; undefined for a binary. Unlike in git, one NUL is not enough to count as binary. */
export function guardedTextOf(text: string | undefined): string | undefined {
  const start = text?.slice(0, 8000) ?? "";
  const isBinary = start.includes("\0") && (start.match(NOT_TEXT)?.length ?? 0) > Math.max(2, start.length / 50);
  return isBinary ? undefined : text?.replaceAll("\r\n", "\n");
}

export function linesOf(text: string): FileLine[] {
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const hasMark = text.includes(ALLOW_MARK);
  return lines.map((one, at) =>
    hasMark && lines[at - 1]?.includes(ALLOW_MARK)
      ? { line: at + 1, text: one, above: lines[at - 1] }
      : { line: at + 1, text: one },
  );
}

/** A line's identity for comparing versions. It includes an exception on the line above. */
function keyOf({ text, above }: FileLine): string {
  return above === undefined ? text : `${above}\n${text}`;
}

/** The lines that occur more often here than in any of the other versions. */
function linesBeyond(lines: readonly FileLine[], others: readonly (readonly FileLine[])[]): FileLine[] {
  const known = new Map<string, number>();
  for (const version of others) {
    const counts = new Map<string, number>();
    for (const key of version.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
    for (const [key, count] of counts) known.set(key, Math.max(count, known.get(key) ?? 0));
  }
  return lines.filter((line) => {
    const left = known.get(keyOf(line)) ?? 0;
    if (left > 0) known.set(keyOf(line), left - 1);
    return left === 0;
  });
}

/** The lines that `text` adds. A line that only moved within the text doesn't count. */
export function addedLines(text: string, earlier: readonly string[]): FileLine[] {
  return linesBeyond(linesOf(text), earlier.map(linesOf));
}

interface LineChanges {
  added: FileLine[];
  removed: FileLine[];
}

const compared = new WeakMap<FileChange, LineChanges>();

/** A file's added and removed lines. Memoized, since several guards may ask. */
export function lineChangesOf(file: FileChange): LineChanges {
  let changes = compared.get(file);
  if (!changes) {
    const [now, earlier] = [linesOf(file.text ?? ""), file.earlier.map(linesOf)];
    // Removals are against the last version, the change's base, which lacks whatever has landed since.
    changes = { added: linesBeyond(now, earlier), removed: linesBeyond(earlier.at(-1) ?? [], [now]) };
    compared.set(file, changes);
  }
  return changes;
}
