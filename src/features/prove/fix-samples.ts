import { type Guard, kindOfGuard } from "../../core/guards/registry.ts";
import { unique, unixText } from "../../lib/base/text.ts";

/** A file that a fix changed. A side that lacks it is "". */
export interface FixedFile {
  path: string;
  before: string;
  after: string;
}

const MOST_SAMPLES = 2;
const MOST_LINES = 8;
const LONGEST_SAMPLE = 400;

/** The numbers, from 0, of the lines that `text` has more often than `other`, however they are indented. */
function linesOnlyIn(text: string, other: string): number[] {
  const lines = text.split("\n").map((line) => line.trim());
  const surplus = new Map<string, number>();
  for (const line of lines) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of other.split("\n")) surplus.set(line.trim(), (surplus.get(line.trim()) ?? 0) - 1);
  return lines.flatMap((line, at) => (line !== "" && (surplus.get(line) ?? 0) > 0 ? [at] : []));
}

/** Each line that only `text` has, then each run of them with a line of context, for a pattern that spans lines. */
function passagesOnlyIn(text: string, other: string): string[] {
  const lines = unixText(text).split("\n");
  const own = linesOnlyIn(unixText(text), unixText(other)).slice(0, 500);
  const singles = own.flatMap((at) => [lines[at]?.trim() ?? "", lines[at] ?? ""]);
  const runs = [2, 3, MOST_LINES].flatMap((size) =>
    own.flatMap((at) => [at, Math.max(at - 1, 0)].map((from) => lines.slice(from, from + size).join("\n"))),
  );
  return [...singles, ...runs].filter((passage) => passage.length <= LONGEST_SAMPLE && /\w/.test(passage));
}

function sharedWords(one: string, other: string): number {
  const words = new Set(one.match(/\w+/g));
  return unique(other.match(/\w+/g) ?? []).filter((word) => words.has(word)).length;
}

/** Samples for a pattern: what the fix removed and the guard refuses, and the likest that it added and the guard accepts. */
export function samplesFromFix(
  guard: Pick<Guard, "kind" | "value">,
  files: readonly FixedFile[],
): { catches: string[]; spares: string[] } {
  const refuses = (sample: string): boolean => kindOfGuard(guard).refuses?.(guard.value, sample) ?? false;
  const fewest = (passages: string[]): string[] => {
    const singles = passages.filter((passage) => !passage.includes("\n"));
    const distinct = singles.filter((one) => one === one.trim() || !singles.includes(one.trim()));
    return singles.length > 0 ? unique(distinct) : passages.slice(0, 1);
  };
  const removed = fewest(files.flatMap(({ before, after }) => passagesOnlyIn(before, after)).filter(refuses));
  const added = fewest(
    files.flatMap(({ before, after }) => passagesOnlyIn(after, before)).filter((one) => !refuses(one)),
  );
  const likest = (passages: string[], others: string[]): string[] => {
    const joined = others.slice(0, 20).join(" ");
    return [...passages].sort((a, b) => sharedWords(joined, b) - sharedWords(joined, a)).slice(0, MOST_SAMPLES);
  };
  return { catches: likest(removed, added), spares: likest(added, removed) };
}
