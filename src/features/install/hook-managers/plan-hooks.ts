import { basename, join } from "node:path";
import { HOOK_NAMES } from "../../../core/store/release/own-release.ts";
import { unique } from "../../../lib/base/text.ts";
import { findHooksFolder, hasSymlinks } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { pathWithin, readStat, realPath } from "../../../lib/system/read.ts";
import type { Obstacle } from "../doctor/obstacles.ts";
import { type InstallPlan, type InstallStep, itemOf } from "../plan/steps.ts";
import type { HookManager, HookSite } from "./descriptor.ts";
import { isForwardersFolder, planForwarders, planForwardersRemoval } from "./forwarders.ts";
import { planHelperFiles, planHelperFilesRemoval } from "./helper-files.ts";
import { explainHooklessShell } from "./hookless-shell.ts";
import { isInInstalledPackage } from "./installed-package.ts";
import { planWorktreeIncludesRemoval } from "./linked-worktrees.ts";
import { HOOK_MANAGERS } from "./registry.ts";
import { blockFor, planScriptBlock } from "./script-block.ts";
import {
  hasRunBit,
  isShellScript,
  isShim,
  keepsHook,
  keptFolder,
  planShim,
  planShimRemoval,
  readHook,
} from "./shims.ts";

export async function findHookSite(repository: Repository): Promise<HookSite> {
  const { root, commonDir } = repository;
  const folder = realPath(await findHooksFolder(repository));
  const isOwn = pathWithin(realPath(commonDir), folder) !== undefined;
  const within = pathWithin(root, folder);
  const isForeign = within === undefined || isInInstalledPackage(within);
  const kind = isForwardersFolder(folder) || (!isOwn && isForeign) ? "shared" : isOwn ? "own" : "tracked";
  const managed = HOOK_MANAGERS.flatMap((manager) => manager.findFolders?.(root, folder) ?? []);
  const isManaged = managed.some(({ scripts, generated }) => within === scripts || within === generated);
  const handWritten = kind === "tracked" && !isManaged ? within : undefined;
  const scripts = [...managed.map((folders) => folders.scripts), handWritten].filter((path) => path !== undefined);
  const findOwner = (place: string): HookManager | undefined => {
    const text = readHook(place) ?? "";
    return HOOK_MANAGERS.find(({ scriptMark }) => scriptMark?.test(text));
  };
  return { root, folder, kind, handWritten, scripts, findOwner };
}

export async function findHookManager(repository: Repository): Promise<string | undefined> {
  const site = await findHookSite(repository);
  const manager = HOOK_MANAGERS.find(({ isUsed }) => isUsed?.(site));
  return manager?.name ?? (site.kind === "own" ? undefined : "core.hooksPath");
}

export function findManagerObstacles(root: string): Obstacle[] {
  return HOOK_MANAGERS.flatMap((manager) => manager.findObstacles?.(root) ?? []);
}

/** A hook's name, and the names that managers may rename it to. */
export function namesOfHook(name: string): string[] {
  return [name, ...HOOK_MANAGERS.flatMap(({ renameSuffix }) => (renameSuffix ? name + renameSuffix : []))];
}

export function planShimsRemoval(folder: string): InstallStep[] {
  return [
    ...[...HOOK_NAMES, "pre-receive"].flatMap((name) => planShimRemoval(folder, name, namesOfHook(name))),
    ...planHelperFilesRemoval(folder),
  ];
}

/** Whether our block can go into a hand-written hook. Any other hook is kept aside, and gets a shim. */
function takesBlock(place: string, wanted: boolean): boolean {
  // A script that its owner made non-executable must stay off.
  const isOff = readStat(place) !== undefined && !hasRunBit(place);
  return (
    isShellScript(readHook(place) ?? "") && !isShim(place) && !readStat(place)?.isSymbolicLink() && !(wanted && isOff)
  );
}

/** The steps in the folder that git runs hooks from. The hooks named in `joined` get a block, and need no shim. */
async function planHooksFolder(
  repository: Repository,
  site: HookSite,
  joined: readonly string[],
): Promise<InstallStep[]> {
  if (site.kind === "shared") {
    const isEmptied = HOOK_MANAGERS.some((manager) => manager.emptiesHooksPath && manager.isUsed?.(site));
    return planForwarders(repository, site.folder, isEmptied);
  }
  const leftovers = await planWorktreeIncludesRemoval(repository);
  if (site.kind === "tracked" && site.handWritten === undefined) return leftovers;
  const steps = HOOK_NAMES.filter((name) => !joined.includes(name)).flatMap(
    (name) => HOOK_MANAGERS.map(({ planHook }) => planHook?.(site, name)).find(Boolean) ?? planShim(site.folder, name),
  );
  return [...leftovers, ...steps, ...planHelperFiles(site.folder, HOOK_NAMES, steps, await hasSymlinks(repository))];
}

async function planHooksFolderRemoval(repository: Repository, { folder, kind }: HookSite): Promise<InstallStep[]> {
  const folders = unique([realPath(join(repository.commonDir, "hooks")), ...(kind === "shared" ? [] : [folder])]);
  return [...folders.flatMap(planShimsRemoval), ...(await planForwardersRemoval(repository))];
}

function reasonFor({ kind, folder }: HookSite, steps: readonly InstallStep[]): string {
  if (kind === "shared") return "hooks that also run your shared ones";
  return keepsHook(folder, steps)
    ? `the hooks; yours move to ${basename(keptFolder(folder))}/, and still run`
    : "the hooks";
}

/** Installs our hooks into whatever runs this checkout's hooks, or removes them if not `wanted`. */
export async function planHooks(repository: Repository, wanted: boolean): Promise<InstallPlan> {
  const site = await findHookSite(repository);
  const { root, folder, handWritten } = site;
  const joined = HOOK_NAMES.filter((name) => handWritten !== undefined && takesBlock(join(folder, name), wanted));
  const wirings = HOOK_MANAGERS.flatMap((manager) => manager.planWiring?.(site, wanted) ?? []);
  const steps = [
    ...(await (wanted ? planHooksFolder(repository, site, joined) : planHooksFolderRemoval(repository, site))),
    ...wirings.flatMap((wiring) => wiring.steps ?? []),
  ];
  const hookless = wanted && explainHooklessShell();
  const shown = site.kind === "tracked" ? (pathWithin(root, folder) ?? "") : "(git's folder)";
  return {
    items: [
      ...joined.flatMap((name) => planScriptBlock(root, join(handWritten ?? "", name), blockFor(name), wanted)),
      ...wirings.flatMap((wiring) => wiring.items ?? []),
      ...itemOf(shown, steps, { why: wanted ? reasonFor(site, steps) : "the hooks, as they were" }),
    ],
    advice: [...wirings.flatMap((wiring) => wiring.advice ?? []), ...(hookless ? [hookless] : [])],
  };
}
