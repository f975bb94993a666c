import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { WITH_WILDCARDS } from "../listing.ts";
import { runGit } from "../process.ts";
import type { Repository } from "../repository.ts";

/** One `git add` command, with the folder that it runs in. */
export interface TrialAdd {
  folder: string;
  flags: string[];
  paths: string[];
}

/** The tree that these `git add` commands would stage, using a copy of the index. Undefined if git would fail. */
export async function treeAfterAdding(
  repository: Repository,
  adds: readonly TrialAdd[],
  startsFromHead: boolean,
): Promise<string | undefined> {
  const [index, copy] = [join(repository.gitDir, "index"), join(repository.gitDir, `ledgerline-trial-${process.pid}`)];
  const options = { env: { ...WITH_WILDCARDS.env, GIT_INDEX_FILE: copy } };
  try {
    if (existsSync(index)) copyFileSync(index, copy);
    if (startsFromHead) await repository.tryGit(["read-tree", "--reset", "HEAD"], options);
    for (const { folder, flags, paths } of adds)
      if ((await runGit(folder, ["add", ...flags, "--", ...paths], options)).status !== 0) return undefined;
    const { status, stdout } = await repository.tryGit(["write-tree"], options);
    return status === 0 ? stdout.toString().trim() : undefined;
  } finally {
    rmSync(copy, { force: true });
  }
}

/** The tree that merging a commit into HEAD would give. Undefined where they conflict. */
export async function treeAfterMerging(repository: Repository, commit: string): Promise<string | undefined> {
  const { status, stdout } = await repository.tryGit(["merge-tree", "--write-tree", "HEAD", commit]);
  return status === 0 ? stdout.toString().split("\n")[0] : undefined;
}

/** The remote that `git push` without arguments would use for this branch. */
export async function findPushRemote(repository: Repository, branch: string | undefined): Promise<string> {
  const [remote] = await repository.lines(["for-each-ref", "--format=%(push:remotename)", `refs/heads/${branch}`]);
  return remote ?? "origin";
}
