import { join, relative, resolve, sep } from "node:path";
import { usageError } from "../../lib/base/errors.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { pathWithin, readStat, realPath } from "../../lib/system/read.ts";
import { LAUNCHER_PATH } from "../model/config/paths.ts";

/** A path relative to the user's current folder, quoted for the shell. */
export function pathForUser(repository: Repository, path: string): string {
  if (!repository.hasWorkingTree) return shellWord(path);
  const from = relative(repository.userFolder, resolve(repository.root, path)).split(sep).join("/");
  return shellWord(from.startsWith("-") ? `./${from}` : from || ".");
}

/** The command that this user can type to run Ledgerline, which is rarely on the PATH. */
export function toolFor(repository: Repository): string {
  if (!repository.hasWorkingTree) return LAUNCHER_PATH;
  const running = realPath(process.argv[1] ?? "");
  const own = readStat(join(repository.root, LAUNCHER_PATH)) ? LAUNCHER_PATH : pathWithin(repository.root, running);
  if (own === undefined) return shellWord(running);
  const typed = pathForUser(repository, own);
  return typed.includes("/") ? typed : `./${typed}`;
}

/** Converts a path that the user typed to one relative to the repository root. The file need not exist. */
export function projectPath({ root, userFolder }: Repository, typed: string): string {
  const full = resolve(userFolder, typed);
  const path = pathWithin(root, full) ?? pathWithin(realPath(root), realPath(full));
  if (path === undefined) throw usageError(`${typed} is outside this repository.`);
  return path;
}
