import { counted, unique } from "../../../lib/base/text.ts";
import { canRefuse, runsCommand } from "../../guards/registry.ts";
import { isCorrection, type ListedEntry } from "../ledger/status.ts";
import type { StateJson } from "../public-types.ts";
import type { AgentDocument } from "../rules/document.ts";
import type { Lineage } from "./lineage.ts";
import { type EntryState, isProtection, type ProtectionState, STATE_WORDS } from "./protection-words.ts";

/** An incident, with the entries that promote it. */
export interface LedgerLesson {
  state: EntryState;
  /** The entry that speaks for the lesson: the last to promote it, or else the incident. */
  entry: ListedEntry;
  entries: ListedEntry[];
  /** The rules in force that name one of the entries in `from`. */
  writtenIn: AgentDocument[];
  /** Of those rules, the ones with a guard that can refuse. */
  guardedBy: AgentDocument[];
}

/** The entries that `promotes` joins to this one. A withdrawn promotion joins nothing, so its incident stands alone again. */
export function entriesOfLesson(lineage: Lineage, entry: ListedEntry): ListedEntry[] {
  if (entry.status !== "promoted" && entry.status !== "superseded" && !entry.relations.promotes) return [entry];
  const entries = new Set([entry]);
  for (const one of entries)
    for (const link of [...lineage.earlierThan(one), ...lineage.laterThan(one)])
      if (link.relation === "promotes" && link.entry.status !== "withdrawn") entries.add(link.entry);
  return [...entries].sort(lineage.order);
}

/** Once a required text is gone, the command beside it doesn't count. */
export function canStillRefuse({ guards }: AgentDocument, { deadGuards }: Lineage): boolean {
  const isEmptied = guards.some((guard) => deadGuards.get(guard) === "text-gone");
  return guards.some((guard) => canRefuse(guard) && !deadGuards.has(guard) && !(isEmptied && runsCommand(guard)));
}

/** The one place that decides an entry's state. All the entries of a lesson get the same answer. */
export function lessonOf(lineage: Lineage, entry: ListedEntry): LedgerLesson {
  const noLesson = (state: EntryState): LedgerLesson => ({
    state,
    entry,
    entries: [entry],
    writtenIn: [],
    guardedBy: [],
  });
  if (entry.status === "withdrawn" || entry.status === "superseded") return noLesson(entry.status);
  if (isCorrection(entry)) return noLesson("correction");
  const entries = entriesOfLesson(lineage, entry);
  const promoted = new Set(entries.flatMap(({ relations }) => relations.promotes ?? []));
  const last = entries.filter(({ id }) => !promoted.has(id));
  // Entries that promote each other in a ring have no last one.
  const speaker = (last.length > 0 ? last : entries).findLast(
    (one) => one.status !== "superseded" && !isCorrection(one),
  );
  if (!speaker) return noLesson("superseded");
  const writtenIn = unique(entries.flatMap((one) => lineage.rulesFrom(one)));
  const guardedBy = writtenIn.filter((rule) => canStillRefuse(rule, lineage));
  const isWritten =
    writtenIn.length > 0 || entries.some((one) => one.rule !== undefined && one.status !== "superseded");
  const state = guardedBy.length > 0 ? "guarded" : isWritten ? "written" : "pending";
  return { state, entry: speaker, entries, writtenIn, guardedBy };
}

/** Each lesson once, in the order of `entries`. */
export function lessonsOf(lineage: Lineage, entries: readonly ListedEntry[] = lineage.entries): LedgerLesson[] {
  const lessons = entries.map((entry) => lessonOf(lineage, entry)).filter(({ state }) => isProtection(state));
  return [...new Map(lessons.map((lesson) => [lesson.entry, lesson])).values()];
}

export function countByProtection(lessons: readonly LedgerLesson[]): Record<ProtectionState, number> {
  const counts = { guarded: 0, written: 0, pending: 0 };
  for (const { state } of lessons) if (isProtection(state)) counts[state]++;
  return counts;
}

export function protectionCountsText(lessons: readonly LedgerLesson[]): string {
  const { guarded, written, pending } = countByProtection(lessons);
  return `${counted(lessons.length, "lesson")}: ${guarded} guarded, ${written} only written down, ${pending} pending.`;
}

/** The state in words, as in "guarded by cache-keys" or "superseded by INC-7K3QXM". */
export function stateText({ state, entry, guardedBy }: LedgerLesson): string {
  if (state === "guarded") return `guarded by ${guardedBy.map(({ name }) => name).join(", ")}`;
  return state === entry.status && entry.successor ? `${state} by ${entry.successor}` : STATE_WORDS[state];
}

export function stateJson({ state, guardedBy }: LedgerLesson): StateJson {
  return { state, protection: isProtection(state) ? state : null, guardedBy: guardedBy.map(({ path }) => path) };
}
