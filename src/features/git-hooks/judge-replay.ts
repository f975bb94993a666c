import type { CommitReport } from "../../core/apply/own-commit.ts";
import { stagedScope } from "../../core/gates/staged.ts";
import { judge } from "../../core/judge/judge.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import type { Repository } from "../../lib/git/repository.ts";

/**
 * The `human-only` findings of a coding agent's revert or cherry-pick. Git runs no commit-msg for those, and no later
 * gate can tell who made the commit. Other findings are left to the push.
 */
export async function judgeAgentReplay(repository: Repository): Promise<CommitReport | undefined> {
  const reader = new RepoReader(repository);
  const verdict = await judge(reader, await stagedScope(reader, undefined, true));
  const findings = verdict?.findings.filter(({ code }) => code === "human-only") ?? [];
  if (!verdict || findings.length === 0) return undefined;
  return { findings, policy: verdict.context.policy, fixTarget: { kind: "staged" }, isMerge: false };
}
