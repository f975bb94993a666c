/** How a file writes comments. */
export type CommentStyle = "hash" | "html";

interface Span {
  from: number;
  to: number;
}

function marks(style: CommentStyle): [string, string] {
  return style === "hash"
    ? ["# >>> ledgerline", "# <<< ledgerline"]
    : ["<!-- >>> ledgerline -->", "<!-- <<< ledgerline -->"];
}

function spanOf(text: string, style: CommentStyle): Span | undefined {
  const [open, close] = marks(style);
  const end = new RegExp(`^[ \\t]*${close}[ \\t]*(?:\\r?\\n|$)`, "m").exec(text);
  if (!end) return undefined;
  const start = [...text.slice(0, end.index).matchAll(new RegExp(`^[ \\t]*${open}[ \\t]*\\r?$`, "gm"))].at(-1);
  return start && { from: start.index, to: end.index + end[0].length };
}

export function markedBlock(content: string, style: CommentStyle, indent = ""): string {
  const [open, close] = marks(style);
  const gap = style === "html" ? [""] : [];
  const lines = [open, ...gap, ...content.trimEnd().split("\n"), ...gap, close];
  return lines.map((line) => `${line === "" ? "" : indent}${line}\n`).join("");
}

export function blockContent(text: string, style: CommentStyle): string | undefined {
  const span = spanOf(text, style);
  return span && text.slice(span.from, span.to).trimEnd().split(/\r?\n/).slice(1, -1).join("\n").trim();
}

/** Puts our block in a file that is the owner's: in place of the old one, or at `offset`, or at the end. */
export function withBlock(text: string, content: string, style: CommentStyle, offset?: number): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const block = markedBlock(content, style).replaceAll("\n", lineEnd);
  const span = spanOf(text, style);
  if (span) return text.slice(0, span.from) + block + text.slice(span.to);
  if (offset !== undefined) return text.slice(0, offset) + block + text.slice(offset);
  // One line end is always added, and always taken away again, so that the file comes back byte for byte.
  return text === "" ? block : text + lineEnd + block;
}

export function withoutBlock(text: string, style: CommentStyle, { appended = true } = {}): string {
  const span = spanOf(text, style);
  if (!span) return text;
  const [before, after] = [text.slice(0, span.from), text.slice(span.to)];
  return appended && after === "" ? before.replace(/\r?\n$/, "") : before + after;
}
