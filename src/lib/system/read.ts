import {
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errorCode, usageError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { decodeText } from "../base/text.ts";

function isAbsence(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "");
}

const QUIETLY = { throwIfNoEntry: false } as const;

export function readStat(path: string): Stats | undefined {
  try {
    return lstatSync(path, QUIETLY);
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

export function readBytes(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw errorCode(error) === "EISDIR" ? usageError(`${path} is a folder, where a file is expected.`) : error;
  }
}

export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && decodeText(bytes);
}

/** The first 32 KiB of a regular file that is too large to read. Undefined for any other. */
export function readStartOfHugeFile(path: string): string | undefined {
  if ((readStat(path)?.size ?? 0) <= LIMITS.blobBytes) return undefined;
  const [file, start] = [openSync(path, "r"), Buffer.alloc(32 * 1024)];
  try {
    return decodeText(start.subarray(0, readSync(file, start)));
  } finally {
    closeSync(file);
  }
}

/** Where a path leads once links are followed, even if its last parts don't exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isAbsence(error)) throw error;
    const parent = realPath(dirname(path));
    return readStat(path)?.isSymbolicLink()
      ? realPath(resolve(parent, readlinkSync(path)))
      : join(parent, basename(path));
  }
}

/** `path` relative to `root`, with forward slashes. Undefined if it lies outside. */
export function pathWithin(root: string, path: string): string | undefined {
  const from = relative(root, path);
  return from === ".." || from.startsWith(`..${sep}`) || isAbsolute(from) ? undefined : from.split(sep).join("/");
}

/** The real path of a project file. Throws if a symlink leads out of the project or into .git. */
export function resolveInProject(root: string, path: string): string {
  const place = realPath(join(root, path));
  const within = pathWithin(realPath(root), place);
  if (within === undefined || /^\.git(?:\/|$)/i.test(within)) {
    throw usageError(`${path} leads out of the project, to ${place}. Replace the link with a real file or folder.`);
  }
  return place;
}

export function readProjectText(root: string, path: string): string | undefined {
  const place = resolveInProject(root, path);
  if ((readStat(place)?.size ?? 0) > LIMITS.blobBytes) throw usageError(`${path} is over 64 MiB, too large to read.`);
  return readText(place);
}

/** Lists the files under a folder recursively, sorted and relative to it. Symlinks are listed, not followed. */
export function listFiles(folder: string, enters: (name: string) => boolean = () => true): string[] {
  const found: string[] = [];
  const walk = (prefix: string): void => {
    for (const item of readdirSync(join(folder, prefix), { withFileTypes: true })) {
      if (!item.isDirectory()) found.push(prefix + item.name);
      else if (enters(item.name)) walk(`${prefix}${item.name}/`);
    }
  };
  if (readStat(realPath(folder))?.isDirectory()) walk("");
  return found.sort();
}

/** The files under `folder`, relative to `root`. Empty if the folder is a symlink out of the project. */
export function listFilesUnder(root: string, folder: string): string[] {
  const place = join(root, folder);
  if (!readStat(place) || pathWithin(realPath(root), realPath(place)) === undefined) return [];
  return listFiles(place, (name) => name !== "node_modules").map((path) => `${folder}/${path}`);
}
