import { fieldsOf, subjectOf } from "../../lib/formats/commit-message.ts";
import { resolveRevision } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { findHookIndex, stagedTree } from "../../lib/git/worktree/staging.ts";
import type { Finding } from "../checks/finding.ts";
import type { FixContext, FixTarget } from "../checks/wording/wording.ts";
import type { Verdict } from "../judge/judge.ts";
import type { CheckInput } from "../model/public-types.ts";
import { notGoverned } from "../store/project.ts";
import { RepoReader } from "../store/repo-reader.ts";
import { type AuditSummary, audit } from "./audit.ts";
import { judgeLanding } from "./audit-preview.ts";
import { fixContext } from "./fix-context.ts";
import { rangeScope, resolveRange } from "./range.ts";
import { stagedScope } from "./staged.ts";
/** Findings, with what is needed to word their fixes. */
export interface Judgement {
  findings: Finding[];
  fixes: FixContext;
}

/**
 * Judges what is staged, or a range. Takes a `Repository` and not a `Project`, so that it works in a bare repository
 * and reports an invalid config as a finding.
 */
export async function checkChange(
  repository: Repository,
  { range, message }: CheckInput,
  isByAgent = false,
): Promise<Judgement & { verdict: Verdict }> {
  const reader = new RepoReader(range === undefined ? repository.withWorkingTree() : repository);
  // A description has no subject of its own, so its first line may be the ledger line.
  const description =
    message === undefined
      ? undefined
      : { subject: subjectOf(message), fields: fieldsOf(message, { hasSubject: false }), author: undefined };
  const verdict =
    range === undefined
      ? await judgeLanding(
          reader,
          await stagedScope(reader, description, isByAgent, stagedTree(repository, findHookIndex(repository))),
        )
      : await judgeLanding(
          reader,
          await rangeScope(reader, await resolveRange(repository, range), description),
          "if-fast-forwarded",
        );
  if (!verdict) throw notGoverned();
  const fixTarget: FixTarget =
    range === undefined ? { kind: "staged" } : { kind: "range", isDescribed: description !== undefined };
  const fixes = fixContext(repository, verdict.context.policy, fixTarget);
  return { findings: verdict.findings, fixes, verdict };
}

/** Judges a branch's whole history. `name` is the branch as the user knows it. */
export async function auditBranch(
  repository: Repository,
  ref: string | undefined,
  onProgress: (done: number, all: number) => void = () => {},
): Promise<Judgement & { summary: AuditSummary; name: string }> {
  const reader = new RepoReader(repository);
  const result = await audit(reader, await resolveRevision(repository, ref ?? "HEAD"), onProgress);
  if (!result) throw notGoverned();
  const name = ref ?? (await reader.branches()).current ?? "HEAD";
  return { ...result, fixes: fixContext(repository, result.policy, { kind: "audit" }), name };
}
