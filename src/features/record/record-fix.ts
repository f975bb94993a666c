import type { Planned } from "../../core/apply/run-operation.ts";
import { type Draft, planEntryFiles, prepareEntries } from "../../core/apply/write-entries.ts";
import type { PlacedEntry } from "../../core/model/ledger/status.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { type FixOptions, type GuardedFix, guardFix } from "../prove/guard-fix.ts";
import { describeFix, resolveFix } from "../prove/resolve-fix.ts";
import { planRuleInto, type RuleTarget } from "../prove/rule-into.ts";

/** An entry, with the rule that holds the guards of its fix. */
export interface GuardedDraft extends Draft {
  target?: RuleTarget;
}

/** Proves a fix, and drafts its entry. There is no draft where the proof of a typed guard failed. */
export async function draftFix(
  project: Project,
  given: Partial<Draft>,
  options: FixOptions & { merging?: string },
): Promise<{ guarded: GuardedFix; draft?: GuardedDraft }> {
  const fix = await resolveFix(project.reader, options.fix);
  const described = await describeFix(project.repository, fix);
  const draft = { ...given, title: given.title ?? described.title, date: given.date ?? described.date };
  const guarded = await guardFix(project, fix, draft, { ...options, check: () => prepareEntries(project, [draft]) });
  const { target, record } = guarded;
  const body = [given.body?.trimEnd(), record].filter(Boolean).join("\n\n");
  return { guarded, draft: target && { ...draft, paths: given.paths ?? target.guards?.code, body, target } };
}

/** Plans one entry together with its rule. `written` is the rule's file, or under an agent the proposal's. */
export async function planGuardedEntry(
  project: Project,
  draft: Draft,
  target: RuleTarget,
): Promise<Planned<{ entry: PlacedEntry; written: string }>> {
  const { entries, files } = await prepareEntries(project, [draft]);
  const [entry] = entries as [PlacedEntry];
  const { edits, path } = await planRuleInto(project, target, entry);
  return { ...(await planEntryFiles(project, files, entries, edits)), result: { entry, written: path } };
}

/** Whether a rule or a proposal that comes from an entry has all these guards. */
export async function isGuardedBy({ reader }: Project, id: string, { guards }: RuleTarget): Promise<boolean> {
  const { documents } = await loadRules(reader.workingTree);
  const held = documents.filter(({ from }) => from.includes(id)).flatMap((rule) => rule.guards);
  const wanted = [
    { "keep-fix": guards?.fix },
    ...(guards?.tests ?? []).map(({ name }) => ({ "keep-test": name })),
    ...(guards?.items ?? []),
  ];
  return wanted.every((item: Record<string, unknown>) =>
    held.some(({ kind, value }) => `${item[kind]}` === `${value}`),
  );
}
