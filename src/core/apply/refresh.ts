import { join } from "node:path";
import { readStat } from "../../lib/system/read.ts";
import { findTakenEntries } from "../judge/taken-entries.ts";
import { loadEntries } from "../store/ledger/load-entries.ts";
import type { Project } from "../store/project.ts";
import { type DerivedOptions, planRestage, planStaged } from "./derived-files.ts";
import type { Planned } from "./run-operation.ts";

/** Plans to put back the entries that a rollback took, and to rebuild the derived files. Lists the changed paths. */
export async function planRefresh(project: Project, options: DerivedOptions): Promise<Planned<string[]>> {
  const { repository, reader, policy } = project;
  const { dir } = policy.ledger;
  const taken = (await findTakenEntries(reader, policy)).filter(({ title }) => title !== undefined);
  if (taken.length === 0) return planRestage(project, options);
  const { entries: staged } = await loadEntries(await reader.loadStaged(), dir);
  const { entries: committed } = await reader.entriesIn(await reader.ledgerAt("HEAD", policy));
  // A redaction that is about to be committed could not reach the missing entries either.
  const isRedacting = staged.some(({ id, relations }) => relations.redacts && !committed.some((one) => one.id === id));
  const files = (isRedacting ? [] : taken)
    .filter(({ id }) => !staged.some((entry) => entry.id === id))
    .flatMap((entry) => entry.files.map((file) => ({ ...file, path: `${dir}/${file.name}` })))
    // A file that the user has put there is theirs to stage.
    .filter(({ path }) => !readStat(join(repository.root, path)));
  if (files.length === 0) return planRestage(project, options);
  const edits = new Map(files.map(({ path, text }) => [path, text]));
  const { write, stage } = await planStaged(project, edits, options);
  // Entries are checked out from their blobs, so only the derived files are written as text.
  const derived = (all: typeof write): typeof write => new Map([...all].filter(([path]) => !edits.has(path)));
  const blobs = new Map(files.map(({ path, objectId }) => [path, objectId]));
  return { write: derived(write), stage: derived(stage), checkOut: { blobs, gone: [] }, result: [...stage.keys()] };
}
