import { resolve } from "node:path";
import { coerce, satisfies } from "semver";
import { type SimpleGit, simpleGit } from "simple-git";
import { usageError } from "../base/errors.ts";
import { WITH_WILDCARDS } from "./listing.ts";
import { gitFailure, runGit, withDiskAdvice } from "./process.ts";
import type { Repository } from "./repository.ts";

const OLDEST_GIT = "2.39";

/** Throws if git is too old. Returns the output of `git --version`. */
export async function requireRecentGit(folder: string): Promise<string> {
  const printed = (await runGit(folder, ["--version"])).stdout.toString().trim();
  if (satisfies(coerce(printed) ?? "", `>=${OLDEST_GIT}`)) return printed;
  throw usageError(`Ledgerline needs git ${OLDEST_GIT} or newer, and this is "${printed}". Upgrade git.`);
}

/** Runs a simple-git method with the user's whole environment, which may say where git's config is. */
async function askGit<T>({ root }: Repository, command: string, ask: (git: SimpleGit) => Promise<T>): Promise<T> {
  const git = simpleGit({
    baseDir: root,
    allowEnvironment: Object.keys(process.env),
    // By default, simple-git waits an extra 50 ms when a command prints nothing.
    completion: { onClose: true, onExit: false },
  });
  return ask(git).catch((error: Error) => Promise.reject(gitFailure([command], error.message)));
}

/** Reads a value from git's config. The scope "local" ignores the user's global config. */
export async function readSetting(repository: Repository, key: string, scope?: "local"): Promise<string | undefined> {
  return (await askGit(repository, "config", (git) => git.getConfig(key, scope))).value || undefined;
}

/** The keys that match a regular expression, from all of git's config. */
export async function listSettingNames(repository: Repository, pattern: string): Promise<string[]> {
  const args = ["config", "-z", "--name-only", "--get-regexp", pattern];
  const { status, stdout, stderr } = await repository.tryGit(args);
  // Exit code 1 means that no key matches.
  if (status !== 0 && status !== 1) throw gitFailure(args, stderr);
  return stdout.toString().split("\0").filter(Boolean);
}

export async function setLocalSetting(repository: Repository, key: string, value: string | undefined): Promise<void> {
  const args = value === undefined ? ["--unset-all", key] : ["--replace-all", key, value];
  const { status, stderr } = await repository.tryGit(["config", "--local", ...args]);
  // Exit code 5 means that there was nothing to unset.
  if (status !== 0 && status !== 5)
    throw usageError(`Can't set ${key} in git's config: ${withDiskAdvice(stderr.trim())}`);
}

async function isOn(repository: Repository, key: string): Promise<boolean> {
  return (await repository.lines(["config", "--type=bool", "--get", key]))[0] !== "false";
}

/** Git sets core.symlinks when it creates the repository. Windows is always "no": its link privilege may be lost. */
export async function hasSymlinks(repository: Repository): Promise<boolean> {
  return process.platform !== "win32" && (await isOn(repository, "core.symlinks"));
}

/** Whether git reads a file's executable bit from the disk (core.filemode). */
export function tracksExecutableBit(repository: Repository): Promise<boolean> {
  return isOn(repository, "core.filemode");
}

/** The GIT_CONFIG_KEY_n variables that set core.hooksPath to "", which turns hooks off in this shell. */
export function findEmptyHooksPathVariables(): string[] {
  const { env } = process;
  return Array.from({ length: Number(env.GIT_CONFIG_COUNT) || 0 }, (_, at) => at)
    .filter((at) => env[`GIT_CONFIG_KEY_${at}`]?.toLowerCase() === "core.hookspath" && !env[`GIT_CONFIG_VALUE_${at}`])
    .map((at) => `GIT_CONFIG_KEY_${at}`);
}

/** The folder that git runs hooks from, ignoring any variable that empties core.hooksPath in this shell. */
export async function findHooksFolder(repository: Repository): Promise<string> {
  const env = Object.fromEntries(findEmptyHooksPathVariables().map((name) => [name, "ledgerline.unused"]));
  // With --path-format=absolute, git dies on a relative core.hooksPath that leads through a linked worktree's ".git" file.
  return resolve(repository.root, (await repository.git(["rev-parse", "--git-path", "hooks"], { env })).trim());
}

/**
 * The core.hooksPath that applied before we set ours: the value saved under `savedKey`, or the global or system one.
 */
export async function findSharedHooksFolder(repository: Repository, savedKey: string): Promise<string | undefined> {
  const values = (key: string): Promise<string[]> =>
    repository.lines(["config", "--show-scope", "--type=path", "--get-all", key]);
  const [saved, all] = await Promise.all([values(savedKey), values("core.hooksPath")]);
  const found = saved.at(-1) ?? all.findLast((line) => /^(?:global|system)\t/.test(line));
  return found && resolve(repository.root, found.replace(/^\w+\t/, ""));
}

/** The merge driver that the attributes give a path, or "unspecified". */
export async function readMergeAttribute(repository: Repository, path: string): Promise<string | undefined> {
  return (await repository.git(["check-attr", "-z", "merge", "--", path])).split("\0")[2];
}

/** The given paths that git ignores. `check-ignore` rejects literal pathspecs, and stops at a path behind a symlink. */
export async function listIgnoredAmong(repository: Repository, paths: readonly string[]): Promise<string[]> {
  const { stdout } = await repository.tryGit(["check-ignore", "--", ...paths], WITH_WILDCARDS);
  return stdout.toString().split("\n").filter(Boolean);
}
