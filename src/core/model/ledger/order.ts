import { addTo, byText } from "../../../lib/base/text.ts";
import type { EntrySummary } from "./entry.ts";

export type EntryOrder = (a: EntrySummary, b: EntrySummary) => number;

/** Limits the recursion, so the stack can't overflow. Past this depth, entries of one day are ordered by ID. */
const MOST_STEPS = 500;

function namedBy({ relations }: EntrySummary): string[] {
  return Object.values(relations).flat();
}

/**
 * A comparator that sorts entries oldest first. IDs are random, so within a day an entry comes after those that it
 * names. A recurrence also comes after the entry that gave its incident a rule, unless that entry names the recurrence.
 */
export function orderOfEvents(entries: readonly EntrySummary[]): EntryOrder {
  // Only entries with relations need a depth, and most have none.
  const related = new Map<string, EntrySummary>();
  const ruledBy = new Map<string, EntrySummary[]>();
  for (const entry of entries) {
    if (Object.keys(entry.relations).length === 0) continue;
    related.set(entry.id, entry);
    const { promotes = [], supersedes = [] } = entry.relations;
    for (const id of [...promotes, ...supersedes]) addTo(ruledBy, id, entry);
  }
  const depths = new Map<string, number>();
  const depthOf = (id: string, steps = 0): number => {
    const entry = related.get(id);
    if (!entry || depths.has(id) || steps > MOST_STEPS) return depths.get(id) ?? 0;
    // Set a provisional depth first, so that a cycle of relations ends the recursion.
    depths.set(id, 1);
    const rules = (entry.relations.recurs ?? [])
      .flatMap((named) => ruledBy.get(named) ?? [])
      .filter((rule) => rule !== entry && !namedBy(rule).includes(id));
    const earlier = [...namedBy(entry).flatMap((named) => related.get(named) ?? []), ...rules];
    const sameDay = earlier.filter(({ date }) => date === entry.date);
    depths.set(id, 1 + Math.max(0, ...sameDay.map((one) => depthOf(one.id, steps + 1))));
    return depths.get(id) ?? 0;
  };
  return (a, b) => byText(a.date, b.date) || depthOf(a.id) - depthOf(b.id) || byText(a.id, b.id);
}
