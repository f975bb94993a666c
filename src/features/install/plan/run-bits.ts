import { join } from "node:path";
import { LAUNCHER_PATH, RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { tracksExecutableBit } from "../../../lib/git/git-config.ts";
import { listWorkingPaths } from "../../../lib/git/listing.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { dropIntentToAdd, stageExecutableBits } from "../../../lib/git/worktree/index-modes.ts";
import { stagedFiles } from "../../../lib/git/worktree/staging.ts";
import { pathWithin, readStat, readText } from "../../../lib/system/read.ts";
import { findHookSite } from "../hook-managers/plan-hooks.ts";
import { hasRunBit, keptFolder } from "../hook-managers/shims.ts";
import type { InstallStep } from "./steps.ts";

/*
 * With core.filemode=false, as on Windows, git takes a file's mode from the index, and adds new files as not
 * executable. In a colleague's clone the launcher then won't start, and git skips a tracked hook.
 */

/** The hooks that git runs straight from the project. A manager gives its scripts to sh, so they need no run bit. */
async function findTrackedHooks(repository: Repository): Promise<string[]> {
  const { folder, scripts } = await findHookSite(repository);
  const within = pathWithin(repository.root, folder);
  return within !== undefined && scripts.includes(within) ? HOOK_NAMES.map((name) => `${within}/${name}`) : [];
}

async function findProjectFiles(repository: Repository, paths: readonly string[]): Promise<string[]> {
  const patterns = paths.map((path) => `:(literal)${path}`);
  const found = paths.length === 0 ? [] : await listWorkingPaths(repository, patterns);
  return found.filter((path) => readStat(join(repository.root, path))?.isFile());
}

/** The files of ours that must run, and that the next commit would hold without a run bit. */
export async function findMissingRunBits(repository: Repository): Promise<string[]> {
  const files = await findProjectFiles(repository, [LAUNCHER_PATH, ...(await findTrackedHooks(repository))]);
  const ours = files.filter((path) => readText(join(repository.root, path))?.includes("ledgerline"));
  if (await tracksExecutableBit(repository)) return ours.filter((path) => !hasRunBit(join(repository.root, path)));
  // Without symlinks, a tracked link is a plain file on disk, and its mode must stay.
  const index = await stagedFiles(repository, [LAUNCHER_PATH, ...ours]);
  return ours.filter((path) => !index.some((file) => file.path === path && file.mode !== "100644"));
}

/** Sets the executable bits in git's index after an install, where git doesn't take them from the disk. */
export async function recordRunBits(repository: Repository, steps: readonly InstallStep[]): Promise<void> {
  const { root, commonDir } = repository;
  const written = steps.flatMap((step) =>
    step.kind === "file" && pathWithin(commonDir, step.place) === undefined ? (pathWithin(root, step.place) ?? []) : [],
  );
  if (written.length === 0 || (await tracksExecutableBit(repository))) return;
  const hooks = await findTrackedHooks(repository);
  const keptHooks = hooks.map((path) => path.replace(/^.*(?=\/)/, keptFolder));
  const others = await findProjectFiles(repository, [RELEASES_PATH, ...keptHooks]);
  const tracked = (await stagedFiles(repository, [RELEASES_PATH, ...keptHooks])).map(({ path }) => path);
  const programs = others.filter((path) => keptHooks.includes(path) || path.endsWith("/bin/ledgerline"));
  const added = programs.filter((path) => !tracked.includes(path));
  await stageExecutableBits(repository, [...(await findMissingRunBits(repository)), ...added]);
  // An uninstall before the first commit must leave no "intent to add" behind.
  await dropIntentToAdd(
    repository,
    written.filter((path) => !readStat(join(root, path))),
  );
}
