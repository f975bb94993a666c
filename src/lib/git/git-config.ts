import { resolve } from "node:path";
import { coerce, satisfies } from "semver";
import { type SimpleGit, simpleGit } from "simple-git";
import { usageError } from "../base/errors.ts";
import { WITH_WILDCARDS } from "./listing.ts";
import { gitFailure, runGit, withDiskAdvice } from "./process.ts";
import type { Repository } from "./repository.ts";

const OLDEST_GIT = "2.39";

/** Gives the line that git printed. */
export async function requireRecentGit(folder: string): Promise<string> {
  const printed = (await runGit(folder, ["--version"])).stdout.toString().trim();
  if (satisfies(coerce(printed) ?? "", `>=${OLDEST_GIT}`)) return printed;
  throw usageError(`Ledgerline needs git ${OLDEST_GIT} or newer, and this is "${printed}". Upgrade git.`);
}

/** Runs one of simple-git's methods, with the user's whole environment: it may say where git's config is. */
async function askGit<T>({ root }: Repository, command: string, ask: (git: SimpleGit) => Promise<T>): Promise<T> {
  const git = simpleGit({
    baseDir: root,
    allowEnvironment: Object.keys(process.env),
    // By default, a call with no output waits 50 ms for some.
    completion: { onClose: true, onExit: false },
  });
  return ask(git).catch((error: Error) => Promise.reject(gitFailure([command], error.message)));
}

/** With "local", this repository's own value, whatever the user's global config says. */
export async function readSetting(repository: Repository, key: string, scope?: "local"): Promise<string | undefined> {
  return (await askGit(repository, "config", (git) => git.getConfig(key, scope))).value || undefined;
}

/** The keys that match a regular expression, from all of git's config. */
export async function listSettingNames(repository: Repository, pattern: string): Promise<string[]> {
  const args = ["config", "-z", "--name-only", "--get-regexp", pattern];
  const { status, stdout, stderr } = await repository.tryGit(args);
  // 1 means that none matches.
  if (status !== 0 && status !== 1) throw gitFailure(args, stderr);
  return stdout.toString().split("\0").filter(Boolean);
}

export async function setLocalSetting(repository: Repository, key: string, value: string | undefined): Promise<void> {
  const args = value === undefined ? ["--unset-all", key] : ["--replace-all", key, value];
  const { status, stderr } = await repository.tryGit(["config", "--local", ...args]);
  // 5 means that there was nothing to unset.
  if (status !== 0 && status !== 5)
    throw usageError(`Can't set ${key} in git's config: ${withDiskAdvice(stderr.trim())}`);
}

async function isOn(repository: Repository, key: string): Promise<boolean> {
  return (await repository.lines(["config", "--type=bool", "--get", key]))[0] !== "false";
}

/** Git finds this out when it makes the repository. On Windows, links need a privilege that may go away. */
export async function hasSymlinks(repository: Repository): Promise<boolean> {
  return process.platform !== "win32" && (await isOn(repository, "core.symlinks"));
}

/** Whether git takes a file's run bit from the disk. */
export function hasRunBits(repository: Repository): Promise<boolean> {
  return isOn(repository, "core.filemode");
}

/** The GIT_CONFIG_KEY_n by which this shell empties core.hooksPath, so that git runs no hooks in it. */
export function findHooksPathEmptiers(): string[] {
  const { env } = process;
  return Array.from({ length: Number(env.GIT_CONFIG_COUNT) || 0 }, (_, at) => at)
    .filter((at) => env[`GIT_CONFIG_KEY_${at}`]?.toLowerCase() === "core.hookspath" && !env[`GIT_CONFIG_VALUE_${at}`])
    .map((at) => `GIT_CONFIG_KEY_${at}`);
}

/** The folder that git runs hooks from, in any shell but one that empties core.hooksPath. Asking runs no hook. */
export async function findHooksFolder(repository: Repository): Promise<string> {
  const env = Object.fromEntries(findHooksPathEmptiers().map((name) => [name, "ledgerline.unused"]));
  // With --path-format=absolute, git dies on a relative core.hooksPath that leads through a linked worktree's ".git" file.
  return resolve(repository.root, (await repository.git(["rev-parse", "--git-path", "hooks"], { env })).trim());
}

/** The hooks folder that applied before we set this repository's own: the one saved under `savedKey`, or the user's. */
export async function findSharedHooksFolder(repository: Repository, savedKey: string): Promise<string | undefined> {
  const values = (key: string): Promise<string[]> =>
    repository.lines(["config", "--show-scope", "--type=path", "--get-all", key]);
  const [saved, all] = await Promise.all([values(savedKey), values("core.hooksPath")]);
  return (saved.at(-1) ?? all.findLast((line) => /^(?:global|system)\t/.test(line)))?.replace(/^\w+\t/, "");
}

/** The merge driver that the attributes give a path, or "unspecified". */
export async function readMergeAttribute(repository: Repository, path: string): Promise<string | undefined> {
  return (await repository.git(["check-attr", "-z", "merge", "--", path])).split("\0")[2];
}

/** Those of the paths that git ignores. This command takes no literal paths, and stops at one that lies behind a link. */
export async function listIgnored(repository: Repository, paths: readonly string[]): Promise<string[]> {
  const { stdout } = await repository.tryGit(["check-ignore", "--", ...paths], WITH_WILDCARDS);
  return stdout.toString().split("\n").filter(Boolean);
}
