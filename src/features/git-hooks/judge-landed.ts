import { type Finding, isError } from "../../core/checks/finding.ts";
import { rangeScope } from "../../core/gates/range.ts";
import { judge } from "../../core/judge/judge.ts";
import { isProtected } from "../../core/model/config/loosenings.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { findCommit, listCommits } from "../../lib/git/history/commits.ts";
/** A report on commits that reached a protected branch without passing a gate. */
export interface LandedReport {
  branch: string;
  /** The errors that a push would get, downgraded to warnings. */
  findings: Finding[];
  policy?: Policy;
  /** How many commits a fast-forward landed with no merge commit to say what was learned. */
  unasked: number;
}

async function judgeAsPush(reader: RepoReader, from: string, to: string, branch: string): Promise<LandedReport> {
  const range = { from, to, fromName: branch };
  const verdict = reader.repository.isShallow ? undefined : await judge(reader, await rangeScope(reader, range));
  const findings = (verdict?.findings ?? [])
    .filter(isError)
    .map((finding): Finding => ({ ...finding, severity: "warning" }));
  return { branch, findings, policy: verdict?.change.policy, unasked: 0 };
}

/**
 * Judges HEAD on a protected branch after the fact, since a revert or a cherry-pick skips commit-msg, and an amend
 * misleads it. Otherwise the user would learn of a problem only when the push is refused.
 */
export async function judgeLastCommit(reader: RepoReader): Promise<LandedReport | undefined> {
  const [{ current }, head] = await Promise.all([reader.branches(), findCommit(reader.repository, "HEAD")]);
  const [from] = head?.parents ?? [];
  if (!head || from === undefined || current === undefined) return undefined;
  const { patterns } = await readProtection(reader, [head.tree]);
  return isProtected(patterns, current) ? judgeAsPush(reader, from, head.id, current) : undefined;
}

/** Judges a fast-forward after the fact: it makes no commit, so no hook could ask what was learned. */
export async function judgeFastForward(reader: RepoReader): Promise<LandedReport | undefined> {
  const { repository } = reader;
  const [{ all, current }, head, before] = await Promise.all([
    reader.branches(),
    findCommit(repository, "HEAD"),
    findCommit(repository, "ORIG_HEAD"),
  ]);
  if (!head || !before || current === undefined) return undefined;
  const { patterns } = await readProtection(reader, [head.tree]);
  if (!isProtected(patterns, current)) return undefined;
  const remotes = all
    .filter(({ name, remote }) => name === current && remote !== undefined)
    .map(({ commit }) => commit);
  // Skip a pull, whose commits have already landed on this branch's remote.
  if ((await listCommits(repository, [head.id], [before.id, ...remotes])).length === 0) return undefined;
  const others = protectedAmong(all, patterns).filter(({ ref }) => ref !== `refs/heads/${current}`);
  const commits = await listCommits(repository, [head.id], [before.id, ...others.map(({ commit }) => commit)]);
  const unasked = new Ancestry(commits).firstParentLine(head.id).filter(({ parents }) => parents.length < 2);
  return { ...(await judgeAsPush(reader, before.id, head.id, current)), unasked: unasked.length };
}
