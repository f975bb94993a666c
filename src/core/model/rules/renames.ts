import { addTo, unique } from "../../../lib/base/text.ts";

/*
 * Rename detection. Git's own needs written trees, which an agent's edit lacks, and it gives up on edited files past
 * `diff.renameLimit`. The threshold is git's: a file is renamed if at least half of it is the same.
 */

export interface RenameEnd {
  path: string;
  /** Lets equal contents be matched without reading them. */
  objectId?: string;
  text?: string;
}

/** A line or a name shared by more files than this is no clue to a rename. The limit keeps the search linear. */
const MOST_CANDIDATES = 8;

function tailOf(path: string, names: number): string {
  return names === 0 ? "" : path.split("/").slice(-names).join("/");
}

function unpaired<T>(files: readonly T[], paired: Iterable<T>): T[] {
  const taken = new Set(paired);
  return files.filter((file) => !taken.has(file));
}

/** Pairs deleted and added files of equal content, preferring those whose paths end alike. */
export function findExactRenames<T extends RenameEnd>(deleted: readonly T[], added: readonly T[]): Map<T, T> {
  const renames = new Map<T, T>();
  for (const names of [3, 2, 1, 0]) {
    const keyOf = ({ path, objectId, text }: T): string => `${tailOf(path, names)}\0${objectId ?? text}`;
    const waiting = new Map<string, T[]>();
    for (const file of unpaired(added, renames.values()).reverse()) addTo(waiting, keyOf(file), file);
    for (const file of unpaired(deleted, renames.keys())) {
      const same = waiting.get(keyOf(file))?.pop();
      if (same) renames.set(file, same);
    }
  }
  return renames;
}

export function distinctLines({ text = "" }: Pick<RenameEnd, "text">): Set<string> {
  return new Set(text.split("\n").flatMap((line) => line.trim() || []));
}

export function sizeOfLines(lines: Iterable<string>): number {
  return [...lines].reduce((sum, line) => sum + line.length, 0);
}

function similarity(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return sizeOfLines([...a].filter((line) => b.has(line))) / Math.max(1, sizeOfLines(a), sizeOfLines(b));
}

/** Maps each deleted file to the added file that it became, ignoring indentation. */
export function findRenames<T extends RenameEnd>(deleted: readonly T[], added: readonly T[]): Map<T, T> {
  const renames = findExactRenames(deleted, added);
  const cluesOf = ({ path }: T, lines: ReadonlySet<string>): string[] => [
    ...[3, 2, 1].map((names) => `\n${tailOf(path, names)}`),
    [...lines].join("\n"),
    ...lines,
  ];
  const arrivals = new Map(unpaired(added, renames.values()).map((file) => [file, distinctLines(file)]));
  const holders = new Map<string, T[]>();
  for (const [file, lines] of arrivals) for (const clue of unique(cluesOf(file, lines))) addTo(holders, clue, file);
  const pairs = unpaired(deleted, renames.keys()).flatMap((from) => {
    const lines = distinctLines(from);
    const votes = new Map<T, number>();
    for (const files of cluesOf(from, lines).map((clue) => holders.get(clue) ?? []))
      if (files.length <= MOST_CANDIDATES) for (const file of files) votes.set(file, (votes.get(file) ?? 0) + 1);
    const likeliest = [...votes].sort(([, a], [, b]) => b - a).slice(0, MOST_CANDIDATES);
    return likeliest.flatMap(([to]) => {
      const score = similarity(lines, arrivals.get(to) ?? new Set());
      // One edit can be most of a short file, so a file that keeps its name need only keep a line.
      return score >= 0.5 || (score > 0 && tailOf(from.path, 1) === tailOf(to.path, 1)) ? [{ from, to, score }] : [];
    });
  });
  for (const { from, to } of pairs.sort((a, b) => b.score - a.score))
    if (!renames.has(from) && arrivals.delete(to)) renames.set(from, to);
  return renames;
}
