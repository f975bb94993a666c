import { counted, unique } from "../../../lib/base/text.ts";
import { canRefuse, type Guard, runsCommand } from "../../guards/registry.ts";
import { isCorrection, type ListedEntry } from "../ledger/status.ts";
import type { AgentDocument } from "../rules/document.ts";
import type { Lineage } from "./lineage.ts";
import { PROTECTION_WORDS, type ProtectionState } from "./protection-words.ts";

export interface LessonProtection {
  state: ProtectionState;
  /** The rules whose guards protect the lesson. */
  rules: AgentDocument[];
}

/** The entries that make up one lesson: an incident, and the entry that promotes it to a rule. */
function entriesOfLesson(lineage: Lineage, entry: ListedEntry): ListedEntry[] {
  const partners = [...lineage.earlierThan(entry), ...lineage.laterThan(entry)]
    .filter((link) => link.relation === "promotes" && link.entry.status !== "withdrawn")
    .map((link) => link.entry);
  return [entry, ...partners];
}

/** The rules in force that come from any entry of this entry's lesson. */
export function rulesOfLesson(lineage: Lineage, entry: ListedEntry): AgentDocument[] {
  return unique(entriesOfLesson(lineage, entry).flatMap((one) => lineage.rulesFrom(one)));
}

/** Whether a rule has a guard that can refuse. Once a required text is gone, the command beside it doesn't count. */
function stillGuards({ guards }: AgentDocument, idle: ReadonlySet<Guard>): boolean {
  const isEmptied = guards.some((guard) => idle.has(guard));
  return guards.some((guard) => canRefuse(guard) && !idle.has(guard) && !(isEmptied && runsCommand(guard)));
}

/** How well an entry's lesson is protected. Undefined if the entry is superseded, withdrawn or only a correction. */
export function protectionOf(lineage: Lineage, entry: ListedEntry): LessonProtection | undefined {
  if (entry.status === "superseded" || entry.status === "withdrawn" || isCorrection(entry)) return undefined;
  const sourced = rulesOfLesson(lineage, entry);
  const rules = sourced.filter((rule) => stillGuards(rule, lineage.guardsMatchingNothing));
  const isWritten = sourced.length > 0 || entriesOfLesson(lineage, entry).some(({ rule }) => rule !== undefined);
  return { state: rules.length > 0 ? "guarded" : isWritten ? "written" : "pending", rules };
}

export type ProtectedLesson = LessonProtection & { entry: ListedEntry };

/** All lessons. A promoted entry and the entry that holds its rule count as one. */
export function lessonsOf(lineage: Lineage): ProtectedLesson[] {
  return lineage.entries.flatMap((entry) => {
    const protection = entry.status !== "promoted" && protectionOf(lineage, entry);
    return protection ? [{ entry, ...protection }] : [];
  });
}

export function countByProtection(lessons: readonly LessonProtection[]): Record<ProtectionState, number> {
  const counts = { guarded: 0, written: 0, pending: 0 };
  for (const { state } of lessons) counts[state]++;
  return counts;
}

export function protectionCountsText(lessons: readonly LessonProtection[]): string {
  const { guarded, written, pending } = countByProtection(lessons);
  return `${counted(lessons.length, "lesson")}: ${guarded} guarded, ${written} only written down, ${pending} pending.`;
}

/** The protection in words, as in "guarded by cache-keys". */
export function protectionText({ state, rules }: LessonProtection): string {
  return state === "guarded" ? `guarded by ${rules.map(({ name }) => name).join(", ")}` : PROTECTION_WORDS[state];
}
