import { diffArrays } from "diff";
import { unique } from "../../lib/base/text.ts";

/** One place that a fix changed. Its lines are squeezed, so that a reformatting undoes nothing. */
export interface FixHunk {
  path: string;
  /** Where it starts in the fixed file. */
  line: number;
  added: string[];
  removed: string[];
}

export interface UndoneHunk {
  hunk: FixHunk;
  /** The part of its lines that a change undoes, above 0 and up to 1. */
  share: number;
}

/** The share of a hunk from which `keep-fix` warns. */
export const MOSTLY_UNDONE = 4 / 5;
/** A longer hunk is new code, or a generated file, more than it is a fix. */
const MOST_HUNK_LINES = 400;
const MOST_EDITED_LINES = 5000;

/** Leaves out what formatters change: white space, the kind of quote, commas and semicolons. */
export function squeezed(text: string): string {
  return text.replace(/[\s,;]+/g, "").replace(/['`]/g, '"');
}

export function hunksOf(path: string, before: string, after: string): FixHunk[] {
  const [old = [], now = []] = [before, after].map((text) => text.split("\n").map(squeezed));
  const hunks: FixHunk[] = [];
  let [line, isOpen] = [1, false];
  for (const { added, removed, value } of diffArrays(old, now, { maxEditLength: MOST_EDITED_LINES }) ?? []) {
    if ((added || removed) && !isOpen) hunks.push({ path, line, added: [], removed: [] });
    isOpen = added || removed;
    if (isOpen) hunks.at(-1)?.[added ? "added" : "removed"].push(...value.filter((one) => /[\p{L}\p{N}]/u.test(one)));
    if (!removed) line += value.length;
  }
  // A hunk that only wraps its lines anew changes nothing.
  return hunks.filter(
    ({ added, removed }) => added.join("") !== removed.join("") && added.length + removed.length <= MOST_HUNK_LINES,
  );
}

/** How often a text holds each line. The longest go first, since a fix often only extends the line that it replaces. */
function countLines(text: string, lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  let rest = text;
  for (const line of unique(lines).sort((a, b) => b.length - a.length)) {
    const parts = rest.split(line);
    counts.set(line, parts.length - 1);
    rest = parts.join("\n");
  }
  return counts;
}

/**
 * The hunks that a change undoes lines of, given the texts of all its code files, so that a move undoes nothing. Where a
 * fix replaced lines, one of the old ones must be back: otherwise the change only edits the fix.
 */
export function findUndoneHunks(
  hunks: readonly FixHunk[],
  before: readonly string[],
  after: readonly string[],
): UndoneHunk[] {
  const [old = "", now = ""] = [before, after].map((texts) => texts.map(squeezed).join("\n"));
  return hunks.flatMap((hunk) => {
    const lines = [...hunk.added, ...hunk.removed];
    const [had, has] = [countLines(old, lines), countLines(now, lines)];
    const gain = (line: string): number => (has.get(line) ?? 0) - (had.get(line) ?? 0);
    const gone = hunk.added.filter((line) => gain(line) < 0).length;
    const back = hunk.removed.filter((line) => gain(line) > 0).length;
    const isUndone = (gone > 0 || hunk.added.length === 0) && (back > 0 || hunk.removed.length === 0);
    return isUndone ? [{ hunk, share: (gone + back) / lines.length }] : [];
  });
}
