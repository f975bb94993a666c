import { Failure } from "../../../lib/base/errors.ts";
import { objectIdOf } from "../../../lib/git/objects.ts";
import { INDEX_NAME, type KnownIndex, knownIndex, patchIndex, writeIndex } from "../../model/ledger/ledger-index.ts";
import type { PlacedEntry } from "../../model/ledger/status.ts";
import { readCache, writeCache } from "../cache.ts";
import { type Snapshot, storedFile } from "../snapshot.ts";
import { type LoadedEntries, loadEntries, loadSomeEntries } from "./load-entries.ts";

/** The ledger's index, as computed for one version of the ledger folder. */
interface CachedIndex extends KnownIndex {
  /** The ledger folder's stamp. In git, its tree id. */
  stamp: string;
  /** The blob id of `text`, if it is large. Comparing ids is faster than reading the blob from git. */
  blob?: string;
}

const LARGE_CHARACTERS = 100_000;

function readCachedIndex({ repository, source }: Snapshot): CachedIndex | undefined {
  const cached = readCache<Omit<CachedIndex, "text">>(repository, `${source}-index`);
  return cached && { ...cached.head, text: cached.bytes.toString() };
}

function cacheIndex({ repository, source }: Snapshot, stamp: string, { text, awaited }: KnownIndex): CachedIndex {
  const bytes = Buffer.from(text);
  const blob = source === "git" && text.length > LARGE_CHARACTERS ? objectIdOf("blob", bytes, stamp.length) : undefined;
  writeCache(repository, `${source}-index`, { stamp, awaited, blob }, bytes);
  return { text, awaited, stamp, blob };
}

/** Brings the cached index up to date with `stamp`, using the entries that differ. Undefined if it must be rebuilt. */
async function patchCachedIndex(
  snapshot: Snapshot,
  cached: CachedIndex,
  stamp: string,
): Promise<CachedIndex | undefined> {
  const { repository, source } = snapshot;
  if (cached.stamp === stamp) return cached;
  if (source !== "git") return undefined;
  try {
    const differences = await repository.trees.differences(cached.stamp, stamp);
    if (differences.every(({ path }) => path === INDEX_NAME)) return cached;
    const entriesOn = (side: "before" | "after"): Promise<PlacedEntry[]> =>
      loadSomeEntries(differences.flatMap((one) => (one[side] ? storedFile(repository, one[side]) : [])));
    const patched = patchIndex(cached, ...(await Promise.all([entriesOn("before"), entriesOn("after")])));
    return patched && cacheIndex(snapshot, stamp, patched);
  } catch (error) {
    // Git may have pruned the cached tree.
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

export interface IndexState {
  path: string;
  actual: string | undefined;
  expected: string;
  /** The entries that the index lacks because they can't be read. Known only for the working tree. */
  unreadable: LoadedEntries["unreadable"];
}

/** A ledger's actual index, and the one that it should have once the entries in `added` are included. */
export async function loadIndex(
  snapshot: Snapshot,
  dir: string,
  added: readonly PlacedEntry[] = [],
): Promise<IndexState> {
  const path = `${dir}/${INDEX_NAME}`;
  const [listing, file] = await Promise.all([snapshot.listFolder(dir), snapshot.findFile(path)]);
  const { stamp } = listing;
  const earlier = stamp === undefined ? undefined : readCachedIndex(snapshot);
  let known = earlier && stamp !== undefined ? await patchCachedIndex(snapshot, earlier, stamp) : undefined;
  let expected = (known && added.length > 0 ? patchIndex(known, [], added) : known)?.text;
  let unreadable: IndexState["unreadable"] = [];
  if (expected === undefined) {
    const loaded = await loadEntries(snapshot, listing);
    const whole = knownIndex(loaded.entries);
    if (snapshot.source === "working") unreadable = loaded.unreadable;
    if (stamp !== undefined && unreadable.length === 0) known = cacheIndex(snapshot, stamp, whole);
    expected = added.length === 0 ? whole.text : writeIndex([...loaded.entries, ...added]);
  }
  const stored = [known, earlier].find((one) => one?.blob !== undefined && one.blob === file?.version);
  return { path, actual: stored?.text ?? (await file?.read()), expected, unreadable };
}
