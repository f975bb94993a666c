import { shellWord } from "../../formats/shell-word.ts";
import type { Finished } from "../process.ts";
import type { Repository } from "../repository.ts";

/** A linked worktree, with the branch that was made for it. */
export interface Worktree {
  folder: string;
  branch: string;
}

/** Every segment of a branch's name, local or remote, and the folder name of every worktree that git has a record of. */
export async function listNamesInUse(repository: Repository): Promise<Set<string>> {
  const [refs, records] = await Promise.all([
    repository.lines(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]),
    repository.lines(["worktree", "list", "--porcelain"]),
  ]);
  const folders = records.filter((record) => record.startsWith("worktree "));
  return new Set([...refs.flatMap((ref) => ref.split("/")), ...folders.flatMap((one) => one.split("/").slice(-1))]);
}

export function worktreeAddArguments({ folder, branch }: Worktree): string[] {
  return ["worktree", "add", "--quiet", "-b", branch, folder, "HEAD"];
}

/** Git exits as the post-checkout hook does, so the worktree may be whole after a failure. */
export function tryAddWorktree(repository: Repository, worktree: Worktree): Promise<Finished> {
  return repository.tryGit(worktreeAddArguments(worktree));
}

/** Git's record of the worktree that has this branch checked out. */
export async function findWorktreeState(
  repository: Repository,
  { branch }: Worktree,
): Promise<{ commit?: string; isLocked: boolean } | undefined> {
  const records = (await repository.git(["worktree", "list", "--porcelain", "-z"])).split("\0\0");
  const fields = records.map((record) => record.split("\0")).find((one) => one.includes(`branch refs/heads/${branch}`));
  if (!fields) return undefined;
  return {
    commit: fields.find((field) => field.startsWith("HEAD "))?.slice("HEAD ".length),
    isLocked: fields.some((field) => field.startsWith("locked")),
  };
}

/** Git refuses if a worktree has the branch checked out. */
export function tryDeleteBranch(repository: Repository, branch: string): Promise<Finished> {
  return repository.tryGit(["branch", "--quiet", "-D", branch]);
}

/** Unless `flags` force it, git refuses to remove uncommitted files. It never removes unmerged commits. */
export function removalCommand({ folder, branch }: Worktree, flags: readonly string[] = []): string {
  return `git worktree remove ${[...flags, shellWord(folder)].join(" ")} && git branch -d ${shellWord(branch)}`;
}
