import { addTo } from "../../lib/base/text.ts";
import type { ChangedLines } from "../../lib/git/history/commit-changes.ts";
import { roleOfPath } from "./signals.ts";

/** What `pairsOfFixes` needs to know of a fix. */
export interface ComparedFix {
  /** The author date, in Unix seconds. */
  time: number;
  paths: readonly string[];
}

/** Two fixes, close in time, that changed the same file. */
export interface FixPair<Fix> {
  later: Fix;
  earlier: Fix;
  path: string;
}

export const RECENT_SECONDS = 30 * 86_400;
/** A commit with more files than this is a sweeping change, which overlaps other fixes by chance. */
const MOST_FILES = 20;
const MOST_EARLIER = 5;

/** Pairs each fix with recent earlier ones on the same file. The input and the result are newest first. */
export function pairsOfFixes<Fix extends ComparedFix>(fixes: readonly Fix[]): FixPair<Fix>[] {
  const byPath = new Map<string, Fix[]>();
  const pairs: FixPair<Fix>[] = [];
  for (const later of fixes.filter(({ paths }) => paths.length <= MOST_FILES).reverse()) {
    for (const path of later.paths.filter((one) => roleOfPath(one) === "code")) {
      for (const earlier of byPath.get(path)?.slice(-MOST_EARLIER) ?? [])
        if (Math.abs(later.time - earlier.time) <= RECENT_SECONDS) pairs.push({ later, earlier, path });
      addTo(byPath, path, later);
    }
  }
  return pairs.reverse();
}

/** Drops lines that could match by chance: short lines, comments, imports, and lines that only moved. */
function significantLines(lines: readonly string[], otherSide: readonly string[]): string[] {
  const squeezed = (line: string): string => line.replace(/\s+/g, "");
  const moved = new Set(otherSide.map(squeezed));
  return lines
    .filter((line) => !/^\s*(?:\/\/|\/?\*|#(?!\w)|import\b|from \S+ import\b)/.test(line))
    .map(squeezed)
    .filter((line) => line.length >= 12 && !moved.has(line));
}

/** How many lines added by the earlier fix were removed by the later one. */
export function countRewritten(earlier: ChangedLines, later: ChangedLines): number {
  const written = new Set(significantLines(earlier.added, earlier.removed));
  return significantLines(later.removed, later.added).filter((line) => written.has(line)).length;
}
