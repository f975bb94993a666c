import { copyFileSync, linkSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { errorCode } from "../base/errors.ts";
import { fingerprint, unique } from "../base/text.ts";
import { checksum } from "./checksum.ts";
import { pathWithin, readBytes, readStat, readText } from "./read.ts";
import { remove, removeEmptyParents, rename, scratchName, sweepScratch, writeFailure, writeFile } from "./write.ts";

/*
 * All-or-nothing writing. Before a run changes files, it backs each one up and lists them in a journal. A failed run
 * puts the backups back, and the next run can do the same for a killed one. The caller holds the lock throughout.
 */

export interface JournalSite {
  /** Paths below this folder are stored relative to it, so the journal still holds when the project is moved. */
  root: string;
  /** Holds the journal and the backups. Without one, backups lie beside their files, and a kill can't be undone. */
  folder?: string;
  /** The folder above a removed file that stays even when it is empty. By default, the root. */
  keptFolder?: (place: string) => string;
}

/** A file that a run will change. `before` and `after` come from `fingerprintOf`. */
export interface PlannedWrite {
  path: string;
  before?: string;
  after?: string;
}

export interface JournalFile extends PlannedWrite {
  /** Undefined where there was no file. */
  backup?: string;
}

/** `Details` is what else the caller needs to undo its run. */
export type Journal<Details = unknown> = Partial<Details> & { files: JournalFile[] };

export const journalFile = (folder: string): string => join(folder, "note.json");

/** Past this size, loading a native hash pays. */
const LARGE_BYTES = 400_000;

export function fingerprintOf(content: Buffer | { link: string } | undefined): string | undefined {
  if (!content || "link" in content) return content && `link to ${content.link}`;
  return content.length > LARGE_BYTES ? checksum(content) : fingerprint(content);
}

/** The fingerprint of what is now at a file's path. */
export function readFingerprint({ root }: JournalSite, { path }: PlannedWrite): string | undefined {
  const place = resolve(root, path);
  return fingerprintOf(readStat(place)?.isSymbolicLink() ? { link: readlinkSync(place) } : readBytes(place));
}

/** Backs a file up, as a hard link where it can, and returns the path of the backup. */
function backUpFile(place: string, number: number, folder = dirname(place)): string {
  const backup = join(folder, scratchName(number));
  try {
    mkdirSync(folder, { recursive: true });
    remove(backup);
    // On macOS, a hard link to a symlink would lead to its target. A rename can't bring a symlink from another file system.
    if (readStat(place)?.isSymbolicLink()) {
      if (folder !== dirname(place) && readStat(place)?.dev !== readStat(folder)?.dev) return backUpFile(place, number);
      symlinkSync(readlinkSync(place), backup);
      return backup;
    }
    try {
      linkSync(place, backup);
    } catch (error) {
      // Git's folder may be on another file system, and not every one has hard links.
      if (errorCode(error) === "EXDEV" && folder !== dirname(place)) return backUpFile(place, number);
      copyFileSync(place, backup);
    }
    return backup;
  } catch (error) {
    remove(backup);
    throw writeFailure(place, error);
  }
}

/** Backs the files up and writes the journal. Their paths are absolute, or from the root. */
export function beginJournal<Details extends object>(
  site: JournalSite,
  changes: readonly PlannedWrite[],
  details: Details,
): Journal<Details> {
  const { root, folder } = site;
  const stored = (place: string): string => pathWithin(root, place) ?? place;
  const journal: Journal<Details> = { ...details, files: [] };
  try {
    for (const [number, change] of changes.entries()) {
      const place = resolve(root, change.path);
      const backup = readStat(place) && stored(backUpFile(place, number, folder));
      journal.files.push({ ...change, path: stored(place), backup });
    }
    if (folder) writeFile(journalFile(folder), JSON.stringify(journal));
  } catch (error) {
    endJournal(site, journal);
    throw error;
  }
  return journal;
}

/** Restores files from their backups. Uses only removes and renames, so it works on a full disk. */
export function putBack({ root }: JournalSite, files: readonly JournalFile[]): void {
  for (const { path, backup } of files) if (backup === undefined) remove(resolve(root, path));
  for (const { path, backup } of files.toReversed()) {
    if (backup === undefined || !readStat(resolve(root, backup))) continue;
    mkdirSync(dirname(resolve(root, path)), { recursive: true });
    rename(resolve(root, backup), resolve(root, path));
  }
}

/** Whether every needed backup still exists; "git clean" may remove one. A partial undo could lose a moved file. */
export function canPutBack({ root }: JournalSite, files: readonly JournalFile[]): boolean {
  return files.every(({ backup, before, after }) => !backup || before === after || readStat(resolve(root, backup)));
}

/** Keeps the files as they now are. Removes the journal, the backups, and the folders that the run left empty. */
export function endJournal({ root, folder, keptFolder }: JournalSite, { files }: Journal): void {
  if (folder) remove(journalFile(folder));
  for (const { path, backup } of files) {
    const place = resolve(root, path);
    if (backup !== undefined) remove(resolve(root, backup));
    if (!readStat(place)) removeEmptyParents(place, keptFolder?.(place) ?? root);
  }
  if (folder) remove(folder);
}

/** As `endJournal`, for a killed run, which may have left a temporary file beside one of its files. */
export function endKilledJournal(site: JournalSite, journal: Journal): void {
  for (const folder of unique(journal.files.map(({ path }) => dirname(resolve(site.root, path))))) sweepScratch(folder);
  endJournal(site, journal);
}

/** The journal that a killed run left. It has no files if the run had not yet changed any, or had finished. */
export function readJournal<Details>(folder: string): Journal<Details> | "damaged" {
  try {
    const journal = JSON.parse(readText(journalFile(folder)) ?? '{"files":[]}');
    return Array.isArray(journal?.files) ? journal : "damaged";
  } catch (error) {
    if (error instanceof SyntaxError) return "damaged";
    throw error;
  }
}
