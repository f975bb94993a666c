import { byText, unique } from "../../../lib/base/text.ts";
import type { Relation } from "../ledger/entry.ts";
import type { ListedEntry } from "../ledger/status.ts";
import { packOfId } from "../packs/names.ts";
import type { AgentDocument } from "../rules/document.ts";
import { entriesOfLesson } from "./lesson.ts";
import type { EntryLink, Lineage } from "./lineage.ts";

/** A rule whose incident happened again while the rule was in force. */
export interface FailedRule {
  entry: ListedEntry;
  documents: AgentDocument[];
  recurrences: ListedEntry[];
}

/** For each recurrence's ID, the rules of its lesson that stood before it, each with the IDs that its `from` then named. */
export type RuledBefore = ReadonlyMap<string, ReadonlyMap<AgentDocument, readonly string[]>>;

export function linked(links: readonly EntryLink[], ...relations: Relation[]): ListedEntry[] {
  return links.filter(({ relation }) => relations.includes(relation)).map(({ entry }) => entry);
}

export function recurrencesIn({ entries, order }: Lineage): ListedEntry[] {
  return entries.filter(({ status, relations }) => relations.recurs && status !== "withdrawn").sort(order);
}

/** The entries whose rule might have stopped a recurrence. Links are followed, since `named` may be a recurrence too. */
export function relativesOf(lineage: Lineage, again: ListedEntry, named: ListedEntry): ListedEntry[] {
  const family = new Set([named]);
  for (const entry of family) {
    const relatives = [
      ...linked(lineage.laterThan(entry), "promotes", "supersedes"),
      ...linked(lineage.earlierThan(entry), "recurs"),
    ];
    for (const relative of relatives) if (relative !== again) family.add(relative);
  }
  return [...family].filter(({ status }) => status !== "withdrawn");
}

/** Whether an entry is known to have come before a recurrence. One that is recorded late still happened on its date. */
function cameBefore({ arrivals }: Lineage, entry: ListedEntry, again: ListedEntry): boolean {
  const names = (one: ListedEntry, other: ListedEntry): boolean =>
    Object.values(one.relations).some((ids) => ids.includes(other.id));
  if (entry.date > again.date || names(entry, again)) return false;
  if (names(again, entry)) return true;
  const [own = Number.POSITIVE_INFINITY, its = Number.POSITIVE_INFINITY] = [entry, again].map(
    ({ id }) => arrivals.get(id)?.rank,
  );
  return own === its ? entry.date < again.date : own < its;
}

/** The rules that did not hold, those with the most recurrences first. */
export function failedRules(
  lineage: Lineage,
  recurrences: readonly ListedEntry[],
  ruledBefore: RuledBefore,
): FailedRule[] {
  const failures = new Map<ListedEntry, Set<ListedEntry>>();
  for (const again of recurrences) {
    // A pack's entry is dated in its source, so only history can say when its rule came here.
    const hasOwnRule = (entry: ListedEntry): boolean =>
      entry.rule !== undefined && !packOfId(entry.id) && cameBefore(lineage, entry, again);
    for (const named of linked(lineage.earlierThan(again), "recurs")) {
      const family = relativesOf(lineage, again, named).sort(lineage.order);
      const sources = [...(ruledBefore.get(again.id)?.values() ?? [])].flat();
      const ruled = family.findLast(hasOwnRule) ?? family.findLast(({ id }) => sources.includes(id));
      if (ruled) failures.set(ruled, (failures.get(ruled) ?? new Set()).add(again));
    }
  }
  return [...failures]
    .map(([entry, again]) => {
      const stood = unique(entriesOfLesson(lineage, entry).flatMap((one) => lineage.rulesFrom(one))).filter((rule) =>
        [...again].some(({ id }) => ruledBefore.get(id)?.has(rule)),
      );
      // If history shows no rule file from before, the entry's own sentence failed, wherever it is written today.
      return { entry, documents: stood.length > 0 ? stood : lineage.rulesFrom(entry), recurrences: [...again] };
    })
    .sort(
      (a, b) =>
        b.recurrences.length - a.recurrences.length ||
        byText(b.recurrences.at(-1)?.date ?? "", a.recurrences.at(-1)?.date ?? ""),
    );
}
