import { NOT_A_FILE, type ParseResult, type Problem, parseError } from "../../../lib/base/result.ts";
import { byText } from "../../../lib/base/text.ts";
import { type Entry, type EntrySummary, readEntry } from "../../model/ledger/entry.ts";
import { isEntryPlace } from "../../model/ledger/id.ts";
import type { PlacedEntry } from "../../model/ledger/status.ts";
import { readCache, writeCache } from "../cache.ts";
import type { FolderListing, Snapshot, SnapshotFile } from "../snapshot.ts";

/** A ledger's entries without their bodies. Paths are relative to the ledger folder. */
export interface LoadedEntries {
  entries: PlacedEntry[];
  unreadable: (Problem & { path: string })[];
}

/** Up to this many entries, parsing them is faster than reading or rewriting the cache. */
const WORTH_CACHING = 100;

const AT_ONCE = 500;

/** A cached entry. Arrays parse much faster than objects, and most entries need no field after `rule`. */
type Packed = [
  key: string,
  path: string,
  id: string,
  date: string,
  title: string,
  rule: string | null,
  paths?: string[],
  tags?: string[],
  relations?: EntrySummary["relations"],
  extra?: EntrySummary["extra"],
  secrets?: EntrySummary["secrets"],
];

interface EntriesCache {
  /** The folder's stamp, set if the cache holds every entry of it. */
  stamp: string | undefined;
  entries: Packed[];
}

function pack(key: string, path: string, entry: EntrySummary): Packed {
  const { id, date, title, rule, paths, tags, relations, extra, secrets } = entry;
  if (secrets) return [key, path, id, date, title, rule ?? null, paths, tags, relations, extra, secrets];
  const isBare = paths.length + tags.length + Object.keys(relations).length + Object.keys(extra).length === 0;
  return isBare
    ? [key, path, id, date, title, rule ?? null]
    : [key, path, id, date, title, rule ?? null, paths, tags, relations, extra];
}

const [NO_ITEMS, NO_KEYS] = [Object.freeze([]) as never as string[], Object.freeze({})];

/** Indexes the array, since destructuring is several times slower until V8 has optimized it. */
function unpack(packed: Packed): PlacedEntry {
  return {
    id: packed[2],
    date: packed[3],
    title: packed[4],
    rule: packed[5] ?? undefined,
    paths: packed[6] ?? NO_ITEMS,
    tags: packed[7] ?? NO_ITEMS,
    relations: packed[8] ?? NO_KEYS,
    extra: packed[9] ?? NO_KEYS,
    secrets: packed[10],
    path: packed[1],
  };
}

export async function loadEntry({ path, read }: SnapshotFile, parse = readEntry): Promise<ParseResult<Entry>> {
  const text = await read();
  return text === undefined ? parseError(NOT_A_FILE) : parse(path, text);
}

export async function listEntryFiles(listing: FolderListing): Promise<SnapshotFile[]> {
  return (await listing.files()).filter(({ path }) => isEntryPlace(path));
}

/** Parses in batches, so that the bodies are never all in memory. Git reads the next batch meanwhile. */
async function parseEntries(
  files: readonly SnapshotFile[],
): Promise<{ packed: Packed[] } & Pick<LoadedEntries, "unreadable">> {
  const [packed, unreadable]: [Packed[], LoadedEntries["unreadable"]] = [[], []];
  const parse = async (file: SnapshotFile): Promise<void> => {
    const { path, version = "" } = file;
    const entry = await loadEntry(file);
    // Copy the fields: as slices they would keep the file's whole text in memory.
    if (entry.ok) packed.push(JSON.parse(JSON.stringify(pack(version, path, entry.value))));
    else unreadable.push({ path, ...entry.problem });
  };
  let previous: Promise<unknown> | undefined;
  for (let from = 0; from < files.length; from += AT_ONCE) {
    const batch = Promise.all(files.slice(from, from + AT_ONCE).map(parse));
    const both = Promise.all([previous, batch]);
    await Promise.race([both, previous ?? new Promise(setImmediate)]);
    previous = both;
  }
  await previous;
  return { packed, unreadable: unreadable.sort((a, b) => byText(a.path, b.path)) };
}

/** Parses the entries among some files, without using the cache. */
export async function loadUncachedEntries(files: readonly SnapshotFile[]): Promise<LoadedEntries> {
  const { packed, unreadable } = await parseEntries(files.filter(({ path }) => isEntryPlace(path)));
  return { entries: packed.map(unpack), unreadable };
}

export async function loadSomeEntries(files: readonly SnapshotFile[]): Promise<PlacedEntry[]> {
  return (await loadUncachedEntries(files)).entries;
}

async function loadThroughCache(
  { repository, source }: Snapshot,
  listing: FolderListing,
  cache: string,
): Promise<LoadedEntries> {
  const name = `${source}-${cache}`;
  // In git, the stamp changes with each commit, and rewriting the cache for that would cost more than it saves.
  const stamp = source === "working" ? listing.stamp : undefined;
  const stamped = stamp === undefined ? undefined : readCache<EntriesCache>(repository, name)?.head;
  if (stamped && stamped.stamp === stamp) return { entries: stamped.entries.map(unpack), unreadable: [] };
  const files = await listEntryFiles(listing);
  const cached =
    stamped ?? (files.length > WORTH_CACHING ? readCache<EntriesCache>(repository, name)?.head : undefined);
  const known = new Map(cached?.entries.map((packed) => [packed[1], packed]));
  const hits: Packed[] = [];
  const misses = files.filter(({ path, version }) => {
    const packed = known.get(path);
    return !packed || packed[0] !== version || !hits.push(packed);
  });
  const { packed, unreadable } = await parseEntries(misses);
  // Cache them sorted by ID, which makes later sorts nearly free.
  const all = hits.concat(packed).sort((a, b) => byText(a[2], b[2]));
  const whole = unreadable.length === 0 ? stamp : undefined;
  if (whole || packed.length > WORTH_CACHING) writeCache(repository, name, { stamp: whole, entries: all });
  return { entries: all.map(unpack), unreadable };
}

/** Loads a ledger's entries. Pass the folder's listing instead of its path if you already have it. Another set of entries needs another `cache`. */
export async function loadEntries(
  snapshot: Snapshot,
  folder: string | FolderListing,
  cache = "entries",
): Promise<LoadedEntries> {
  const listing = typeof folder === "string" ? await snapshot.listFolder(folder) : folder;
  return snapshot.source === "git" && listing.stamp !== undefined
    ? snapshot.repository.once(`${cache} ${listing.stamp}`, () => loadThroughCache(snapshot, listing, cache))
    : loadThroughCache(snapshot, listing, cache);
}
