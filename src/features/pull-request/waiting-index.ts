import type { RepoReader } from "../../core/store/repo-reader.ts";
import { findCommit, isAncestor } from "../../lib/git/history/commits.ts";
import type { RequestDraft } from "../../tools/forges/comments/thread.ts";

/**
 * The pull request for the branch that the index job keeps where it may not push. That job deletes the branch once the
 * target is fresh. Undefined if nothing waits, or if `head` is that branch.
 */
export async function findWaitingIndex(
  { repository }: RepoReader,
  { branch, head }: { branch: string | undefined; head: string },
): Promise<RequestDraft | undefined> {
  if (branch === undefined) return undefined;
  const from = `ledgerline-index/${branch}`;
  const waiting = await findCommit(repository, `refs/remotes/origin/${from}`);
  const target = await findCommit(repository, `refs/remotes/origin/${branch}`);
  if (!waiting || !target) return undefined;
  for (const holder of [head, target.id]) if (await isAncestor(repository, waiting.id, holder)) return undefined;
  return { from, into: branch, title: "chore: refresh the index", body: "Ledger: none" };
}
