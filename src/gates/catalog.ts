import { readCache, writeCache } from "../files/cache.ts";
import type { Repository } from "../git/repository.ts";
import { isRegularFile } from "../git/tree-format.ts";
import type { TreeFile } from "../git/trees.ts";
import { type EntrySummary, readEntry, summaryOf } from "../ledger/entry.ts";
import { idOfPath, isEntryPlace } from "../ledger/id.ts";
import type { PlacedEntry } from "../ledger/status.ts";
import { type Problem, unreadable } from "../text/reading.ts";

export interface Catalog {
  entries: PlacedEntry[];
  /** Paths are relative to the ledger folder. */
  unreadable: (Problem & { path: string })[];
}

export interface CatalogSource {
  path: string;
  /** Changes whenever the text does; undefined where that can't be promised. */
  key: string | undefined;
  text: () => Promise<string | undefined> | string | undefined;
}

/** Reading this many entries is quicker than reading or rewriting the cache. */
const WORTH_CACHING = 100;

/** Lists are far quicker to parse than objects, and most entries end after the rule. */
type Packed = [key: string, id: string, date: string, title: string, rule: string | null, rest?: Partial<EntrySummary>];

function pack(key: string, { id, date, title, rule, paths, tags, relations }: EntrySummary): Packed {
  const packed: Packed = [key, id, date, title, rule ?? null];
  if (paths.length + tags.length + Object.keys(relations).length > 0) packed.push({ paths, tags, relations });
  return packed;
}

function unpack([, id, date, title, rule, rest]: Packed, path: string): PlacedEntry {
  return {
    id,
    date,
    title,
    rule: rule ?? undefined,
    paths: rest?.paths ?? [],
    tags: rest?.tags ?? [],
    relations: rest?.relations ?? {},
    path,
  };
}

export async function catalogFrom(
  cacheFolder: string,
  cacheName: string,
  all: readonly CatalogSource[],
): Promise<Catalog> {
  const sources = all.filter(({ path }) => isEntryPlace(path));
  const cached = sources.length > WORTH_CACHING ? readCache<Packed[]>(cacheFolder, cacheName) : undefined;
  const known = new Map<string | undefined, Packed>(cached?.map((packed) => [packed[0], packed]));
  const catalog: Catalog = { entries: [], unreadable: [] };
  const kept: Packed[] = [];
  const misses = sources.filter(({ path, key }) => {
    const packed = known.get(key);
    if (!packed || packed[1] !== idOfPath(path)) return true;
    kept.push(packed);
    catalog.entries.push(unpack(packed, path));
    return false;
  });
  const hits = kept.length;
  const texts = await Promise.all(misses.map(({ text }) => text()));
  for (const [at, { path, key }] of misses.entries()) {
    const text = texts[at];
    const reading = text === undefined ? unreadable("it is a link or a submodule, not a file.") : readEntry(path, text);
    if (reading.ok) catalog.entries.push({ ...summaryOf(reading.value), path });
    else catalog.unreadable.push({ path, ...reading.problem });
    if (reading.ok && key !== undefined) kept.push(pack(key, reading.value));
  }
  if (kept.length - hits > WORTH_CACHING) writeCache(cacheFolder, cacheName, kept);
  return catalog;
}

/** The entries among files that git holds, with paths relative to the ledger folder. */
export function catalogOfFiles(repository: Repository, files: readonly TreeFile[]): Promise<Catalog> {
  const sources = files.map((file) => ({
    path: file.path,
    key: isRegularFile(file) ? file.objectId : undefined,
    text: () => repository.trees.textOf(file),
  }));
  return catalogFrom(repository.sharedDir, "entries", sources);
}
