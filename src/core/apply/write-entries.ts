import { randomBytes } from "node:crypto";
import { findSimilarEntries } from "../../features/record/similar-entries.ts";
import { usageError } from "../../lib/base/errors.ts";
import { type Problem, valueOr } from "../../lib/base/result.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { isoDay, oneLine, slugOf, unique } from "../../lib/base/text.ts";
import { newDocumentProblem } from "../../lib/formats/markdown/new-document.ts";
import { splitList } from "../../lib/formats/values.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { stagedFiles } from "../../lib/git/worktree/staging.ts";
import { listFiles, resolveInProject } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import { type Entry, entryPath, RELATIONS, type Relation, readEntry, writeEntry } from "../model/ledger/entry.ts";
import { idFromBytes, idOfPath, isPlaceholder, SUFFIX_LENGTH } from "../model/ledger/id.ts";
import type { ListedEntry, PlacedEntry } from "../model/ledger/status.ts";
import { unknownEntry } from "../store/ledger/named-entries.ts";
import type { Project } from "../store/project.ts";
import { readFile } from "../store/snapshot.ts";
import { planEdits } from "./derived-files.ts";
import { refuseSecrets } from "./refuse-secrets.ts";
import { type Planned, runOperation, type StagingPlan, undoKilledRun } from "./run-operation.ts";

export type Draft = Pick<Entry, "title"> & Partial<Omit<Entry, "title">>;

export async function listKnownIds({
  repository,
  policy,
}: Project): Promise<{ working: Set<string>; staged: Set<string> }> {
  const { dir } = policy.ledger;
  const idsOf = (paths: readonly string[]): Set<string> => new Set(paths.flatMap((path) => idOfPath(path) ?? []));
  const staged = idsOf((await stagedFiles(repository, [dir])).map(({ path }) => path.slice(dir.length + 1)));
  return { working: idsOf(listFiles(resolveInProject(repository.root, dir))), staged };
}

function freshId(prefix: string, taken: ReadonlySet<string>): string {
  for (;;) {
    const id = idFromBytes(prefix, randomBytes(SUFFIX_LENGTH));
    if (!taken.has(id) && !isPlaceholder(id)) return id;
  }
}

/** Refuses a text that a commit would be refused for. `path` is relative to the ledger folder. */
export function requireValidDraft(path: string, text: string, name = "That"): Entry {
  const refusal = ({ cause }: Problem): Error => usageError(`${name} would not be a valid entry: ${cause}`);
  const parsed = readEntry(path, text);
  if (!parsed.ok) throw refusal(parsed.problem);
  const problem = newDocumentProblem(text);
  if (problem) throw refusal(problem);
  return parsed.value;
}

function entryOf(draft: Draft, id: string, defaultDate: string): Entry {
  return {
    id,
    date: draft.date ?? defaultDate,
    title: oneLine(draft.title),
    rule: oneLine(draft.rule ?? "") || undefined,
    paths: draft.paths ?? [],
    tags: draft.tags ?? [],
    relations: draft.relations ?? {},
    extra: draft.extra ?? {},
    body: draft.body ?? "",
  };
}

/** Gives each draft its ID and its file, and refuses one that would not be a valid entry. */
export async function prepareEntries(
  project: Project,
  drafts: readonly Draft[],
): Promise<{ entries: PlacedEntry[]; files: Map<string, string> }> {
  const { ledger } = project.policy;
  const { working, staged } = await listKnownIds(project);
  const taken = new Set([...working, ...staged, ...drafts.flatMap(({ id }) => id ?? [])]);
  const files = new Map<string, string>();
  const entries = drafts.map((draft): PlacedEntry => {
    const missing = Object.values(draft.relations ?? {})
      .flat()
      .find((id) => !taken.has(id));
    if (missing) throw unknownEntry(project, missing, taken);
    const entry = entryOf(draft, draft.id ?? freshId(ledger.prefix, taken), isoDay(new Date()));
    taken.add(entry.id);
    // A file's name is printed and logged everywhere.
    const [path, text] = [entryPath({ ...entry, title: withoutSecrets(entry.title) }), writeEntry(entry)];
    files.set(`${ledger.dir}/${path}`, text);
    return { ...requireValidDraft(path, text, draft.id), path };
  });
  refuseSecrets(project, files);
  return { entries, files };
}

