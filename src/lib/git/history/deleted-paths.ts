import { WITH_WILDCARDS } from "../listing.ts";
import type { Repository } from "../repository.ts";
import { type StepLinks, stepsInput } from "./walk.ts";

/** The paths matching `pathspec` that any of the steps deleted. The folder `outside` is skipped, to save reading it. */
export async function listDeletedPaths(
  repository: Repository,
  steps: readonly StepLinks[],
  pathspec: string,
  outside: string,
): Promise<string[]> {
  const input = stepsInput(steps);
  const diff = ["diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-commit-id", "--name-only", "--diff-filter=D"];
  const pathspecs = [`:(top)${pathspec}`, `:(top,exclude,literal)${outside}`];
  return (await repository.git([...diff, "--", ...pathspecs], { ...WITH_WILDCARDS, input }))
    .split("\0")
    .filter(Boolean);
}
