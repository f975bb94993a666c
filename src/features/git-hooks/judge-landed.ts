import { type Finding, isError } from "../../core/checks/finding.ts";
import { rangeScope } from "../../core/gates/range.ts";
import { judge } from "../../core/judge/judge.ts";
import { isProtected } from "../../core/model/config/loosenings.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { findCommit, listCommits } from "../../lib/git/history/commits.ts";
/** What git has just put on a protected branch without asking a gate. */
export interface LandedReport {
  branch: string;
  /** The errors that a push will meet, as warnings. */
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
 * A revert, a cherry-pick and an amend get past commit-msg, or fool it. On a protected branch no later commit would
 * mention their damage, so it is named now, before a push refuses it.
 */
export async function judgeLastCommit(reader: RepoReader): Promise<LandedReport | undefined> {
  const [{ current }, head] = await Promise.all([reader.branches(), findCommit(reader.repository, "HEAD")]);
  const [from] = head?.parents ?? [];
  if (!head || from === undefined || current === undefined) return undefined;
  const { patterns } = await readProtection(reader, [head.tree]);
  return isProtected(patterns, current) ? judgeAsPush(reader, from, head.id, current) : undefined;
}

/** A fast-forward makes no merge commit, so no hook could ask what was learned. */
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
  // A pull brings only what has landed here. Any other fast-forward has passed no gate of this branch.
  if ((await listCommits(repository, [head.id], [before.id, ...remotes])).length === 0) return undefined;
  const others = protectedAmong(all, patterns).filter(({ ref }) => ref !== `refs/heads/${current}`);
  const commits = await listCommits(repository, [head.id], [before.id, ...others.map(({ commit }) => commit)]);
  const unasked = new Ancestry(commits).firstParentLine(head.id).filter(({ parents }) => parents.length < 2);
  return { ...(await judgeAsPush(reader, before.id, head.id, current)), unasked: unasked.length };
}
