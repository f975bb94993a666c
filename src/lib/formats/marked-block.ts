import { isMap, isSeq, parseDocument } from "yaml";
import { usageError } from "../base/errors.ts";
import { hiddenLines } from "./markdown/hidden-lines.ts";
import { PARSE_OPTIONS } from "./yaml/fast-reader.ts";

/** The comment syntax of the file that holds our block. */
export type CommentStyle = "hash" | "html";

interface BlockRange {
  from: number;
  to: number;
}

function marks(style: CommentStyle): [string, string] {
  return style === "hash"
    ? ["# >>> ledgerline", "# <<< ledgerline"]
    : ["<!-- >>> ledgerline -->", "<!-- <<< ledgerline -->"];
}

/** The offsets of the lines inside code fences. A block that a Markdown file merely quotes is not ours to edit. */
function quotedLineStarts(text: string): Set<number> {
  const starts = new Set<number>();
  if (!/```|~~~/.test(text)) return starts;
  const hidden = hiddenLines([...text.split(/\r?\n/), ""]);
  const firstFence = text.search(/```|~~~/);
  let start = 0;
  for (const [at, line] of text.split("\n").entries()) {
    if (start > firstFence && hidden[at] && !hidden.at(-1)) starts.add(start);
    start += line.length + 1;
  }
  return starts;
}

function findBlock(text: string, style: CommentStyle): BlockRange | undefined {
  const [open, close] = marks(style);
  let from: number | undefined;
  let quoted: Set<number> | undefined;
  for (const mark of text.matchAll(new RegExp(`^[ \\t]*(?:(${open})|${close})[ \\t]*(?:\\r?\\n|$)`, "gm"))) {
    const found = from === undefined || mark[1] ? undefined : { from, to: mark.index + mark[0].length };
    if (found && style === "html") quoted ??= quotedLineStarts(text);
    if (found && !quoted?.has(found.from)) return found;
    from = mark[1] ? mark.index : undefined;
  }
  return undefined;
}

function markedBlock(content: string, style: CommentStyle, indent = ""): string {
  const [open, close] = marks(style);
  const gap = style === "html" ? [""] : [];
  const lines = [open, ...gap, ...content.trimEnd().split("\n"), ...gap, close];
  return lines.map((line) => `${line === "" ? "" : indent}${line}\n`).join("");
}

export function blockContent(text: string, style: CommentStyle): string | undefined {
  const found = findBlock(text, style);
  return found && text.slice(found.from, found.to).trimEnd().split(/\r?\n/).slice(1, -1).join("\n").trim();
}

/** Puts our marked block into a user's file: in place of the old one, or at `offset`, or at the end. */
export function withBlock(text: string, content: string, style: CommentStyle, offset?: number): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const block = markedBlock(content, style).replaceAll("\n", lineEnd);
  const found = findBlock(text, style);
  if (found) return text.slice(0, found.from) + block + text.slice(found.to);
  const [open, close] = marks(style);
  const lines = text.split(/\r?\n/);
  const hidden = style === "html" ? hiddenLines(lines) : [];
  if (lines.some((line, at) => line.trim() === open && !hidden[at]))
    throw usageError(`it has the line "${open}" and no "${close}" after it. Put that back where the block ends.`);
  if (offset !== undefined) return text.slice(0, offset) + block + text.slice(offset);
  // `withoutBlock` removes this line end again, so that the file comes back byte for byte.
  return text === "" ? block : text + lineEnd + block;
}

export function withoutBlock(text: string, style: CommentStyle, { appended = true } = {}): string {
  const found = findBlock(text, style);
  if (!found) return text;
  const [before, after] = [text.slice(0, found.from), text.slice(found.to)];
  return appended && after === "" ? before.replace(/\r?\n$/, "") : before + after;
}

/**
 * Puts our block at the head of a top-level YAML list, or adds the list if the key is absent. Undefined when the key
 * holds something that can't take an item without being rewritten.
 */
export function withListItems(source: string, key: string, items: string): string | undefined {
  const text = withoutBlock(source, "hash");
  const { contents: root, errors } = parseDocument(text, { ...PARSE_OPTIONS, logLevel: "error" });
  if (isSeq(root) || (isMap(root) && root.flow)) return undefined;
  const pair = isMap(root) ? root.items.find((item) => String(item.key) === key) : undefined;
  // A GitLab file may open with a `spec:` document, and then its jobs are in the next one.
  const next = errors.find(({ code }) => code === "MULTIPLE_DOCS")?.pos[0];
  if (!pair && next) {
    const rest = withListItems(text.slice(next), key, items);
    return rest && text.slice(0, next) + rest;
  }
  if (!pair) return withBlock(text, `${key}:\n${items.replace(/^/gm, "  ")}`, "hash");
  if (!isSeq(pair.value) || pair.value.flow) return undefined;
  const [offset, firstDash] = [text.indexOf("\n", pair.key.range[1]) + 1, pair.value.range[0]];
  const block = markedBlock(items, "hash", text.slice(text.lastIndexOf("\n", firstDash) + 1, firstDash));
  return text.slice(0, offset) + (text.includes("\r\n") ? block.replaceAll("\n", "\r\n") : block) + text.slice(offset);
}
