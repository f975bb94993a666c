import { planEdits } from "../../core/apply/derived-files.ts";
import { type Planned, runOperation, undoKilledRun } from "../../core/apply/run-operation.ts";
import { type Draft, entryOf, planEntries } from "../../core/apply/write-entries.ts";
import { RELATIONS, type Relation, readEntry, writeEntry } from "../../core/model/ledger/entry.ts";
import { fieldsFrom } from "../../core/model/ledger/fields.ts";
import type { ListedEntry, PlacedEntry } from "../../core/model/ledger/status.ts";
import { normalizeId } from "../../core/model/packs/names.ts";
import { rulesIn } from "../../core/model/rules/rulebook.ts";
import { nearestEntries, type Titled } from "../../core/search/similar.ts";
import { listEntries } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { loadSearchIndex } from "../../core/store/search-index.ts";
import { readFile } from "../../core/store/snapshot.ts";
import { usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { oneLine, slugOf, unique } from "../../lib/base/text.ts";
import { splitList } from "../../lib/formats/values.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listFiles, resolveInProject } from "../../lib/system/read.ts";
import { draftCorrection, planCorrection } from "./correct.ts";
import type { GuardedDraft } from "./record-fix.ts";

/** The options of `add`, by their flags' names. */
export interface EntryInput extends Partial<Record<Relation, string[]>> {
  title?: string;
  rule?: string;
  path?: string[];
  tag?: string[];
  field?: string[];
  body?: string;
  date?: string;
  remove?: string[];
}

export interface AddedEntry {
  id: string;
  /** From the top of the repository. */
  path: string;
  /** Earlier entries that may be the same incident, best first. */
  similar?: ListedEntry[];
  /** True if the new entry promotes another but gives no rule, and so is pending itself. */
  promotesWithoutRule?: boolean;
  /** The rules that came from what the new entry withdraws, and that still bind. */
  stillBinding?: string[];
  /** An uncommitted entry said exactly this already, so no second one was written. */
  isRepeat?: boolean;
  /** The rule or proposal that holds the guards of its fix. */
  written?: string;
  redacted?: {
    /** The entries and documents that were rewritten, under the names that they have now. */
    rewritten: string[];
    /** Files that we did not write, and that still hold the text. */
    left: string[];
  };
}

export function isCorrecting({ corrects = [] }: EntryInput): boolean {
  return corrects.length > 0;
}

export function draftOf(input: EntryInput): Partial<Draft> {
  const { title, rule, date, body, path: paths, tag = [], field = [] } = input;
  const idsOf = (relation: Relation): string[] => unique((input[relation] ?? []).flatMap(splitList).map(normalizeId));
  const relations = RELATIONS.map((name) => [name, idsOf(name)] as const).filter(([, ids]) => ids.length > 0);
  const extra = fieldsFrom(field, { mayBeEmpty: isCorrecting(input) });
  return {
    title,
    rule,
    date,
    body,
    paths,
    tags: tag.flatMap(splitList),
    extra,
    relations: Object.fromEntries(relations),
  };
}

/** The earlier entries that a new one may repeat, best first. */
export async function findSimilarEntries(project: Project, draft: Titled): Promise<ListedEntry[]> {
  const { entries, items, vocabulary } = await loadSearchIndex(project, { isAboutToChange: true });
  // Spreading ten thousand objects would take longer than ranking them.
  const earlier = entries.map((entry, at) => {
    const { head = "", body = "", weight = 1 } = items[at] ?? {};
    return { title: entry.title, rule: entry.rule, head, body, weight, entry };
  });
  const standing = earlier.filter(({ entry }) => entry.status !== "withdrawn");
  return nearestEntries(draft, standing, vocabulary).map(({ entry }) => entry);
}

/** Earlier entries that the draft may repeat. None are offered if the draft already names another entry. */
export async function findRecurrences(project: Project, draft: Draft): Promise<ListedEntry[]> {
  return Object.keys(draft.relations ?? {}).length > 0 ? [] : findSimilarEntries(project, draft);
}

/** The uncommitted entry that is exactly this draft. A run that was killed after it had staged leaves one. */
async function findRepeat(
  { repository, reader, policy }: Project,
  draft: Draft,
): Promise<{ id: string; path: string; text: string } | undefined> {
  const { dir } = policy.ledger;
  const ending = `${slugOf(withoutSecrets(oneLine(draft.title)))}.md`;
  const names = listFiles(resolveInProject(repository.root, dir)).filter((name) => name.endsWith(ending));
  const head = names.length > 0 ? await findCommit(repository, "HEAD") : undefined;
  for (const name of names) {
    const path = `${dir}/${name}`;
    if (await repository.trees.file(head?.tree, path)) continue;
    const text = (await readFile(reader.workingTree, path)) ?? "";
    const saved = valueOr(readEntry(name, text));
    if (saved && text === writeEntry(entryOf(draft, saved.id, saved.date))) return { id: saved.id, path, text };
  }
  return undefined;
}

async function planAddition(project: Project, draft: GuardedDraft): Promise<Planned<AddedEntry>> {
  const repeat = await findRepeat(project, draft);
  const fixes = draft.target && { target: draft.target, ...(await import("./record-fix.ts")) };
  if (repeat && (!fixes || (await fixes.isGuardedBy(project, repeat.id, fixes.target)))) {
    const { id, path, text } = repeat;
    const plan = await planEdits(project, new Map([[path, text]]), { only: "ledger" });
    return { ...plan, result: { id, path, isRepeat: true } };
  }
  if (fixes) {
    const { result, ...plan } = await fixes.planGuardedEntry(project, draft, fixes.target);
    const { id, path } = result.entry;
    return { ...plan, result: { id, path: `${project.policy.ledger.dir}/${path}`, written: result.written } };
  }
  const plan = await (draft.relations?.corrects ? planCorrection(project, draft) : planEntries(project, [draft]));
  const [{ id, path }] = plan.result as [PlacedEntry];
  return { ...plan, result: { id, path: `${project.policy.ledger.dir}/${path}` } };
}

export function isRedaction({ redacts = [], remove = [] }: EntryInput): boolean {
  return redacts.length + remove.length > 0;
}

/** Writes a new entry, and stages it with the index. */
export async function addEntry(opened: Project, input: EntryInput): Promise<AddedEntry> {
  if (isCorrecting(input)) {
    if (input.remove) throw usageError("--remove goes with --redacts, and not with --corrects.");
    const project = await undoKilledRun(opened, input);
    return addDraft(project, await draftCorrection(project, draftOf(input)), input);
  }
  if (isRedaction(input))
    return (await import("./redact.ts")).redact(opened, {
      ...draftOf(input),
      remove: input.remove ?? [],
    });
  if (input.title === undefined) throw usageError("An entry needs a title.");
  const draft = { ...draftOf(input), title: input.title };
  // The entry of a killed run would be offered as a recurrence of itself.
  return addDraft(await undoKilledRun(opened, draft), draft, draft);
}

/** A withdrawal changes no rule. A promoted rule names the incident in `from`, and not the entry that promotes it. */
async function findStillBinding(project: Project, { relations: { withdraws } = {} }: Draft): Promise<string[]> {
  if (!withdraws) return [];
  const [{ entries }, book] = await Promise.all([listEntries(project), loadRules(project.reader.workingTree)]);
  const ids = entries.flatMap(({ id, relations }) =>
    withdraws.includes(id) ? [id, ...(relations.promotes ?? [])] : [],
  );
  return rulesIn(book).flatMap(({ name, from }) => (from.some((id) => ids.includes(id)) ? name : []));
}

/** Writes a draft, once a killed run of the same `request` has been undone. */
export async function addDraft(project: Project, draft: GuardedDraft, request: unknown): Promise<AddedEntry> {
  const similar = await findRecurrences(project, draft);
  const stillBinding = await findStillBinding(project, draft);
  const added = await runOperation(project, planAddition, draft, { mayLeaveUnstaged: true, request });
  const promotesWithoutRule = Boolean(draft.relations?.promotes && !draft.rule);
  return { ...added, similar: similar.filter(({ id }) => id !== added.id), promotesWithoutRule, stillBinding };
}
