import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, usageError } from "../base/errors.ts";
import { readStat } from "./read.ts";
import { isReadOnly } from "./read-only.ts";

const CAUSE_BY_CODE: Record<string, string> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would pass the size limit",
  ENOTDIR: "a file stands where a folder must be",
  EEXIST: "a file stands where a folder must be",
  EISDIR: "a folder has that name",
};

export function writeFailure(path: string, error: unknown): unknown {
  // A recursive mkdir on a read-only file system fails with ENOENT in Node.
  const code = errorCode(error) === "ENOENT" && isReadOnly(dirname(path)) ? "EROFS" : errorCode(error);
  const cause = CAUSE_BY_CODE[code ?? ""];
  return cause ? usageError(`Can't write ${path}: ${cause}. Fix that and run the command again.`) : error;
}

const SCRATCH_SUFFIX = ".ledgerline-tmp";
const SCRATCH_NAME = scratchName();
const RENAME_PAUSES_MS = [10, 20, 50, 100, 200, 400, 800];

/** A temporary file's name. It includes our process id, so `sweepScratch` can recognise a dead process's files. */
export function scratchName(label?: string | number): string {
  return `.${process.pid}${label === undefined ? "" : `-${label}`}${SCRATCH_SUFFIX}`;
}

export function isRunning(processId: number): boolean {
  try {
    process.kill(processId, 0);
    return true;
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** On Windows, a virus scanner or an editor that has a file open makes its rename fail for a moment. */
export function rename(from: string, to: string, pauses: readonly number[] = RENAME_PAUSES_MS): void {
  try {
    renameSync(from, to);
  } catch (error) {
    const isBusy = process.platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(errorCode(error) ?? "");
    if (!isBusy || pauses.length === 0) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauses[0]);
    rename(from, to, pauses.slice(1));
  }
}

const sweptFolders = new Set<string>();

/** The place for our temporary file in a folder. The first use of a folder clears it of what killed processes left. */
function prepareScratch(folder: string): string {
  if (!sweptFolders.has(folder)) sweepScratch(folder);
  sweptFolders.add(folder);
  return join(folder, SCRATCH_NAME);
}

/** Writes through a rename, so that a reader sees the old file or the new one and never half of one. */
export function writeFile(path: string, content: string | Buffer, mode?: number, scratchFolder = dirname(path)): void {
  const scratch = prepareScratch(scratchFolder);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (scratchFolder !== dirname(path)) mkdirSync(scratchFolder, { recursive: true });
    writeFileSync(scratch, content);
    const kept = mode ?? (readStat(path)?.isFile() ? readStat(path)?.mode : undefined);
    if (kept !== undefined) chmodSync(scratch, kept & 0o777);
    rename(scratch, path);
  } catch (error) {
    if (readStat(scratch)) rmSync(scratch);
    if (errorCode(error) !== "EXDEV" || scratchFolder === dirname(path)) throw writeFailure(path, error);
    writeFile(path, content, mode);
  }
}

export function remove(path: string): void {
  if (readStat(path)) rmSync(path, { recursive: true, force: true });
}

/** Removes the folders above a removed file that it left empty. */
export function removeEmptyParents(path: string, root: string): void {
  try {
    for (let folder = dirname(path); folder.length > root.length; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // rmdir fails on the first folder that is not empty, which ends the loop.
  }
}

/** New texts by project path; undefined removes the file. */
export type Edits = ReadonlyMap<string, string | undefined>;

/** Makes a folder appear whole or not at all. */
export function writeFolder(
  folder: string,
  files: ReadonlyMap<string, Buffer>,
  isExecutable: (path: string) => boolean,
): void {
  const scratch = prepareScratch(dirname(folder));
  try {
    remove(scratch);
    for (const [path, bytes] of files) {
      mkdirSync(dirname(join(scratch, path)), { recursive: true });
      writeFileSync(join(scratch, path), bytes, { mode: isExecutable(path) ? 0o755 : 0o644 });
    }
    rename(scratch, folder);
  } catch (error) {
    remove(scratch);
    throw writeFailure(folder, error);
  }
}

/** Removes what a killed process left half written in a folder. */
export function sweepScratch(folder: string): void {
  try {
    for (const name of readdirSync(folder))
      if (name.endsWith(SCRATCH_SUFFIX) && !isRunning(Number.parseInt(name.slice(1), 10))) remove(join(folder, name));
  } catch {
    // The folder is not there yet, or not ours to tidy. Neither must stop a write.
  }
}

export function writeLink(path: string, target: string): void {
  const scratch = prepareScratch(dirname(path));
  try {
    mkdirSync(dirname(path), { recursive: true });
    remove(scratch);
    symlinkSync(target, scratch);
    rename(scratch, path);
  } catch (error) {
    remove(scratch);
    throw writeFailure(path, error);
  }
}

export function appendToFile(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, text);
  } catch (error) {
    throw writeFailure(path, error);
  }
}
