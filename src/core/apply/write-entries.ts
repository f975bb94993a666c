import { randomBytes } from "node:crypto";
import { usageError } from "../../lib/base/errors.ts";
import type { Problem } from "../../lib/base/result.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { isoDay, oneLine } from "../../lib/base/text.ts";
import { newDocumentProblem } from "../../lib/formats/markdown/new-document.ts";
import { stagedFiles } from "../../lib/git/worktree/staging.ts";
import { listFiles, resolveInProject } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import { type Entry, entryPath, readEntry, writeEntry } from "../model/ledger/entry.ts";
import { idFromBytes, idOfPath, isPlaceholder, SUFFIX_LENGTH } from "../model/ledger/id.ts";
import type { PlacedEntry } from "../model/ledger/status.ts";
import { packOfId } from "../model/packs/names.ts";
import { notOwnEntry, unknownEntry } from "../store/ledger/named-entries.ts";
import { holdsPackEntry } from "../store/packs/pack-entries.ts";
import type { Project } from "../store/project.ts";
import { planEdits } from "./derived-files.ts";
import { refuseSecrets } from "./refuse-secrets.ts";
import type { Planned, StagingPlan } from "./run-operation.ts";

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

/** Parses a draft, and throws if a commit would be refused for it. `path` is relative to the ledger folder. */
export function requireValidDraft(path: string, text: string, name = "That"): Entry {
  const refusal = ({ cause }: Problem): Error => usageError(`${name} would not be a valid entry: ${cause}`);
  const parsed = readEntry(path, text);
  if (!parsed.ok) throw refusal(parsed.problem);
  const problem = newDocumentProblem(text);
  if (problem) throw refusal(problem);
  return parsed.value;
}

export function entryOf(draft: Draft, id: string, defaultDate: string): Entry {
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

/** Throws unless each `org/ID` among the relations is in `recurs`, and in its pack. */
export async function requirePackEntries(project: Project, relations: Draft["relations"] = {}): Promise<void> {
  for (const [relation, ids] of Object.entries(relations))
    for (const id of ids.filter(packOfId)) {
      if (relation !== "recurs") throw notOwnEntry(id);
      if (!(await holdsPackEntry(project.reader.workingTree, id))) throw unknownEntry(project, id, []);
    }
}

/** Gives each draft its ID and its file, and refuses one that would not be a valid entry. */
export async function prepareEntries(
  project: Project,
  drafts: readonly Draft[],
): Promise<{ entries: PlacedEntry[]; files: Map<string, string> }> {
  const { ledger } = project.policy;
  const { working, staged } = await listKnownIds(project);
  const taken = new Set([...working, ...staged, ...drafts.flatMap(({ id }) => id ?? [])]);
  for (const { relations } of drafts) await requirePackEntries(project, relations);
  const files = new Map<string, string>();
  const entries = drafts.map((draft): PlacedEntry => {
    const missing = Object.values(draft.relations ?? {})
      .flat()
      .find((id) => !taken.has(id) && !packOfId(id));
    if (missing) throw unknownEntry(project, missing, taken);
    const entry = entryOf(draft, draft.id ?? freshId(ledger.prefix, taken), isoDay(new Date()));
    taken.add(entry.id);
    // Keep secrets out of the file name, which gets printed and logged everywhere.
    const [path, text] = [entryPath({ ...entry, title: withoutSecrets(entry.title) }), writeEntry(entry)];
    files.set(`${ledger.dir}/${path}`, text);
    return { ...requireValidDraft(path, text, draft.id), path };
  });
  refuseSecrets(project, files);
  return { entries, files };
}

/** Plans to write and stage new entries, any rule edits that go with them, and the derived files. */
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
