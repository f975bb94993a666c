import { join } from "node:path";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { AGENTS_DIR } from "../../core/model/rules/locations.ts";
import { readApplied } from "../../core/store/release/applied.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { EXIT, Failure, usageError } from "../../lib/base/errors.ts";
import { slugOf } from "../../lib/base/text.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listUncommittedPaths } from "../../lib/git/listing.ts";
import { withDiskAdvice } from "../../lib/git/process.ts";
import { Repository } from "../../lib/git/repository.ts";
import { listNamesInUse, removalCommand, tryAddWorktree, type Worktree } from "../../lib/git/worktree/linked.ts";
import { withLock } from "../../lib/system/lock.ts";
import { readStat } from "../../lib/system/read.ts";
import type { DoctorResult } from "../install/doctor/doctor-check.ts";
import { checkHooks } from "../install/doctor/hook-checks.ts";
import { installHooks } from "../install/install-hooks.ts";
import {
  dispatchFolder,
  dropUnusedBranch,
  forgetUnfinished,
  noteUnfinished,
  type PlannedWorktree,
  takeUpUnfinished,
} from "./unfinished-worktree.ts";

/** Beside the checkout, where no test runner, client or "git clean" meets the worktrees. */
export function worktreesFolder({ root }: Repository): string {
  return `${root}.worktrees`;
}

/** The role's next unused folder and branch. */
export async function planWorktree(repository: Repository, role: string): Promise<PlannedWorktree> {
  const uncommitted = (path: string): Failure =>
    usageError(`A worktree holds only what is committed, and ${path} is not. Commit it, and dispatch again.`);
  const head = await findCommit(repository, "HEAD");
  if (!head) throw uncommitted(CONFIG_PATH);
  for (const path of [CONFIG_PATH, `${AGENTS_DIR}/roles/${role}.md`])
    if (!(await repository.trees.file(head.tree, path))) throw uncommitted(path);
  // A remote's branch counts too, or the agent's push would meet someone else's work.
  const inUse = await listNamesInUse(repository);
  for (let number = 1; ; number++) {
    const branch = `${slugOf(role) || "role"}-${number}`;
    const folder = join(worktreesFolder(repository), branch);
    if (!inUse.has(branch) && !readStat(folder)) return { folder, branch, role, commit: head.id };
  }
}

/** Tries the hooks as `doctor` does, and installs them if git does not reach them from this checkout. */
async function ensureHooks(folder: string): Promise<DoctorResult> {
  const repository = await Repository.open(folder);
  const rerun = (args: string): { command: string } => ({ command: `${toolFor(repository)} ${args}` });
  const check = (): Promise<DoctorResult> => checkHooks({ repository, applied: readApplied(folder), rerun });
  const first = await check();
  if (first.ok || first.unverified) return first;
  await installHooks(repository);
  return check();
}

/** Adds the role's next worktree. `hookFailure` is what a post-checkout hook that failed has printed. */
async function addWorktree(
  repository: Repository,
  role: string,
): Promise<{ worktree: Worktree; hookFailure?: string }> {
  const worktree = await planWorktree(repository, role);
  noteUnfinished(repository, worktree);
  const { status, stderr } = await tryAddWorktree(repository, worktree);
  if (status === 0) return { worktree };
  // The team's post-checkout hook may fail for want of installed dependencies, which is no reason to stop.
  if (readStat(join(worktree.folder, CONFIG_PATH))) return { worktree, hookFailure: stderr.trim() };
  // If the disk is too full even for this, the note has the next dispatch do it.
  await dropUnusedBranch(repository, worktree);
  throw usageError(`Git could not make the worktree ${worktree.folder}: ${withDiskAdvice(stderr.trim())}`);
}

/** Makes a worktree in which the gate is live. `notes` say where it is, and what it lacks. */
export function makeWorktree(repository: Repository, role: string): Promise<{ worktree: Worktree; notes: string[] }> {
  // Two dispatches at once must not pick one name, and git fails on a worktree that is half made.
  return withLock(dispatchFolder(repository), async () => {
    const left = await takeUpUnfinished(repository, role);
    const { worktree, hookFailure } = left.worktree ? { worktree: left.worktree } : await addWorktree(repository, role);
    const { folder, branch } = worktree;
    const hooks = await ensureHooks(folder);
    forgetUnfinished(repository);
    if (!hooks.ok && !hooks.unverified)
      throw new Failure(
        EXIT.cannotVerify,
        `${role} was not started, since the gate is not live in ${folder}: ${hooks.message} Run "doctor" there for the fix, and then remove it.`,
        removalCommand(worktree),
      );
    const isDirty = (await listUncommittedPaths(repository)).length > 0;
    const notes = [
      left.warning,
      `${role} works in ${folder}, on the new branch ${branch}.`,
      isDirty && "Your uncommitted changes stay here, and are not in it.",
      hookFailure !== undefined && `A post-checkout hook failed there: ${hookFailure}`,
      (hooks.unverified || hooks.caveat) && `The gate was not seen to be live there: ${hooks.caveat ?? hooks.message}`,
    ];
    return { worktree, notes: notes.filter((note) => typeof note === "string") };
  });
}
