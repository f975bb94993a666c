import { NOT_A_FILE, type ParseResult, parseError } from "../../../lib/base/result.ts";
import { sameDocument } from "../../../lib/formats/equivalence/documents.ts";
import { type Entry, readEntry } from "../../model/ledger/entry.ts";
import type { EntryChange, EntryFile } from "../change.ts";

const readings = new WeakMap<EntryFile, ParseResult<Entry>>();

export function readEntryFile(file: EntryFile): ParseResult<Entry> {
  const reading =
    readings.get(file) ?? (file.text === undefined ? parseError(NOT_A_FILE) : readEntry(file.name, file.text));
  readings.set(file, reading);
  return reading;
}

export function sameFile(a: EntryFile, b: EntryFile): boolean {
  if (a.text === undefined || b.text === undefined) return a.text === b.text && a.objectId === b.objectId;
  return sameDocument(a.text, b.text);
}

/** Whether two sets of an entry's files have the same content. Paths are ignored: the ID is the entry's identity. */
export function sameFiles(a: readonly EntryFile[], b: readonly EntryFile[]): boolean {
  const within = (some: readonly EntryFile[], others: readonly EntryFile[]): boolean =>
    some.every((file) => others.some((other) => sameFile(file, other)));
  return a.length === b.length && within(a, b) && (a.length < 2 || within(b, a));
}

export function landedVersions({ files }: EntryChange): EntryFile[][] {
  return [files.target, ...files.bases].filter((version) => version.length > 0);
}

/** Whether the change and its target each added a different entry with this ID. */
export function takesTakenId({ files: { result, target, bases } }: EntryChange): boolean {
  return (
    bases.length > 0 &&
    bases.every((base) => base.length === 0) &&
    target.length > 0 &&
    result.length > 0 &&
    !result.some((file) => target.some((landed) => landed.name === file.name || sameFile(landed, file)))
  );
}

export function addsDuplicate(entry: EntryChange): boolean {
  return entry.files.result.length > Math.max(1, ...landedVersions(entry).map((version) => version.length));
}
