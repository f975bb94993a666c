import { unixText } from "../base/text.ts";
import { hiddenLines } from "./markdown/hidden-lines.ts";

export type FieldKey = "ledger" | "ledger-for" | "ledger-waive" | "ledger-allow" | "rfc";

/** A `Ledger…:` or `RFC:` line of a commit message. `from` and `to` are the first and last line that it spans. */
export interface MessageField {
  key: FieldKey;
  value: string;
  from: number;
  to: number;
  /** The line above is full, so this may be wrapped prose that happens to start with the key. */
  mayBeProse?: true;
  /** The following lines, if a forge's wrapping may have split them off this field. */
  overflow?: string[];
}

const FIELD = /^(ledger|ledger-for|ledger-waive|ledger-allow|rfc):(.*)$/is;
const ANY_FIELD = /^(?:ledger|rfc)[:-]/im;
const SCISSORS = /^\S.{0,20} -{24} >8 -{24}$/;
const LIST_CONTINUATION = /^\s*(?:[a-z][a-z\d]*-[a-z\d]+|\d+)(?:[\s,.(]|$)/i;

/** The width at which a forge wraps a pull request's description into a commit message. */
const WRAP_WIDTH = 72;
/** Bounds the work on a message that is one endless paragraph. */
const MOST_OVERFLOW_LINES = 40;

/** Whether wrapping could have made this line break: the line fits the width, but not with the next word. */
function mayBeWrapped(line = "", next = ""): boolean {
  const [width, nextWord] = [[...line.trimEnd()].length, /^\S+/.exec(next)?.[0]];
  const fits = width <= WRAP_WIDTH || !line.trim().includes(" ");
  return width > 0 && nextWord !== undefined && fits && width + 1 + [...nextWord].length > WRAP_WIDTH;
}

function overflowOf(lines: readonly string[], at: number): string[] {
  let last = at;
  while (last - at < MOST_OVERFLOW_LINES && mayBeWrapped(lines[last], lines[last + 1])) last++;
  return lines.slice(at + 1, last + 1);
}

/** The values that a field may have had before wrapping: with one overflow line, with two, and so on. */
export function longerValues({ value, overflow = [] }: MessageField): string[] {
  return overflow.map((_, at) => [value, ...overflow.slice(0, at + 1)].join(" ").split("<!--")[0]?.trim() ?? "");
}

function scissorsAt(lines: readonly string[]): number {
  const at = lines.findIndex((line) => SCISSORS.test(line));
  return at < 0 ? lines.length : at;
}

/**
 * Finds our lines: in column 0, below the subject, above the scissors, outside fences and HTML comments.
 * Git's own trailer parser would miss one in any paragraph but the last.
 */
export function fieldsOf(message: string, { hasSubject = true }: { hasSubject?: boolean } = {}): MessageField[] {
  if (!ANY_FIELD.test(message.replace(/^\uFEFF/, ""))) return [];
  const all = unixText(message).split("\n");
  const lines = all.slice(0, scissorsAt(all));
  const hidden = hiddenLines(lines);
  const fields: MessageField[] = [];
  const first = hasSubject ? lines.findIndex((line) => line.trim() !== "") + 1 : 0;
  for (let at = first; at < lines.length; at++) {
    const match = hidden[at] ? null : FIELD.exec(lines[at] ?? "");
    if (!match) continue;
    const from = at;
    const parts = [(match[2] ?? "").trim()];
    while (parts.at(-1)?.endsWith(",") && LIST_CONTINUATION.test(lines[at + 1] ?? ""))
      parts.push((lines[++at] ?? "").trim());
    const value = (parts.join(" ").split("<!--")[0] ?? "").trim();
    const field: MessageField = { key: (match[1] ?? "").toLowerCase() as FieldKey, value, from, to: at };
    if (from > first && mayBeWrapped(lines[from - 1], lines[from])) field.mayBeProse = true;
    const overflow = hidden[at + 1] ? [] : overflowOf(lines, at);
    if (overflow.length > 0) field.overflow = overflow;
    fields.push(field);
  }
  return fields;
}

export function subjectOf(message: string): string {
  return /^.*/.exec(message.trimStart())?.[0].trim() ?? "";
}

/** What git will keep of a message that went through the editor. */
export function withoutComments(message: string, commentPrefix: string | undefined): string {
  const lines = unixText(message).split("\n");
  const kept = lines.slice(0, scissorsAt(lines)).filter((line) => !commentPrefix || !line.startsWith(commentPrefix));
  return `${kept.join("\n").trim()}\n`;
}

export function withoutFields(message: string, key: FieldKey): string {
  const lines: (string | undefined)[] = unixText(message).split("\n");
  for (const field of fieldsOf(message)) if (field.key === key) lines.fill(undefined, field.from, field.to + 1);
  return lines.filter((line) => line !== undefined).join("\n");
}

/** Adds lines after the author's text, above git's comments and the scissors line. */
export function withLines(message: string, added: readonly string[], commentPrefix = "#"): string {
  if (added.length === 0) return message;
  const lines = unixText(message).split("\n");
  const written = lines.slice(0, scissorsAt(lines));
  const last = written.findLastIndex((line, at) => line.trim() !== "" && (at === 0 || !line.startsWith(commentPrefix)));
  const joinsTrailers = last > 0 && /^[\w-]+: /.test(lines[last] ?? "");
  // An empty message keeps its first line free for the subject.
  const gap = last < 0 ? ["", ""] : joinsTrailers ? [] : [""];
  const rest = lines.slice(last + 1);
  return [...lines.slice(0, last + 1), ...gap, ...added, ...(rest[0] === "" ? rest : ["", ...rest])].join("\n");
}

function withoutParentheses(text: string): string {
  let depth = 0;
  return text.replace(/[()]|[^()]+/g, (part) => {
    if (part === "(") depth++;
    if (depth === 0) return part;
    if (part === ")") depth--;
    return " ";
  });
}

/** A list value without its notes: text in parentheses, text after a dash, and a final period. */
export function listItems(value: string): string[] {
  const [list = ""] = withoutParentheses(value).split(/\s-|-\s|--|[\u2010-\u2015\u2212]/, 1);
  return list
    .trim()
    .replace(/\.$/, "")
    .split(/[\s,]+/)
    .filter((item) => item !== "");
}
