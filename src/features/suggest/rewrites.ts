import { addTo } from "../../lib/base/text.ts";
import type { ChangedLines } from "../../lib/git/history/commit-changes.ts";
import { roleOfPath } from "./signals.ts";

/** A fix, as far as comparing it with another needs. */
export interface ComparedFix {
  /** The author's time, in seconds. */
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
/** A change to more files is a sweep, and meets other fixes by chance. */
const MOST_FILES = 20;
const MOST_EARLIER = 5;

/** `fixes` are newest first, and so are the pairs. */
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

/** Leaves out what could match by chance or mean nothing: short lines, comments, imports, and lines that only moved. */
function tellingLines(lines: readonly string[], otherSide: readonly string[]): string[] {
  const squeezed = (line: string): string => line.replace(/\s+/g, "");
  const moved = new Set(otherSide.map(squeezed));
  return lines
    .filter((line) => !/^\s*(?:\/\/|\/?\*|#(?!\w)|import\b|from \S+ import\b)/.test(line))
    .map(squeezed)
    .filter((line) => line.length >= 12 && !moved.has(line));
}

/** How many of the lines that the earlier fix wrote the later one took out. */
export function countRewritten(earlier: ChangedLines, later: ChangedLines): number {
  const written = new Set(tellingLines(earlier.added, earlier.removed));
  return tellingLines(later.removed, later.added).filter((line) => written.has(line)).length;
}
