import { unique } from "../../lib/base/text.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { type MergeState, mergeState } from "../../lib/git/worktree/merge-state.ts";
import { stagedTree } from "../../lib/git/worktree/staging.ts";
import { readLandingRange, readTopicRange } from "../judge/commit-range.ts";
import type { Scope, Unwritten } from "../judge/scope.ts";
import { isProtected } from "../model/config/loosenings.ts";
import { nearestProtected, protectedAmong, readProtection } from "../store/protected-branches.ts";
import type { RepoReader } from "../store/repo-reader.ts";

export type StagedScope = Extract<Scope, { gate: "staged" }> & { merge: MergeState };

/** The part of the next commit's scope that doesn't depend on its content: its parents, target and range. */
export async function checkoutScope(
  reader: RepoReader,
  tree?: Promise<TreeId>,
  merge: MergeState = mergeState(reader.repository),
): Promise<Omit<StagedScope, "result"> & { parents: string[] }> {
  const { repository } = reader;
  const [branches, head, staged] = await Promise.all([reader.branches(), findCommit(repository, "HEAD"), tree]);
  const parents = [...(head ? [head.id] : []), ...(merge.kind === "merge" ? merge.heads : [])];
  const { patterns, missingBranch } = await readProtection(reader, [head?.tree, staged]);
  const candidates = protectedAmong(branches.all, patterns);
  const lands = branches.current !== undefined && isProtected(patterns, branches.current);
  const own = candidates.filter(({ name }) => !lands || name === branches.current).map(({ commit }) => commit);
  // Without a protected branch, drafts can't be told from landed entries, so treat everything in HEAD as landed.
  const landed = unique(own.length > 0 ? own : parents.slice(0, 1));
  const pushed = branches.all.flatMap(({ remote, commit }) => (remote === undefined ? [] : commit));
  const { range, ...landing } =
    head && !lands && merge.kind === "plain"
      ? { landed, ...(await readTopicRange(reader, head.id, landed, pushed)) }
      : await readLandingRange(
          repository,
          parents,
          landed,
          candidates.map(({ commit }) => commit),
        );
  const nearest = lands ? undefined : await nearestProtected(reader, patterns, candidates, parents, range.bases);
  if (range.hitsShallowBoundary) {
    // Treat a shallow clone's boundary commits as landed, so that work which needs no history can go on.
    const edge = range.commits.filter((commit) => commit.parents.length === 0).map(({ id }) => id);
    range.bases.push(...edge);
    range.commits = range.commits.filter(({ id }) => !edge.includes(id));
  }
  return { gate: "staged", target: nearest ?? head?.id, range, ...landing, lands, missingBranch, merge, parents };
}

/** The scope for the commit hooks and for `check` without a range: the index, never the working tree. */
export async function stagedScope(
  reader: RepoReader,
  message: Unwritten | undefined,
  isByAgent = false,
  staging: Promise<TreeId> = stagedTree(reader.repository),
  merge?: MergeState,
): Promise<StagedScope> {
  const { parents, ...scope } = await checkoutScope(reader, staging, merge);
  return {
    ...scope,
    result: {
      kind: "pending",
      tree: await staging,
      parents,
      isSquash: scope.merge.kind === "squash",
      isByAgent,
      message,
    },
  };
}
