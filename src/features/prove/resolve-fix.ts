import { short } from "../../core/checks/wording/wording.ts";
import { resolveRange } from "../../core/gates/range.ts";
import { readCommitRange } from "../../core/judge/commit-range.ts";
import type { Scope } from "../../core/judge/scope.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { shallowClone, usageError } from "../../lib/base/errors.ts";
import { listMessages } from "../../lib/git/history/commit-changes.ts";
import { findCommit, isAncestor, mergeBase, readCommit, resolveRevision } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { FileDifference } from "../../lib/git/trees.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { titleOfSubject } from "../suggest/signals.ts";

/** A bug's fix: the commit that still had the bug, and the one that no longer has it. */
export interface BugFix {
  before: string;
  after: string;
  /** As `--fix` takes it. */
  name: string;
  files: FileDifference[];
  /** The fix as a change, and a change on top of it that puts every file back. */
  doing: Scope;
  undoing: Scope;
}

async function resolveEnds(
  { repository }: RepoReader,
  typed: string,
): Promise<Pick<BugFix, "before" | "after" | "name">> {
  if (typed.includes("..")) {
    const { from, to } = await resolveRange(repository, typed);
    const before = await mergeBase(repository, [from, to]);
    if (before === undefined)
      throw repository.isShallow
        ? shallowClone(`lacks the start of ${typed}`)
        : usageError(`The ends of ${typed} share no history.`);
    if (before === to)
      throw usageError(`${typed} holds no commit. Give the commit before the fix, then the fix's last one.`);
    return { before, after: to, name: `${short(before)}..${short(to)}` };
  }
  const { id, parents } = await readCommit(repository, await resolveRevision(repository, typed));
  const [before, name] = [parents[0], short(id)];
  if (before === undefined && repository.isShallow) throw shallowClone(`lacks the commit before ${name}`);
  if (before === undefined)
    throw usageError(
      `${name} is a root commit, so there is no state before it that had the bug. Name the commit that fixed it.`,
    );
  return { before, after: id, name };
}

/** The gate of a proof. `typed` is a commit, A..B, or a merge, which stands for all that it brought in. */
export async function resolveFix(reader: RepoReader, typed: string): Promise<BugFix> {
  const { repository } = reader;
  const { before, after, name } = await resolveEnds(reader, typed);
  const [broken, fixed] = await Promise.all([reader.treeOf(before), reader.treeOf(after)]);
  const files = await repository.trees.differences(broken, fixed);
  if (files.length === 0) throw usageError(`${name} changes no file, so it has nothing to undo.`);
  const range = { ...(await readCommitRange(repository, [after], [before])), bases: [before] };
  const doing: Scope = {
    gate: "queue",
    target: before,
    result: { kind: "commit", id: after },
    range,
    landed: [before],
    lands: true,
  };
  const undoing: Scope = {
    gate: "staged",
    target: after,
    result: { kind: "pending", tree: broken, parents: [after], isSquash: false, isByAgent: false, message: undefined },
    range: { commits: [], bases: [after], hitsShallowBoundary: false },
    landed: [after],
    lands: false,
  };
  return { before, after, name, files, doing, undoing };
}

/** The title and the day of a fix, from its first commit that is no merge: later ones mostly answer a review. */
export async function describeFix(repository: Repository, fix: BugFix): Promise<{ title: string; date?: string }> {
  const commits = await listMessages(repository, [fix.after], [fix.before]);
  const first = commits.findLast(({ parents }) => parents.length === 1) ?? commits[0];
  return { title: titleOfSubject(first?.subject ?? "") || `Fixed in ${fix.name}`, date: first?.day };
}

/** The code that a new guard starts from. */
export interface Today {
  commit: string;
  tree: string;
  holdsFix: boolean;
}

/** HEAD, or the side of a merge that brings the fix. `merging` is a commit whose merge has not started yet. */
export async function findToday(repository: Repository, fix: BugFix, merging?: string): Promise<Today> {
  const state = mergeState(repository);
  const theirs = state.kind === "merge" ? state.heads : state.kind === "squash" ? state.squashed.slice(0, 1) : [];
  const head = (await findCommit(repository, "HEAD"))?.id ?? fix.after;
  const tips = [head, ...(merging ? [merging] : theirs)];
  const holding = await Promise.all(tips.map((tip) => isAncestor(repository, fix.after, tip)));
  const { id, tree } = await readCommit(repository, tips[holding.indexOf(true)] ?? head);
  return { commit: id, tree, holdsFix: holding.includes(true) };
}
