import { join } from "node:path";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listUncommittedFiles } from "../../lib/git/listing.ts";
import { Repository } from "../../lib/git/repository.ts";
import { findWorktreeState, removalCommand, tryDeleteBranch, type Worktree } from "../../lib/git/worktree/linked.ts";
import { readStat, readText } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";

/*
 * A note names a worktree from before git makes it until its gate is live. Only the holder of the lock touches the
 * note, so one that is found there is from a dispatch that was cut short, and that started no agent.
 */

/** A worktree that is planned for a role, and the commit that it starts at. */
export interface PlannedWorktree extends Worktree {
  role: string;
  commit: string;
}

/** Holds the lock and the note, for all of a repository's checkouts. */
export function dispatchFolder({ sharedDir }: Repository): string {
  return join(sharedDir, "dispatching");
}

function noteFile(repository: Repository): string {
  return join(dispatchFolder(repository), "unfinished-worktree");
}

export function noteUnfinished(repository: Repository, { role, commit, branch, folder }: PlannedWorktree): void {
  writeFile(noteFile(repository), [role, commit, branch, folder].join("\0"));
}

function readUnfinished(repository: Repository): PlannedWorktree | undefined {
  const [role, commit, branch, folder] = readText(noteFile(repository))?.split("\0") ?? [];
  return role && commit && branch && folder ? { role, commit, branch, folder } : undefined;
}

export function forgetUnfinished(repository: Repository): void {
  remove(noteFile(repository));
}

/** Git removes a worktree that it could not finish, but keeps the branch. A branch that has moved since stays. */
export async function dropUnusedBranch(repository: Repository, { branch, commit }: PlannedWorktree): Promise<void> {
  if ((await findCommit(repository, `refs/heads/${branch}`))?.id === commit) await tryDeleteBranch(repository, branch);
}

async function hasEdits(folder: string): Promise<boolean> {
  // A killed install of the hooks may have left untracked files, which the next one takes back.
  return (await listUncommittedFiles(await Repository.open(folder), ["--untracked-files=no"])).length > 0;
}

/**
 * Deals with what a dispatch that was cut short has left. Its worktree is used if a new one would be the same.
 * Otherwise it stays, since a person may have worked there, and `warning` names it.
 */
export async function takeUpUnfinished(
  repository: Repository,
  role: string,
): Promise<{ worktree?: PlannedWorktree; warning?: string }> {
  const left = readUnfinished(repository);
  if (!left) return {};
  if (!readStat(left.folder)) {
    await dropUnusedBranch(repository, left);
    return {};
  }
  const [state, head] = await Promise.all([findWorktreeState(repository, left), findCommit(repository, "HEAD")]);
  const isSame = state && !state.isLocked && left.role === role && state.commit === head?.id;
  if (isSame && !(await hasEdits(left.folder))) return { worktree: left };
  // Git locks a worktree while it checks the files out, and removes a locked one only if it is forced twice.
  const removal = removalCommand(left, state?.isLocked ? ["--force", "--force"] : []);
  return {
    warning: `A dispatch that was cut short left ${left.folder}, where no agent was started. Unless you have work there, remove it:\n  ${removal}`,
  };
}
