import type { Planned } from "../../core/apply/run-operation.ts";
import { type Draft, planEntries } from "../../core/apply/write-entries.ts";
import { titleOfCorrection } from "../../core/model/ledger/corrections.ts";
import type { ListedEntry, PlacedEntry } from "../../core/model/ledger/status.ts";
import { listEntries, ownEntryNamed } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { usageError } from "../../lib/base/errors.ts";
import { oneLine, unique } from "../../lib/base/text.ts";
import { withFields } from "../../lib/formats/markdown/front-matter.ts";
import { readProjectText } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";

/** Completes the draft of a correction. It also names the entry's earlier corrections, which puts it after them. */
export async function draftCorrection(project: Project, given: Partial<Draft>): Promise<Draft> {
  const { corrects = [], ...others } = given.relations ?? {};
  if (given.rule !== undefined || given.paths?.length || Object.keys(others).length > 0)
    throw usageError("--corrects changes only a title, fields and tags. For another rule or paths, use --supersedes.");
  if (given.title === undefined && !given.tags?.length && Object.keys(given.extra ?? {}).length === 0)
    throw usageError("Say what to correct, with --title, --field or --tag.");
  const list = await listEntries(project);
  const corrections = list.entries.filter(({ relations }) => relations.corrects);
  const isCorrection = (id: string): boolean => corrections.some((one) => one.id === id);
  const named = corrects.map((typed) => ownEntryNamed(project, list, typed));
  const targets = unique(named.flatMap(({ id, relations }) => relations.corrects ?? id)).filter(
    (id) => !isCorrection(id),
  );
  const earlier = corrections.filter(({ relations }) => relations.corrects?.some((id) => targets.includes(id)));
  const title = given.title ?? titleOfCorrection(targets[0] ?? "");
  return { ...given, title, relations: { corrects: [...targets, ...earlier.map(({ id }) => id)] } };
}

/** A rule copies its entry's title, also under "Why", and refusals quote both. Only a person may change a rule. */
async function planRuleTitles(project: Project, corrected: readonly ListedEntry[], title: string): Promise<Edits> {
  if (project.agents.findSign()) return new Map();
  const { documents } = await loadRules(project.reader.workingTree);
  const edits = new Map<string, string>();
  for (const rule of documents.filter(({ pack }) => pack === undefined))
    for (const { id, title: old } of corrected.filter((one) => rule.from.includes(one.id))) {
      const before = edits.get(rule.path) ?? readProjectText(project.repository.root, rule.path) ?? "";
      const text = before.replace(`\n${old} (${id}).`, () => `\n${title} (${id}).`);
      const after = rule.title === old ? withFields(text, { title }) : text;
      if (after !== before) edits.set(rule.path, after);
    }
  return edits;
}

export async function planCorrection(project: Project, draft: Draft): Promise<Planned<PlacedEntry[]>> {
  const { corrects = [] } = draft.relations ?? {};
  const keepsTitle = corrects.some((id) => draft.title === titleOfCorrection(id));
  const corrected = keepsTitle ? [] : (await listEntries(project)).entries.filter(({ id }) => corrects.includes(id));
  const edits = await planRuleTitles(project, corrected, oneLine(draft.title));
  return planEntries(project, [draft], edits.size > 0 ? edits : undefined);
}
