import { valueOr } from "../../lib/base/result.ts";
import { dataWithoutSecrets } from "../../lib/base/secrets.ts";
import { splitFrontMatter } from "../../lib/formats/markdown/front-matter.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { invariantsOf, type Kernel } from "../model/kernel/kernel.ts";
import { rfcLabel } from "../model/kernel/rfc.ts";
import type { EntrySummary } from "../model/ledger/entry.ts";
import type { ListedEntry } from "../model/ledger/status.ts";
import { fileOfEntry, PACKS_DIR } from "../model/packs/names.ts";
import { type AgentDocument, bodyOf } from "../model/rules/document.ts";
import { type Searchable, stemsOf } from "../search/search-items.ts";
import { readCache, writeCache } from "./cache.ts";
import { loadEntry } from "./ledger/load-entries.ts";
import { type EntryList, listEntries, listPackEntries, loadBody } from "./ledger/named-entries.ts";
import { loadKernels } from "./load-kernel.ts";
import { type LoadedRfc, loadRfcs } from "./load-rfcs.ts";
import { listPackEntryFiles } from "./packs/pack-entries.ts";
import type { Project } from "./project.ts";
import { loadRules } from "./rules/load-rules.ts";
import type { FolderListing } from "./snapshot.ts";

/** Something that can be looked up: an entry, a rule or another document, an RFC or an invariant. */
export interface SearchDocument {
  kind: string;
  /** An ID, or a document's name. */
  id: string;
  title: string;
  path: string;
  status: string | undefined;
  readText: () => Promise<string>;
}

export interface SearchIndex extends Pick<EntryList, "entries" | "unreadable"> {
  /** The entries first, in the order of `entries`, then the other documents. */
  items: Searchable[];
  describe: (at: number) => SearchDocument;
  vocabulary: string[];
}

/** `lines` has three lines per entry, in listing order: its cache key, its head's stems and its body's stems. */
interface EntryStems {
  vocabulary: string;
  lines: string[];
}

const WORTH_CACHING = 50;

export function headOfEntry({ id, title, rule = "", tags }: EntrySummary): string {
  return [id, title, rule === title ? "" : rule, ...tags].join(" ");
}

export function bodyOfEntry({ paths, extra }: EntrySummary, body: string): string {
  return [body, ...paths, ...Object.values(extra).filter((value) => typeof value === "string")].join("\n\n");
}

export function weightOf({ status, relations }: ListedEntry): number {
  return status === "withdrawn" || status === "superseded" || relations.corrects ? 0.6 : 1;
}

