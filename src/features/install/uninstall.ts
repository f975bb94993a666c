import { join } from "node:path";
import { RELEASES_PATH } from "../../core/model/config/paths.ts";
import { findHooksFolder } from "../../lib/git/git-config.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { listFiles, readStat, resolveInProject } from "../../lib/system/read.ts";
import { remove } from "../../lib/system/write.ts";
import { findHookSite } from "./hook-managers/plan-hooks.ts";
import { HOOK_MANAGERS } from "./hook-managers/registry.ts";
import { planServerHookRemoval } from "./hook-managers/server-hook.ts";
import { listStagedVersions } from "./package/release.ts";
import { planAndApply } from "./plan/apply-items.ts";
import { planClone } from "./plan/clone.ts";
import { loadInstallation } from "./plan/installation.ts";
import { planInstallation } from "./plan/plan.ts";
import { type InstallPlan, itemOf, type PlanItem, planFile } from "./plan/steps.ts";

async function planRemoval(repository: Repository): Promise<PlanItem[]> {
  if (!repository.hasWorkingTree)
    return [...planServerHookRemoval(await findHooksFolder(repository)), ...(await planClone(repository, undefined))];
  const { items } = await planInstallation(await loadInstallation(repository, { release: undefined }), new Map());
  const releases = listStagedVersions(repository.root).flatMap((version) => {
    const folder = resolveInProject(repository.root, `${RELEASES_PATH}/${version}`);
    const steps = listFiles(folder).flatMap((path) => planFile(join(folder, path), undefined));
    return itemOf(`${RELEASES_PATH}/${version}`, steps);
  });
  return [...items, ...releases];
}

/** Takes Ledgerline out of a checkout or a server. No items means that it was not installed. */
export async function uninstall(repository: Repository): Promise<InstallPlan> {
  const plan = await planAndApply(repository, async () => ({ items: await planRemoval(repository), advice: [] }));
  // Keep a state folder that holds backups of the owner's files, such as those that --take replaced.
  for (const folder of [repository.stateDir, repository.sharedDir])
    if (!readStat(join(folder, "replaced"))) remove(folder);
  remove(join(repository.gitDir, "ledgerline-unjudged"));
  if (plan.items.length === 0 || !repository.hasWorkingTree) return plan;
  const site = await findHookSite(repository);
  for (const manager of HOOK_MANAGERS) plan.advice.push(...((await manager.afterUninstall?.(repository, site)) ?? []));
  return plan;
}
