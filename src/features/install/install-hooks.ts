import { learnOldHistory } from "../../core/store/old-history.ts";
import { readApplied } from "../../core/store/release/applied.ts";
import { ownRelease } from "../../core/store/release/own-release.ts";
import { usageError } from "../../lib/base/errors.ts";
import { findHooksFolder, hasSymlinks } from "../../lib/git/git-config.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { pathWithin } from "../../lib/system/read.ts";
import { planHooks } from "./hook-managers/plan-hooks.ts";
import { planServerHook } from "./hook-managers/server-hook.ts";
import { loadRelease, readVerifiedRelease } from "./package/release.ts";
import { planAndApply } from "./plan/apply-items.ts";
import { planClone, planCopy, planNodePlace } from "./plan/clone.ts";
import type { InstallPlan } from "./plan/steps.ts";

async function planServer(repository: Repository): Promise<InstallPlan> {
  const folder = await findHooksFolder(repository);
  if (pathWithin(repository.commonDir, folder) === undefined) {
    throw usageError(
      `core.hooksPath sends this repository to ${folder}, which others may share, so nothing was written. Set core.hooksPath to "hooks" in its own config, and call the shared pre-receive from there.`,
    );
  }
  const items = [
    ...(await planCopy(repository, readVerifiedRelease(ownRelease()))),
    ...(await planNodePlace(repository, true)),
    ...planServerHook(folder, await hasSymlinks(repository)),
  ];
  return { items, advice: [] };
}

async function planCheckout(repository: Repository): Promise<InstallPlan> {
  const applied = readApplied(repository.root);
  if (!applied)
    throw usageError(
      'This checkout has no applied release. Switch to a branch that has one, or install with "./install.sh --apply DIR" or "ledgerline init".',
    );
  const { items, advice } = await planHooks(repository, true);
  return { items: [...(await planClone(repository, loadRelease(repository, applied.version))), ...items], advice };
}

/** Sets up a fresh clone, or a server's bare repository. */
export async function installHooks(repository: Repository): Promise<InstallPlan> {
  const plan = await planAndApply(repository, () =>
    repository.hasWorkingTree ? planCheckout(repository) : planServer(repository),
  );
  await learnOldHistory(repository);
  return plan;
}