export function documentItems(
  documents: readonly AgentDocument[],
  rfcs: readonly LoadedRfc[],
  kernels: readonly { path: string; kernel: Kernel }[],
  vocabulary: Set<string>,
): (SearchDocument & Searchable)[] {
  const item = (head: string, text: string, about: Omit<SearchDocument, "readText">): SearchDocument & Searchable => ({
    ...about,
    head: stemsOf(`${about.id} ${about.title} ${head}`, vocabulary),
    body: stemsOf(text, vocabulary),
    weight: 1,
    readText: async () => text,
  });
  return [
    ...documents.map((one) => {
      const { kind, name: id, title, path, trigger, topic = "", claim = "" } = one;
      const text = bodyOf(one);
      return item(`${trigger} ${topic} ${claim}`, text, { kind, id, title, path, status: undefined });
    }),
    ...dataWithoutSecrets(rfcs).map(({ number, title, path, status, text }) =>
      item("", valueOr(splitFrontMatter(text))?.body ?? text, {
        kind: "rfc",
        id: `RFC-${rfcLabel(number)}`,
        title,
        path,
        status,
      }),
    ),
    ...kernels.flatMap(({ path, kernel }) =>
      invariantsOf(kernel).map((id) => {
        const [heading = "", ...lines] = (kernel.sections.get(id)?.text ?? "").split("\n");
        const title = heading.replace(/^[\s#]*I\d+[\s\p{P}]*/u, "") || id;
        return item("", lines.join("\n"), { kind: "invariant", id, title, path, status: undefined });
      }),
    ),
  ];
}

/** Loads the entries' stems. They are cached by file version, so only new or changed entries are read. */
async function loadEntryStems(
  repository: Repository,
  entries: readonly ListedEntry[],
  ledger: FolderListing,
  cache = "working-search",
  pathOf = ({ path }: ListedEntry): string => path,
): Promise<EntryStems> {
  // The cache is plain lines, since parsing JSON would copy every body once more.
  const { head, bytes } = readCache<{ stamp?: string; words: string }>(repository, cache) ?? {};
  const [words, cached] = [head?.words ?? "", bytes?.toString().split("\n") ?? []];
  if (ledger.stamp !== undefined && head?.stamp === ledger.stamp) return { vocabulary: words, lines: cached };
  const known = new Map<string, number>();
  for (let at = 0; at < cached.length; at += 3) known.set(cached[at] ?? "", at);
  const files = new Map((await ledger.files()).map((file) => [file.path, file]));
  const vocabulary = new Set(words.split(" "));
  const corrected = new Set(entries.flatMap(({ relations }) => relations.corrects ?? []));
  const lines: string[] = [];
  for (const entry of entries) {
    const file = files.get(pathOf(entry));
    const key = file?.version === undefined || corrected.has(entry.id) ? "" : `${file.version} ${entry.id}`;
    const at = key === "" ? undefined : known.get(key);
    const whole = at === undefined && file ? valueOr(await loadEntry(file)) : undefined;
    lines.push(
      ...(at === undefined
        ? [key, stemsOf(headOfEntry(entry), vocabulary), stemsOf(bodyOfEntry(entry, whole?.body ?? ""), vocabulary)]
        : cached.slice(at, at + 3)),
    );
  }
  const fresh = { vocabulary: [...vocabulary].join(" "), lines };
  if (ledger.stamp !== undefined || entries.length - known.size > WORTH_CACHING)
    writeCache(repository, cache, { stamp: ledger.stamp, words: fresh.vocabulary }, lines.join("\n"));
  return fresh;
}

async function withPackStems(
  project: Project,
  own: EntryStems,
  entries: readonly ListedEntry[],
  listing: FolderListing,
): Promise<EntryStems> {
  if (entries.length === 0) return own;
  const pathOf = (entry: ListedEntry): string => fileOfEntry("", entry).slice(PACKS_DIR.length + 1);
  const packs = await loadEntryStems(project.repository, entries, listing, "working-pack-search", pathOf);
  return { vocabulary: `${own.vocabulary} ${packs.vocabulary}`, lines: own.lines.concat(packs.lines) };
}

/** Builds the search index. With `isAboutToChange`, the caches are not rewritten for a few missing entries. */
export async function loadSearchIndex(project: Project, { isAboutToChange = false } = {}): Promise<SearchIndex> {
  const { repository, reader, policy } = project;
  const [{ documents }, rfcs, kernels, listing, packFiles] = await Promise.all([
    loadRules(reader.workingTree),
    loadRfcs(reader.workingTree, policy),
    loadKernels(reader.workingTree, policy),
    reader.workingTree.listFolder(policy.ledger.dir),
    listPackEntryFiles(reader.workingTree),
  ]);
  const ledger = isAboutToChange ? { stamp: undefined, files: listing.files } : listing;
  const [own, packs] = await Promise.all([listEntries(project, ledger), listPackEntries(project, packFiles)]);
  const [entries, unreadable] = [own.entries.concat(packs.entries), own.unreadable.concat(packs.unreadable)];
  const stems = await withPackStems(
    project,
    await loadEntryStems(repository, own.entries, ledger),
    packs.entries,
    packFiles,
  );
  const added = new Set<string>();
  const others = documentItems(documents, rfcs, kernels, added);
  const describe = (at: number): SearchDocument => {
    const entry = entries[at];
    if (!entry) return others[at - entries.length] as SearchDocument;
    const { id, title, rule = title, status } = entry;
    const readText = async (): Promise<string> => `${rule === title ? "" : rule}\n\n${await loadBody(project, entry)}`;
    return { kind: "entry", id, title, path: fileOfEntry(policy.ledger.dir, entry), status, readText };
  };
  return {
    items: entries
      .map((entry, at) => ({
        head: stems.lines[3 * at + 1] ?? "",
        body: stems.lines[3 * at + 2] ?? "",
        weight: weightOf(entry),
      }))
      .concat(others),
    describe,
    entries,
    unreadable,
    vocabulary: [...stems.vocabulary.split(" "), ...added],
  };
}
