import type { Relation } from "../../core/model/ledger/entry.ts";
import {
  countByStatus,
  isCorrection,
  type ListedEntry,
  type Status,
  tallyText,
} from "../../core/model/ledger/status.ts";
import type { EntryLink, Lineage } from "../../core/model/lessons/lineage.ts";
import { lessonsOf, type ProtectedLesson } from "../../core/model/lessons/protection.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { byText, counted, unique } from "../../lib/base/text.ts";

export interface MergeMonth {
  month: string;
  lesson: number;
  none: number;
  missing: number;
}

/** A rule whose incident happened again while the rule was in force. */
export interface FailedRule {
  entry: ListedEntry;
  documents: AgentDocument[];
  recurrences: ListedEntry[];
}

export interface LoopStats {
  /** Entries by status, not counting corrections (entries that only withdraw or redact). */
  counts: Record<Status, number>;
  corrections: number;
  lessons: ProtectedLesson[];
  failedRules: FailedRule[];
  months: MergeMonth[];
  /** Pending entries, oldest first. */
  pending: { entry: ListedEntry; days: number; recurrences: number }[];
  /** How many entries were recorded with a rule from the start. */
  ruledAtOnce: number;
  /** For each entry that was promoted later, how many days that took, in ascending order. */
  daysToRule: number[];
}

/** How many pending entries, and how many unguarded lessons, the stats list. */
export const MOST_PENDING = 10;

function daysBetween(earlier: string, later: string): number {
  return Math.max(0, Math.round((Date.parse(later) - Date.parse(earlier)) / 86_400_000));
}

export function median(rising: readonly number[]): number | undefined {
  const [low, high] = [rising[Math.floor((rising.length - 1) / 2)], rising[Math.floor(rising.length / 2)]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

function linked(links: readonly EntryLink[], ...relations: Relation[]): ListedEntry[] {
  return links.filter(({ relation }) => relations.includes(relation)).map(({ entry }) => entry);
}

/** The newest rule in force when `again` happened. Links are followed, since `named` may be a recurrence itself. */
function ruleInForce(lineage: Lineage, again: ListedEntry, named: ListedEntry): ListedEntry | undefined {
  const family = new Set([named]);
  for (const entry of family) {
    const relatives = [
      ...linked(lineage.laterThan(entry), "promotes", "supersedes"),
      ...linked(lineage.earlierThan(entry), "recurs"),
    ];
    for (const relative of relatives) if (relative !== again && relative.date <= again.date) family.add(relative);
  }
  // A rule written in answer to the recurrence came after it, even if both have the same date.
  const answersIt = ({ relations }: ListedEntry): boolean =>
    Object.values(relations).some((ids) => ids.includes(again.id));
  const isRuled = (entry: ListedEntry): boolean =>
    entry.rule !== undefined || lineage.documentsFrom(entry).some(({ kind }) => kind === "rule");
  const ruled = [...family].filter((entry) => isRuled(entry) && entry.status !== "withdrawn" && !answersIt(entry));
  return ruled
    .sort((a, b) => Number(a.rule !== undefined) - Number(b.rule !== undefined) || byText(a.date, b.date))
    .at(-1);
}

function failedRules(lineage: Lineage): FailedRule[] {
  const failures = new Map<ListedEntry, Set<ListedEntry>>();
  for (const again of lineage.entries.filter(({ status, relations }) => relations.recurs && status !== "withdrawn")) {
    for (const rule of linked(lineage.earlierThan(again), "recurs").flatMap(
      (named) => ruleInForce(lineage, again, named) ?? [],
    ))
      failures.set(rule, (failures.get(rule) ?? new Set()).add(again));
  }
  return [...failures]
    .map(([entry, recurrences]) => ({
      entry,
      documents: unique(
        [entry, ...linked(lineage.earlierThan(entry), "promotes")].flatMap((one) => lineage.documentsFrom(one)),
      ).filter(({ kind }) => kind === "rule"),
      recurrences: [...recurrences].sort(lineage.order),
    }))
    .sort(
      (a, b) =>
        b.recurrences.length - a.recurrences.length ||
        byText(b.recurrences.at(-1)?.date ?? "", a.recurrences.at(-1)?.date ?? ""),
    );
}

export function loopStats(lineage: Lineage, months: MergeMonth[], today: string): LoopStats {
  const { entries } = lineage;
  return {
    counts: countByStatus(entries.filter((entry) => !isCorrection(entry))),
    corrections: entries.filter(isCorrection).length,
    lessons: lessonsOf(lineage),
    failedRules: failedRules(lineage),
    months,
    pending: entries
      .filter((entry) => entry.status === "pending" && !isCorrection(entry))
      .sort(lineage.order)
      .map((entry) => ({
        entry,
        days: daysBetween(entry.date, today),
        recurrences: linked(lineage.laterThan(entry), "recurs").length,
      })),
    ruledAtOnce: entries.filter(({ rule, relations }) => rule !== undefined && !relations.promotes).length,
    daysToRule: entries
      .flatMap((entry) => {
        const promotion = linked(lineage.laterThan(entry), "promotes").find(({ rule }) => rule !== undefined);
        return promotion && entry.rule === undefined ? daysBetween(entry.date, promotion.date) : [];
      })
      .sort((a, b) => a - b),
  };
}

export function countsText({ counts, corrections }: LoopStats): string {
  const total = Object.values(counts).reduce((sum, count) => sum + count, corrections);
  const parts = [tallyText(counts), corrections > 0 && counted(corrections, "correction")].filter(Boolean);
  return total === 0 ? "The ledger has no entries yet." : `${counted(total, "entry", "entries")}: ${parts.join(", ")}.`;
}

/** The oldest pending entries, plus every pending entry whose incident has happened again. */
export function pendingToShow({ pending }: LoopStats): LoopStats["pending"] {
  return pending.filter(({ recurrences }, at) => at < MOST_PENDING || recurrences > 0);
}

export function timeToRuleText({ ruledAtOnce, daysToRule }: LoopStats): string {
  const middle = median(daysToRule);
  const later =
    middle === undefined
      ? "None got it later."
      : `${daysToRule.length} got it later: after ${counted(middle, "day")} at the median, and ${daysToRule.at(-1)} at most.`;
  return `${counted(ruledAtOnce, "entry", "entries")} came with a rule. ${later}`;
}

/** Lessons with a rule but no guard: first those that happened again, then the newest. */
export function unguardedLessons({ lessons, failedRules: failed }: LoopStats): ListedEntry[] {
  const recurred = new Set(failed.map(({ entry }) => entry));
  return lessons
    .flatMap(({ entry, state }) => (state === "written" ? [entry] : []))
    .sort((a, b) => Number(recurred.has(b)) - Number(recurred.has(a)) || byText(b.date, a.date));
}

/** Each rule that guards a lesson, with those lessons. */
export function guardingRules({ lessons }: LoopStats): Map<AgentDocument, ListedEntry[]> {
  const guarding = new Map<AgentDocument, ListedEntry[]>();
  for (const { entry, rules } of lessons)
    for (const rule of rules) guarding.set(rule, [...(guarding.get(rule) ?? []), entry]);
  return guarding;
}
