import { NOT_A_FILE, type ParseResult, type Problem, parseError } from "../../../lib/base/result.ts";
import { byText } from "../../../lib/base/text.ts";
import { type Entry, type EntrySummary, readEntry } from "../../model/ledger/entry.ts";
import { isEntryPlace } from "../../model/ledger/id.ts";
import type { PlacedEntry } from "../../model/ledger/status.ts";
import { readCache, writeCache } from "../cache.ts";
import type { FolderListing, Snapshot, SnapshotFile } from "../snapshot.ts";

/** A ledger's entries without their stories. Paths are relative to the ledger folder. */
export interface LoadedEntries {
  entries: PlacedEntry[];
  unreadable: (Problem & { path: string })[];
}

/** Reading this many entries is quicker than reading or rewriting the cache. */
const WORTH_CACHING = 100;

const AT_ONCE = 500;

/** Lists are far quicker to parse than objects, and most entries end after the rule. */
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
  secrets?: EntrySummary["secrets"],
];

interface EntriesCache {
  /** The folder's stamp, set if the cache holds every entry of it. */
  stamp: string | undefined;
  entries: Packed[];
}

function pack(key: string, path: string, entry: EntrySummary): Packed {
  const { id, date, title, rule, paths, tags, relations, secrets } = entry;
  if (secrets) return [key, path, id, date, title, rule ?? null, paths, tags, relations, secrets];
  const isBare = paths.length + tags.length + Object.keys(relations).length === 0;
  return isBare
    ? [key, path, id, date, title, rule ?? null]
    : [key, path, id, date, title, rule ?? null, paths, tags, relations];
}

const [NO_ITEMS, NO_RELATIONS] = [Object.freeze([]) as never as string[], Object.freeze({})];

/** By place and not by destructuring, which is several times slower before V8 has warmed to it. */
function unpack(packed: Packed): PlacedEntry {
  return {
    id: packed[2],
    date: packed[3],
    title: packed[4],
    rule: packed[5] ?? undefined,
    paths: packed[6] ?? NO_ITEMS,
    tags: packed[7] ?? NO_ITEMS,
    relations: packed[8] ?? NO_RELATIONS,
    secrets: packed[9],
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

/** Reads a batch at a time, so that the stories are never all in memory. The next batch is with git meanwhile. */
async function parseEntries(
  files: readonly SnapshotFile[],
): Promise<{ packed: Packed[] } & Pick<LoadedEntries, "unreadable">> {
  const [packed, unreadable]: [Packed[], LoadedEntries["unreadable"]] = [[], []];
  const parse = async (file: SnapshotFile): Promise<void> => {
    const { path, version = "" } = file;
    const entry = await loadEntry(file);
    // The copy lets go of the file that the fields were cut from.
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

/** The entries among a few files, past the cache. */
export async function loadSomeEntries(files: readonly SnapshotFile[]): Promise<PlacedEntry[]> {
  return (await parseEntries(files.filter(({ path }) => isEntryPlace(path)))).packed.map(unpack);
}

async function loadThroughCache({ repository, source }: Snapshot, listing: FolderListing): Promise<LoadedEntries> {
  const name = `${source}-entries`;
  // Git's stamp changes with each commit, and rewriting the cache for that would cost more than it saves.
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
  // In the order of their IDs, sorting them again costs next to nothing.
  const all = hits.concat(packed).sort((a, b) => byText(a[2], b[2]));
  const whole = unreadable.length === 0 ? stamp : undefined;
  if (whole || packed.length > WORTH_CACHING) writeCache(repository, name, { stamp: whole, entries: all });
  return { entries: all.map(unpack), unreadable };
}

/** The one loader of entries. A caller that has listed the folder already passes that on. */
export async function loadEntries(snapshot: Snapshot, folder: string | FolderListing): Promise<LoadedEntries> {
  const listing = typeof folder === "string" ? await snapshot.listFolder(folder) : folder;
  return snapshot.source === "git" && listing.stamp !== undefined
    ? snapshot.repository.once(`entries ${listing.stamp}`, () => loadThroughCache(snapshot, listing))
    : loadThroughCache(snapshot, listing);
}
