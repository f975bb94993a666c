import {
  accessSync,
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { errorCode } from "../base/errors.ts";
import { escapePattern } from "../formats/escape-pattern.ts";
import { pathWithin, realPath } from "./read.ts";
import { writeFile } from "./write.ts";

/** The real paths of a working tree (`from`) and of the scratch checkout (`to`). */
export interface Relocation {
  from: string;
  to: string;
}

/** The files in which installers write the project's absolute path: launchers, and Python's editable installs. */
const HOLDS_PATHS = /[\\/](?:(?:\.?bin|Scripts)[\\/][^\\/]+|_+editable[^\\/]*\.py|[^\\/]+\.(?:pth|egg-link))$/;
const CACHES = new Set(["__pycache__", ".cache", ".vite", ".vite-temp", ".git"]);

/** Rewrites absolute paths into the working tree so that they point into the scratch checkout. */
export function relocated(text: string, { from, to }: Relocation): string {
  return text.replace(new RegExp(`(?<![\\w./-])${escapePattern(from)}(?![\\w.-])`, "g"), () => to);
}

/**
 * Recreates the link `source` as `copy`, leading to `target`. Without Developer Mode, Windows allows only a junction,
 * which must lead to a folder, so a link to a file becomes a copy there.
 */
function copyLink(source: string, copy: string, target: string): void {
  const original = existsSync(source) ? statSync(source) : undefined;
  try {
    // Windows must be told the kind, since the target may not have been copied yet.
    symlinkSync(target, copy, original?.isDirectory() ? "dir" : "file");
  } catch (error) {
    if (errorCode(error) !== "EPERM") throw error;
    const place = resolve(dirname(copy), target);
    if (original?.isDirectory()) symlinkSync(place, copy, "junction");
    else if (original) copyFileSync(existsSync(place) ? place : source, copy);
  }
}

function copyFile(source: string, copy: string, relocation: Relocation): void {
  const bytes = HOLDS_PATHS.test(source) ? readFileSync(source) : undefined;
  if (bytes?.includes(relocation.from) && !bytes.includes(0))
    writeFile(copy, relocated(bytes.toString(), relocation), statSync(source).mode & 0o777);
  else copyFileSync(source, copy, constants.COPYFILE_FICLONE);
  // Keep the times: build output must stay older than the checkout's sources, or make would skip the rebuild.
  const { atime, mtime } = statSync(source);
  utimesSync(copy, atime, mtime);
}

/** Whether a file or folder is fully readable and within both limits. The walk stops once a limit is exceeded. */
export function canCopy(path: string, limits: { bytes: number; files: number }): boolean {
  const left = { ...limits };
  const fits = (item: string): boolean => {
    const stat = lstatSync(item, { throwIfNoEntry: false });
    left.bytes -= stat?.size ?? 0;
    if (left.bytes < 0 || --left.files < 0) return false;
    if (stat?.isFile()) accessSync(item, constants.R_OK);
    return !stat?.isDirectory() || readdirSync(item).every((name) => fits(join(item, name)));
  };
  try {
    return fits(realPath(path));
  } catch {
    return false;
  }
}

/** Whether a path's folder lies in `top`, with no link on the way that leads out of it. */
function staysWithin(top: string, path: string): boolean {
  let folder = dirname(join(top, path));
  while (!existsSync(folder)) folder = dirname(folder);
  return pathWithin(top, realPath(folder)) !== undefined;
}

/** Removes a file of a scratch checkout, and never one that a link there leads to. */
export function removeWithin(top: string, path: string): void {
  if (staysWithin(top, path) && existsSync(dirname(join(top, path))))
    rmSync(join(top, path), { recursive: true, force: true });
}

/** Copies one file or link of the working tree into a scratch checkout that lacks it. A deleted one stays away. */
export function copyWorkingFile(path: string, { from, to }: Relocation): void {
  const [source, copy] = [join(from, path), join(to, path)];
  const stat = lstatSync(source, { throwIfNoEntry: false });
  if (!stat || stat.isDirectory() || !staysWithin(to, path)) return;
  mkdirSync(dirname(copy), { recursive: true });
  rmSync(copy, { recursive: true, force: true });
  if (stat.isSymbolicLink()) copyLink(source, copy, readlinkSync(source));
  else cpSync(source, copy);
}

/** The folder of one installed package, or pnpm's store. Launchers and scopes are looked into. */
const PACKAGE_FOLDER = /[\\/](?:node_modules(?:[\\/]@[^\\/]+)?|site-packages)[\\/](?!\.bin$|@)[^\\/]+$/;

/**
 * Copies installed dependencies, such as node_modules, into a scratch checkout. A symlink to the whole folder would have a
 * workspace link or an editable install load the user's code instead of the checkout's. `linksPackages` links each package,
 * which is quick, and safe for a test runner. A project's own command may write there, so it gets copies.
 */
export async function copyInstalled(
  path: string,
  relocation: Relocation,
  interruption: AbortSignal,
  linksPackages = false,
): Promise<void> {
  const [top, topCopy] = [realPath(join(relocation.from, path)), join(relocation.to, path)];
  const targetOf = (link: string): string => {
    const target = resolve(dirname(link), readlinkSync(link));
    const [own, projects] = [pathWithin(top, target), pathWithin(relocation.from, target)];
    return own !== undefined ? join(topCopy, own) : projects !== undefined ? join(relocation.to, projects) : target;
  };
  const copyItem = async (
    source: string,
    copy: string,
    item: Pick<Stats, "isFile" | "isDirectory" | "isSymbolicLink">,
  ): Promise<void> => {
    if (item.isSymbolicLink()) copyLink(source, copy, targetOf(source));
    else if (item.isFile()) copyFile(source, copy, relocation);
    else if (!item.isDirectory() || CACHES.has(basename(source))) return;
    else if (linksPackages && PACKAGE_FOLDER.test(source)) symlinkSync(source, copy, "junction");
    else {
      // A signal's handler runs only between turns of the event loop.
      await setImmediate();
      interruption.throwIfAborted();
      mkdirSync(copy);
      for (const inner of readdirSync(source, { withFileTypes: true }).filter(({ name }) => name !== ".git"))
        await copyItem(join(source, inner.name), join(copy, inner.name), inner);
    }
  };
  const item = statSync(top, { throwIfNoEntry: false });
  if (!item) return;
  rmSync(topCopy, { recursive: true, force: true });
  mkdirSync(dirname(topCopy), { recursive: true });
  await copyItem(top, topCopy, item);
}
