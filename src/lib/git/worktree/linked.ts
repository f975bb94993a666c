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