/** Writes and stages the files of new entries, with the edits to rules that go with them and all that is derived. */
export async function planEntryFiles(
  project: Project,
  files: Edits,
  added: PlacedEntry[],
  ruleEdits?: Edits,
): Promise<StagingPlan> {
  const only = ruleEdits ? undefined : "ledger";
  const { write, stage } = await planEdits(project, ruleEdits ?? new Map(), { only, added });
  return { write: new Map([...files, ...write]), stage: new Map([...files, ...stage]) };
}

export async function planEntries(
  project: Project,
  drafts: readonly Draft[],
  ruleEdits?: Edits,
): Promise<Planned<PlacedEntry[]>> {
  const { entries, files } = await prepareEntries(project, drafts);
  return { ...(await planEntryFiles(project, files, entries, ruleEdits)), result: entries };
}

/** The options of `add`, by their flags' names. */
export interface EntryInput extends Partial<Record<Relation, string[]>> {
  title?: string;
  rule?: string;
  path?: string[];
  tag?: string[];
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
  /** It promotes an entry but gives no rule, so it is pending itself. */
  promotesWithoutRule?: boolean;
  /** An uncommitted entry said exactly this already, so no second one was written. */
  isRepeat?: boolean;
  redacted?: {
    /** The entries and documents that were rewritten, under the names that they have now. */
    rewritten: string[];
    /** Files that we did not write, and that still hold the text. */
    left: string[];
  };
}

export function draftOf(input: EntryInput): Partial<Draft> {
  const { title, rule, date, body, path: paths, tag = [] } = input;
  const idsOf = (relation: Relation): string[] =>
    unique((input[relation] ?? []).flatMap(splitList).map((id) => id.toUpperCase()));
  const relations = RELATIONS.map((name) => [name, idsOf(name)] as const).filter(([, ids]) => ids.length > 0);
  return { title, rule, date, body, paths, tags: tag.flatMap(splitList), relations: Object.fromEntries(relations) };
}

/** A draft that already names another entry needs no hint. */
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

async function planAddition(project: Project, draft: Draft): Promise<Planned<AddedEntry>> {
  const repeat = await findRepeat(project, draft);
  if (repeat) {
    const { id, path, text } = repeat;
    const plan = await planEdits(project, new Map([[path, text]]), { only: "ledger" });
    return { ...plan, result: { id, path, isRepeat: true } };
  }
  const plan = await planEntries(project, [draft]);
  const [{ id, path }] = plan.result as [PlacedEntry];
  return { ...plan, result: { id, path: `${project.policy.ledger.dir}/${path}` } };
}

export function isRedaction({ redacts = [], remove = [] }: EntryInput): boolean {
  return redacts.length + remove.length > 0;
}

/** Writes a new entry, and stages it with the index. */
export async function addEntry(opened: Project, input: EntryInput): Promise<AddedEntry> {
  if (isRedaction(input))
    return (await import("../../features/record/redact.ts")).redact(opened, {
      ...draftOf(input),
      remove: input.remove ?? [],
    });
  if (input.title === undefined) throw usageError("An entry needs a title.");
  const draft = { ...draftOf(input), title: input.title };
  // The entry of a killed run would be offered as a recurrence of itself.
  const project = await undoKilledRun(opened, draft);
  const similar = await findRecurrences(project, draft);
  const added = await runOperation(project, planAddition, draft, { mayLeaveUnstaged: true, request: draft });
  const promotesWithoutRule = Boolean(input.promotes && !input.rule);
  return { ...added, similar: similar.filter(({ id }) => id !== added.id), promotesWithoutRule };
}
