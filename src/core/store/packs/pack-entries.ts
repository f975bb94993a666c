import { idOfPath } from "../../model/ledger/id.ts";
import type { PlacedEntry } from "../../model/ledger/status.ts";
import { idInPack, PACKS_DIR, packFolder, packOfId, placeInPack } from "../../model/packs/names.ts";
import { type LoadedEntries, loadEntries } from "../ledger/load-entries.ts";
import { type FolderListing, listFolders, type Snapshot } from "../snapshot.ts";

/** An entry as this repository knows it. IDs from the source's own packs mean nothing here, and are dropped. */
function inPack(pack: string, entry: PlacedEntry, path: string): PlacedEntry {
  const relations = Object.entries(entry.relations).map(([relation, ids]) => [
    relation,
    ids.filter((id) => packOfId(id) === undefined).map((id) => idInPack(pack, id)),
  ]);
  return {
    ...entry,
    id: idInPack(pack, entry.id),
    path,
    relations: Object.fromEntries(relations.filter(([, ids]) => ids?.length)),
  };
}

/** Lists at least the packs' entries, with paths relative to the folder of all packs. */
export function listPackEntryFiles(snapshot: Snapshot): Promise<FolderListing> {
  return snapshot.listFolder(PACKS_DIR, /^[^/]+\/rules\/$/);
}

/** The entries of every pack, as `org/ID`. `fileOfEntry` gives their files. Unreadable paths are from the top. */
export async function loadPackEntries(snapshot: Snapshot, known?: FolderListing): Promise<LoadedEntries> {
  const listing = known ?? (await listPackEntryFiles(snapshot));
  const files = (await listing.files()).filter(({ path }) =>
    placeInPack(`${PACKS_DIR}/${path}`)?.file.startsWith("entries/"),
  );
  if (files.length === 0) return { entries: [], unreadable: [] };
  const { entries, unreadable } = await loadEntries(
    snapshot,
    { stamp: listing.stamp, files: async () => files },
    "pack-entries",
  );
  return {
    entries: entries.map((entry) => {
      const [pack = "", , ...rest] = entry.path.split("/");
      return inPack(pack, entry, rest.join("/"));
    }),
    unreadable: unreadable.map((one) => ({ ...one, path: `${PACKS_DIR}/${one.path}` })),
  };
}

/** Whether `id` is `org/ID`, and that pack has the entry. */
export async function holdsPackEntry(snapshot: Snapshot, id: string): Promise<boolean> {
  const pack = packOfId(id);
  const files = pack === undefined ? [] : await listFolders(snapshot, [`${packFolder(pack)}/entries`]);
  return files.some(({ path }) => `${pack}/${idOfPath(path)}` === id);
}
