import { createHash } from "node:crypto";
import { basename, join, sep } from "node:path";
import { FIND_LAUNCHER } from "../../../core/store/release/own-release.ts";
import { listSettingNames, readSetting } from "../../../lib/git/git-config.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { listFiles, pathWithin } from "../../../lib/system/read.ts";
import { type InstallStep, planFile, planSetting } from "../plan/steps.ts";

/*
 * Git resolves a relative core.hooksPath from each worktree's top, and in a linked worktree ".git" is a file. So linked
 * worktrees get the absolute path from a conditional include. Each place where the repository is mounted has its own.
 */

const INCLUDES = "ledgerline/worktrees";

/** For post-checkout, which "git worktree add" takes from the checkout that it was called in. */
export const SET_UP_NEW_WORKTREE = `# A worktree that is made after the repository has moved, or in a container, has no hooks yet.
if [ -f .git ] && [ -f .ledgerline/applied.json ] && [ ! -d "$(git rev-parse --git-path hooks)" ]; then
  ${FIND_LAUNCHER}
  sh "$launcher" hooks install >&2
fi
`;

export function isLinkedWorktree({ gitDir, commonDir }: Repository): boolean {
  return gitDir !== commonDir;
}

/** Sets core.hooksPath through `includeIf.gitdir:PATTERN`. An undefined `hooksPath` removes the include. */
async function planInclude(
  repository: Repository,
  name: string,
  pattern: string,
  hooksPath: string | undefined,
): Promise<InstallStep[]> {
  const file = `${INCLUDES}/${name}`;
  const text = hooksPath && `[core]\n\thooksPath = ${JSON.stringify(hooksPath.replaceAll(sep, "/"))}\n`;
  return [
    ...planFile(join(repository.commonDir, file), text),
    ...(await planSetting(repository, `includeIf.gitdir:${pattern}.path`, hooksPath && file)),
  ];
}

function literalPattern(path: string): string {
  return path.replaceAll(sep, "/").replace(/[*?[\\]/g, "\\$&");
}

export function planWorktreeInclude(repository: Repository, hooksFolder: string): Promise<InstallStep[]> {
  const name = createHash("sha256").update(repository.commonDir).digest("hex").slice(0, 12);
  return planInclude(repository, name, `${literalPattern(repository.commonDir)}/worktrees/`, hooksFolder);
}

/** Sets the main worktree's core.hooksPath through an include, so that "git config --local" doesn't show it. */
export function planMainInclude(repository: Repository, hooksPath: string | undefined): Promise<InstallStep[]> {
  return planInclude(repository, "main", `**/${literalPattern(basename(repository.commonDir))}`, hooksPath);
}

export async function planWorktreeIncludesRemoval(repository: Repository): Promise<InstallStep[]> {
  const folder = join(repository.commonDir, INCLUDES);
  const files = listFiles(folder);
  if (files.length === 0) return [];
  const steps: InstallStep[] = [];
  for (const key of await listSettingNames(repository, "^includeif\\.gitdir:"))
    if ((await readSetting(repository, key, "local"))?.startsWith(`${INCLUDES}/`))
      steps.push(...(await planSetting(repository, key, undefined)));
  return [...steps, ...files.flatMap((name) => planFile(join(folder, name), undefined))];
}

/** Whether a step only adds the include for linked worktrees, which the main one doesn't read. */
export function addsWorktreeInclude({ commonDir }: Repository, step: InstallStep): boolean {
  const path = step.kind === "setting" ? step.after : step.after && pathWithin(commonDir, step.place);
  return Boolean(path?.startsWith(`${INCLUDES}/`)) && path !== `${INCLUDES}/main`;
}
