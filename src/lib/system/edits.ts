import { copyFileSync, linkSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { spliceText } from "../base/bytes.ts";
import { errorCode } from "../base/errors.ts";
import { fingerprint } from "../base/text.ts";
import { readBytes, readStat, readText, realPath, resolveInProject } from "./read.ts";
import { type Edits, remove, removeEmptyParents, rename, scratchName, writeFailure, writeFile } from "./write.ts";

/** One file that a run changes. The paths are from the root, and `before` and `after` are fingerprints. */
interface EditedFile {
  path: string;
  backup?: string;
  before?: string;
  after?: string;
}

/** Where a run records its changes, so they can be undone if it is killed. The caller holds the folder's lock. */
export interface UndoNote {
  stateDir: string;
  /** Identifies the command. A killed run is undone only by the same request, which then writes everything again. */
  request: unknown;
}

export interface EditOptions {
  note?: UndoNote;
  next?: () => Promise<void>;
  /** The files that `next` replaces by itself. */
  replacedByNext?: readonly string[];
}

const undoFolder = ({ stateDir }: UndoNote): string => join(stateDir, "undo");
const noteFile = (note: UndoNote): string => join(undoFolder(note), "note.json");
const requestKey = ({ request }: UndoNote): string => fingerprint(JSON.stringify([request]));
const fingerprintOf = (bytes: Buffer | undefined): string | undefined => bytes && fingerprint(bytes);

/** Backs a file up, as a hard link where it can, and returns the path of the backup. */
function backUpFile(place: string, number: number, folder = dirname(place)): string {
  const backup = join(folder, scratchName(number));
  try {
    mkdirSync(folder, { recursive: true });
    remove(backup);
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

/** Restores files from their backups. Uses only removes and renames, so it works on a full disk. */
function putBack(root: string, files: readonly EditedFile[]): void {
  for (const { path, backup } of files) if (backup === undefined) remove(join(root, path));
  for (const { path, backup } of files.toReversed()) {
    if (backup === undefined || !readStat(join(root, backup))) continue;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    rename(join(root, backup), join(root, path));
  }
}

function dropBackups(root: string, files: readonly EditedFile[], note: UndoNote | undefined): void {
  if (note) remove(noteFile(note));
  for (const { path, backup } of files) {
    if (backup !== undefined) remove(join(root, backup));
    if (!readStat(join(root, path))) removeEmptyParents(join(root, path), root);
  }
  if (note) remove(undoFolder(note));
}

/** Writes the edits and then runs `next`. If either fails, the files go back to what they were. */
export async function applyEdits(
  project: string,
  edits: Edits,
  { note, next, replacedByNext = [] }: EditOptions = {},
): Promise<void> {
  const root = realPath(project);
  // Keep temporary files out of the working tree, where "git add -A" would pick up a killed run's leftovers.
  const scratchFolder = note && undoFolder(note);
  const planned = [...edits].map(([path, text]) => {
    const place = resolveInProject(root, path);
    const before = readBytes(place);
    return { place, before, after: text === undefined ? undefined : spliceText(before, text) };
  });
  const files: EditedFile[] = [];
  const backUp = (place: string): string => relative(root, backUpFile(place, files.length, scratchFolder));
  try {
    for (const { place, before, after } of planned) {
      const fingerprints = { before: fingerprintOf(before), after: fingerprintOf(after) };
      files.push({ path: relative(root, place), backup: before && backUp(place), ...fingerprints });
    }
    for (const path of replacedByNext) {
      const stat = readStat(join(root, path));
      if (!stat || stat.isFile()) files.push({ path, backup: stat && backUp(join(root, path)) });
    }
    if (note) writeFile(noteFile(note), JSON.stringify({ key: requestKey(note), files }));
    for (const { place, after } of planned) after ? writeFile(place, after, undefined, scratchFolder) : remove(place);
    await next?.();
  } catch (error) {
    putBack(root, files);
    dropBackups(root, files, note);
    throw error;
  }
  dropBackups(root, files, note);
}

export function wasKilled(note: UndoNote): boolean {
  return readStat(undoFolder(note)) !== undefined;
}

function readNote(note: UndoNote): { key?: string; files?: EditedFile[] } {
  try {
    return JSON.parse(readText(noteFile(note)) ?? "");
  } catch {
    return {};
  }
}

/**
 * Cleans up after a killed run. Its files are restored if the request is the same, nobody has edited them since, and
 * `isTaken` says that they are not in use. Otherwise they stay as they are; none is half written.
 */
export async function undoKilledEdits(
  project: string,
  note: UndoNote,
  isTaken?: (paths: string[]) => Promise<boolean>,
): Promise<void> {
  const root = realPath(project);
  const { key, files = [] } = readNote(note);
  const now = (path: string): string | undefined => fingerprintOf(readBytes(join(root, path)));
  const changed = key === requestKey(note) ? files.filter(({ path, before }) => now(path) !== before) : [];
  const areOurs = changed.length > 0 && changed.every(({ path, after }) => now(path) === after);
  if (areOurs && !(await isTaken?.(changed.map(({ path }) => path)))) putBack(root, changed);
  dropBackups(root, files, note);
}
