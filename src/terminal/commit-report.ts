import type { CommitReport } from "../core/apply/own-commit.ts";
import { fixContext } from "../core/gates/fix-context.ts";
import type { ExitCode } from "../lib/base/errors.ts";
import type { Repository } from "../lib/git/repository.ts";
import { announce } from "./print-findings.ts";
export function announceCommit(
  repository: Repository,
  { findings, policy, fixTarget, isMerge }: CommitReport,
): ExitCode {
  return announce(isMerge ? "merge" : "commit", findings, fixContext(repository, policy, fixTarget));
}
