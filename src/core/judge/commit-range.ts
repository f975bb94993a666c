import { unique } from "../../lib/base/text.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { oldHistoryOf } from "../store/old-history.ts";
import type { RepoReader } from "../store/repo-reader.ts";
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

/**
 * The commits of a topic branch that have not landed. A branch from before the adoption, such as an old release's, may
 * hold years of those, so it answers only for what the `pushed` tips lack, until it lands.
 */
export async function readTopicRange(
  reader: RepoReader,
  tip: string,
  landed: readonly string[],
  pushed: readonly string[],
): Promise<Pick<Scope, "range" | "readWholeRange">> {
  const readWholeRange = (): Promise<CommitRange> => readCommitRange(reader.repository, [tip], landed);
  if (pushed.length > 0 && !reader.repository.isShallow && !(await reader.isGoverned(tip))) {
    const range = await readCommitRange(reader.repository, [tip], unique([...landed, ...pushed]));
    // What a merge owes depends on all that it brings.
    if (range.commits.every(({ parents }) => parents.length < 2)) return { range, readWholeRange };
  }
  return { range: await readWholeRange() };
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
