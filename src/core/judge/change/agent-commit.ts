import { mergeState } from "../../../lib/git/worktree/merge-state.ts";
import type { ChangeContext } from "../change-context.ts";
import { type ChangedFile, changedFiles } from "./files.ts";

/** The parents of the commit being made, followed by the commits that it squashes. */
export function listSides({ reader, scope: { result } }: ChangeContext): string[] {
  if (result.kind !== "pending") return [];
  const merge = result.isSquash ? mergeState(reader.repository) : undefined;
  return [...result.parents, ...(merge?.kind === "squash" ? merge.squashed : [])];
}

/** The files in which the result differs from each of these commits. */
export async function listChangedSince(
  { reader, trees }: ChangeContext,
  commits: readonly string[],
): Promise<ChangedFile[]> {
  const [target, ...others] = await Promise.all(commits.map((commit) => reader.treeOf(commit)));
  return changedFiles(reader.repository.trees, { result: trees.result, target, bases: [target, ...others] });
}
