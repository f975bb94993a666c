import { countByStatus, isCorrection, type ListedEntry, type Status } from "../../core/model/ledger/status.ts";
import { type LedgerLesson, lessonOf, lessonsOf } from "../../core/model/lessons/lesson.ts";
import type { DeadCause, Lineage } from "../../core/model/lessons/lineage.ts";
import { type EntryState, STATES } from "../../core/model/lessons/protection-words.ts";
import { type FailedRule, failedRules, linked, type RuledBefore } from "../../core/model/lessons/recurrences.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import type { RuleGuard } from "../../core/model/rules/violations.ts";
import { counted } from "../../lib/base/text.ts";

export interface MergeMonth {
  month: string;
  lesson: number;
  none: number;
  missing: number;
}

/** How often a rule was excused: by `Ledger-Allow:` lines in landed changes, and by comments that stand today. */
interface ExcusedRule {
  rule: AgentDocument;
  changes: number;
  comments: number;
}

/** What the figures need beside the entries and the rules. */
export interface LoopFacts {
  /** The first day that counts, or "". */
  since: string;
  months: MergeMonth[];
  /** The entries that say `recurs`, oldest first. */
  recurrences: ListedEntry[];
  deadGuards: (RuleGuard & { cause: DeadCause })[];
  /** The rules that were excused often, the most first. */
  oftenExcused: ExcusedRule[];
}

export interface LoopStats extends LoopFacts {
  /** Entries by status, not counting corrections. */
  counts: Record<Status, number>;
  corrections: number;
  /** Entries by state. */
  states: Record<EntryState, number>;
  /** Oldest first. */
  lessons: LedgerLesson[];
  failedRules: FailedRule[];
  /** The recurrences of entries whose pack is gone. Whether a rule stood before them is not known. */
  untraced: ListedEntry[];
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

export function loopStats(lineage: Lineage, facts: LoopFacts, ruledBefore: RuledBefore, today: string): LoopStats {
  // A pack's entries are no part of this ledger, though a rule of theirs can fail here.
  const entries = lineage.entries.filter(({ id, date }) => date >= facts.since && !packOfId(id));
  const lessons = lessonsOf(lineage, entries).sort((a, b) => lineage.order(a.entry, b.entry));
  const states = Object.fromEntries(STATES.map((state) => [state, 0])) as LoopStats["states"];
  for (const entry of entries) states[lessonOf(lineage, entry).state]++;
  const waits = lessons.flatMap(({ state, entry, entries: [incident = entry, ...later] }) => {
    const promotion = incident.rule === undefined ? later.find(({ rule }) => rule !== undefined) : undefined;
    return state === "pending" || !promotion ? [] : daysBetween(incident.date, promotion.date);
  });
  return {
    ...facts,
    counts: countByStatus(entries.filter((entry) => !isCorrection(entry))),
    corrections: states.correction,
    states,
    lessons,
    failedRules: failedRules(lineage, facts.recurrences, ruledBefore),
    untraced: facts.recurrences.filter((again) => linked(lineage.earlierThan(again), "recurs").length === 0),
    pending: lessons
      .filter(({ state }) => state === "pending")
      .map(({ entry }) => ({
        entry,
        days: daysBetween(entry.date, today),
        recurrences: linked(lineage.laterThan(entry), "recurs").length,
      })),
    ruledAtOnce: entries.filter(({ rule, relations }) => rule !== undefined && !relations.promotes).length,
    daysToRule: waits.sort((a, b) => a - b),
  };
}

/** Counts the entries, and names those that are no lessons. */
export function countsText({ states, since }: LoopStats): string {
  const total = Object.values(states).reduce((sum, count) => sum + count);
  if (total === 0) return since ? `No entry since ${since}.` : "The ledger has no entries yet.";
  const others = [
    states.superseded > 0 && `${states.superseded} superseded`,
    states.withdrawn > 0 && `${states.withdrawn} withdrawn`,
    states.correction > 0 && counted(states.correction, "correction"),
  ].filter(Boolean);
  return `${counted(total, "entry", "entries")}${since && ` since ${since}`}${others.length > 0 ? ` (${others.join(", ")})` : ""}.`;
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
    .reverse()
    .sort((a, b) => Number(recurred.has(b)) - Number(recurred.has(a)));
}

/** The recurrences that no rule was there to stop, newest first. */
export function unruledRecurrences({ recurrences, failedRules: failed, untraced }: LoopStats): ListedEntry[] {
  const others = new Set([...failed.flatMap((one) => one.recurrences), ...untraced]);
  return recurrences.filter((again) => !others.has(again)).reverse();
}

/** How a rule was excused, as in "in 2 changes and by 1 comment". */
export function excusesText({ changes, comments }: ExcusedRule): string {
  return [changes > 0 && `in ${counted(changes, "change")}`, comments > 0 && `by ${counted(comments, "comment")}`]
    .filter(Boolean)
    .join(" and ");
}

/** Each rule that guards a lesson, with those lessons. */
export function guardingRules({ lessons }: LoopStats): Map<AgentDocument, ListedEntry[]> {
  const guarding = new Map<AgentDocument, ListedEntry[]>();
  for (const { entry, guardedBy } of lessons)
    for (const rule of guardedBy) guarding.set(rule, [...(guarding.get(rule) ?? []), entry]);
  return guarding;
}
