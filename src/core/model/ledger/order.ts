import { byText } from "../../../lib/base/text.ts";
import type { EntrySummary } from "./entry.ts";

export type EntryOrder = (a: EntrySummary, b: EntrySummary) => number;

/** When an entry reached the repository. */
export interface Arrival {
  /** Rises with the order of landing, and is the same for the entries of one commit. Unset for an uncommitted entry. */
  rank?: number;
  /** The step of the protected branch that brought it. */
  landedIn?: string;
  /** For an uncommitted entry, when its file was written. */
  writtenAt?: number;
}

export type Arrivals = ReadonlyMap<string, Arrival>;

/** Limits the recursion, so the stack can't overflow. Past this depth, entries of one day are ordered by ID. */
const MOST_STEPS = 500;

function namedBy({ relations }: EntrySummary): string[] {
  return Object.values(relations).flat();
}

/**
 * A comparator that sorts entries oldest first. Within a day they go by the order of landing, and within one commit an
 * entry comes after those that it names.
 */
export function orderOfEvents(entries: readonly EntrySummary[], arrivals: Arrivals = new Map()): EntryOrder {
  // Only entries with relations need a depth, and most have none.
  const related = new Map(
    entries.filter(({ relations }) => Object.keys(relations).length > 0).map((entry) => [entry.id, entry]),
  );
  const depths = new Map<string, number>();
  const depthOf = (id: string, steps = 0): number => {
    const entry = related.get(id);
    if (!entry || depths.has(id) || steps > MOST_STEPS) return depths.get(id) ?? 0;
    // Set a provisional depth first, so that a cycle of relations ends the recursion.
    depths.set(id, 1);
    const earlier = namedBy(entry).flatMap((named) => related.get(named) ?? []);
    const sameDay = earlier.filter(({ date }) => date === entry.date);
    depths.set(id, 1 + Math.max(0, ...sameDay.map((one) => depthOf(one.id, steps + 1))));
    return depths.get(id) ?? 0;
  };
  const rankOf = ({ id }: EntrySummary): number => arrivals.get(id)?.rank ?? Number.MAX_SAFE_INTEGER;
  const timeOf = ({ id }: EntrySummary): number => arrivals.get(id)?.writtenAt ?? 0;
  return (a, b) =>
    byText(a.date, b.date) ||
    rankOf(a) - rankOf(b) ||
    timeOf(a) - timeOf(b) ||
    depthOf(a.id) - depthOf(b.id) ||
    byText(a.id, b.id);
}
