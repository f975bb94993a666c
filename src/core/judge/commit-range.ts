import { unique } from "../../lib/base/text.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { oldHistoryOf } from "../store/old-history.ts";
import type { CommitRange, Scope } from "./scope.ts";

export async function readCommitRange(
  repository: Repository,
  tips: readonly string[],
  landed: readonly string[],
): Promise<CommitRange> {
  const { commits, findBases } = await oldHistoryOf(repository).listRange(tips, landed);
  const hitsShallowBoundary = repository.isShallow && commits.some(({ parents }) => parents.length === 0);
  return { commits, bases: await findBases(), hitsShallowBoundary };
}

/** The commits that `tips` add to the branch they land on, and which of those other protected branches have. */
export async function readLandingRange(
  repository: Repository,
  tips: readonly string[],
  own: readonly string[],
  others: readonly string[],
): Promise<Pick<Scope, "range" | "landed" | "elsewhere">> {
  const landed = unique(own);
  const otherTips = unique(others).filter((tip) => !landed.includes(tip));
  const range = await readCommitRange(repository, tips, landed);
  const hasMerge = tips.length > 1 || range.commits.some(({ parents }) => parents.length > 1);
  if (otherTips.length === 0 || !hasMerge) return { range, landed };
  const unlanded = new Set(
    (await oldHistoryOf(repository).listRange(tips, [...landed, ...otherTips])).commits.map(({ id }) => id),
  );
  const commits = new Set(range.commits.map(({ id }) => id).filter((id) => !unlanded.has(id)));
  return { range, landed, elsewhere: { tips: otherTips, commits } };
}
