import { valueOr } from "../../../lib/base/result.ts";
import { unique } from "../../../lib/base/text.ts";
import type { FileDifference, TreeFile } from "../../../lib/git/trees.ts";
import type { Change, EntryChange, EntryFile } from "../../checks/change.ts";
import { readEntryFile } from "../../checks/ledger/entry-files.ts";
import { isChanged, readSides, type Sides } from "../../checks/sides.ts";
import { idOfPath, isEntryPlace } from "../../model/ledger/id.ts";
import { packOfId } from "../../model/packs/names.ts";
import type { Ledger } from "../../store/ledger/ledgers.ts";
import { holdsPackEntry } from "../../store/packs/pack-entries.ts";
import type { ChangeContext } from "../change-context.ts";

function sameBlobs(a: readonly TreeFile[], b: readonly TreeFile[]): boolean {
  return a.length === b.length && a.every((file, at) => file.objectId === b[at]?.objectId && file.mode === b[at]?.mode);
}

async function danglingIdsOf(
  { reader }: Pick<ChangeContext, "reader">,
  files: readonly EntryFile[],
  ledgers: readonly Ledger[],
): Promise<string[]> {
  const related = unique(files.flatMap((file) => Object.values(valueOr(readEntryFile(file))?.relations ?? {}).flat()));
  const holds = (ledger: Ledger, id: string): Promise<boolean> =>
    packOfId(id) ? holdsPackEntry(reader.snapshotOf(ledger.root), id) : reader.ledgers.holds(ledger, id);
  const held = await Promise.all(related.map((id) => Promise.all(ledgers.map((ledger) => holds(ledger, id)))));
  return related.filter((_, at) => !held[at]?.includes(true));
}

async function entryChange(context: ChangeContext, ledgers: Sides<Ledger>, id: string): Promise<EntryChange[]> {
  const { reader } = context;
  if (!isChanged(await readSides(ledgers, (ledger) => reader.ledgers.locate(ledger, id)), sameBlobs)) return [];
  const files = await readSides(ledgers, (ledger) => reader.ledgers.filesOf(ledger, id));
  const danglingIds = await danglingIdsOf(context, files.result, [ledgers.result, ledgers.target]);
  return [{ id, files, lastValidVersion: undefined, danglingIds }];
}

/** Whether a file looks like an entry, but has no valid ID in its name or is in the wrong place. */
function isStray(path: string, prefix: string): boolean {
  if (isEntryPlace(path)) return idOfPath(path) === undefined;
  return path.startsWith(`${prefix}-`) && path.endsWith(".md");
}

async function newStrays(
  { reader, policy, ledgers }: ChangeContext,
  differences: readonly FileDifference[],
): Promise<EntryFile[]> {
  const strays: EntryFile[] = [];
  for (const { path, before, after } of differences) {
    if (before || !after || !isStray(path, policy.ledger.prefix)) continue;
    const inBases = await Promise.all(ledgers.bases.map(({ tree }) => reader.repository.trees.file(tree, path)));
    if (inBases.every((file) => file === undefined)) strays.push(await reader.ledgers.load(ledgers.result, after));
  }
  return strays;
}

export async function readEntryChanges(context: ChangeContext): Promise<Pick<Change, "entries" | "strays">> {
  const { ledgers } = context;
  // A branch that is merely behind has not changed the ledger, so skip the diff.
  if (!isChanged(ledgers, (a, b) => a.tree === b.tree)) return { entries: [], strays: [] };
  const differences = await context.reader.repository.trees.differences(ledgers.target.tree, ledgers.result.tree);
  const ids = unique(differences.flatMap(({ path }) => idOfPath(path) ?? [])).sort();
  const entries = await Promise.all(ids.map((id) => entryChange(context, ledgers, id)));
  return { entries: entries.flat(), strays: await newStrays(context, differences) };
}
