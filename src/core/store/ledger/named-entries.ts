import { EXIT, Failure, usageError } from "../../../lib/base/errors.ts";
import { type Problem, valueOr } from "../../../lib/base/result.ts";
import { withoutSecrets } from "../../../lib/base/secrets.ts";
import { didYouMean } from "../../../lib/base/spelling.ts";
import { readEntry } from "../../model/ledger/entry.ts";
import { idOfPath } from "../../model/ledger/id.ts";
import { type ListedEntry, withStatus } from "../../model/ledger/status.ts";
import { fileOfEntry, idInPack, normalizeId, packOfId, placeInPack } from "../../model/packs/names.ts";
import type { EntryJson, OneOrMany, UnreadableJson } from "../../model/public-types.ts";
import { loadPackEntries } from "../packs/pack-entries.ts";
import type { Project } from "../project.ts";
import { type FolderListing, readFile } from "../snapshot.ts";
import { toolFor } from "../user-paths.ts";
import { loadEntries } from "./load-entries.ts";

export interface EntryList {
  entries: ListedEntry[];
  /** The files that can't be read, with paths from the top of the repository. The other entries are still served. */
  unreadable: (Problem & { path: string })[];
}

/** The working tree's entries, sorted by ID. Pass the ledger folder's listing if you already have it. */
export async function listEntries({ reader, policy }: Project, ledger?: FolderListing): Promise<EntryList> {
  const { dir } = policy.ledger;
  const { entries, unreadable } = await loadEntries(reader.workingTree, ledger ?? dir);
  return {
    entries: withStatus(entries),
    unreadable: unreadable.map((one) => ({ ...one, path: `${dir}/${one.path}` })),
  };
}

/** The packs' entries, as `org/ID`. They are no part of the ledger, so only those who tell a story ask for them. */
export async function listPackEntries({ reader }: Project, listing?: FolderListing): Promise<EntryList> {
  const { entries, unreadable } = await loadPackEntries(reader.workingTree, listing);
  return { entries: withStatus(entries), unreadable };
}

export async function listEntriesWithPacks(project: Project): Promise<EntryList> {
  const [own, packs] = await Promise.all([listEntries(project), listPackEntries(project)]);
  return { entries: own.entries.concat(packs.entries), unreadable: own.unreadable.concat(packs.unreadable) };
}

export function invalidEntryText({ path, line, cause }: EntryList["unreadable"][number]): string {
  return `entry-invalid ${path}:${line}: ${cause}`;
}

/** Finds an entry by ID, ignoring case, with or without the prefix. Throws if that entry's file can't be read. */
export function findEntry(
  { policy }: Project,
  { entries, unreadable }: EntryList,
  typed: string,
): ListedEntry | undefined {
  for (const id of [normalizeId(typed), `${policy.ledger.prefix}-${typed.toUpperCase()}`]) {
    const broken = unreadable.find(({ path }) => idInPack(placeInPack(path)?.pack, idOfPath(path) ?? "") === id);
    if (broken) throw new Failure(EXIT.findings, invalidEntryText(broken));
    const entry = entries.find((one) => one.id === id);
    if (entry) return entry;
  }
  // A pack's rule quotes an ID as its source wrote it, with no pack in front.
  return entries.find(({ id }) => id.endsWith(`/${typed.toUpperCase()}`));
}

export function unknownEntry({ repository }: Project, id: string, known: Iterable<string>): Error {
  return usageError(`No entry has the ID ${id}.${didYouMean(id, known)}`, `${toolFor(repository)} list`);
}

export function entryNamed(project: Project, list: EntryList, typed: string): ListedEntry {
  const entry = findEntry(project, list, typed);
  if (entry) return entry;
  const known = list.entries.map(({ id }) => id);
  throw unknownEntry(project, normalizeId(withoutSecrets(typed)), known);
}

export function notOwnEntry(id: string): Error {
  return usageError(
    `${id} is a pack's entry, and no part of this ledger. Only "recurs" and a rule's "from" may name one.`,
  );
}

/** An entry of this ledger, for a command that changes how it stands. */
export function ownEntryNamed(project: Project, list: EntryList, typed: string): ListedEntry {
  if (packOfId(normalizeId(typed))) throw notOwnEntry(normalizeId(typed));
  return entryNamed(project, list, typed);
}

export function entryJson({ policy }: Project, entry: ListedEntry): EntryJson {
  const { id, date, title, rule = null, status, successor, paths, tags, relations, extra } = entry;
  const path = fileOfEntry(policy.ledger.dir, entry);
  return { id, date, title, rule, status, path, successor, paths, tags, extra, ...relations };
}

/** A query's result as `--format json` prints it, beside the entries that it could not read. */
export type QueryAnswer<Json> = { json: Json } & Pick<EntryList, "unreadable">;

/** Lists unreadable entries in the JSON, since a program that reads it won't see our warning. */
export function unreadableJson(unreadable: EntryList["unreadable"]): UnreadableJson {
  return unreadable.length > 0
    ? { unreadable: unreadable.map(({ path, line, cause }) => ({ path, line, cause })) }
    : {};
}

/** An option that may be given once or several times. */
export function optionValues<T extends string>(given: OneOrMany<T> | undefined): readonly T[] | undefined {
  return typeof given === "string" ? [given] : given;
}

/** Reads an entry's body, which a listing leaves out. */
export async function loadBody({ reader, policy }: Project, entry: ListedEntry): Promise<string> {
  const text = await readFile(reader.workingTree, fileOfEntry(policy.ledger.dir, entry));
  return valueOr(readEntry(entry.path, text ?? ""))?.body ?? "";
}
