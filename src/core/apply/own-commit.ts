import { fieldsOf, subjectOf } from "../../lib/formats/commit-message.ts";
import { readCommit } from "../../lib/git/history/commits.ts";
import { commitMerge, commitOnly, type GitOutcome } from "../../lib/git/worktree/porcelain.ts";
import { treeWithStagedPaths } from "../../lib/git/worktree/staging.ts";
import { type Finding, isError } from "../checks/finding.ts";
import type { FixTarget } from "../checks/wording/wording.ts";
import { judgeLanding } from "../gates/audit-preview.ts";
import { stagedScope } from "../gates/staged.ts";
import type { Policy } from "../model/config/schema.ts";
import type { Project } from "../store/project.ts";
import { RepoReader } from "../store/repo-reader.ts";
import { saveRetry } from "./commit-retry.ts";
/** A commit that one of our commands is about to make. */
export interface OwnCommit {
  /** The final message, as git will store it. */
  message: string;
  /** Commit only these paths. If undefined, conclude the merge in progress with everything staged. */
  only?: readonly string[];
  stripsComments?: boolean;
}

/** A commit's findings, with what their fixes need. */
export interface CommitReport {
  findings: Finding[];
  policy: Policy;
  fixTarget: FixTarget;
  isMerge: boolean;
}

/** Judges a commit, and makes it if it passes. The hooks may not be installed, so this doesn't rely on them. */
export async function judgeAndCommit(
  { repository, agents }: Project,
  { message, only, stripsComments = false }: OwnCommit,
  env: NodeJS.ProcessEnv,
): Promise<{ report?: CommitReport; git?: GitOutcome }> {
  const reader = new RepoReader(repository);
  const unwritten = { subject: subjectOf(message), fields: fieldsOf(message) };
  const tree = only && treeWithStagedPaths(repository, (await readCommit(repository, "HEAD")).tree, only);
  const scope = await stagedScope(reader, unwritten, Boolean(agents.findSign()), tree);
  const verdict = await judgeLanding(reader, scope);
  let report: CommitReport | undefined;
  if (verdict && verdict.findings.length > 0) {
    const { context, findings } = verdict;
    const fixTarget = await saveRetry(context, scope, { text: message, bytes: Buffer.from(message) }, findings);
    report = { findings, policy: context.policy, fixTarget, isMerge: !only };
    if (findings.some(isError)) return { report };
  }
  const git = await (only ? commitOnly(repository, message, only, env) : commitMerge(repository, stripsComments, env));
  return { report, git };
}
