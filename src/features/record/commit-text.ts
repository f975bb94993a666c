import { judgeAndCommit, type OwnCommit } from "../../core/apply/own-commit.ts";
import type { Project } from "../../core/store/project.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { announceCommit } from "../../terminal/commit-report.ts";
import { print, printStderr } from "../../terminal/print.ts";
import { WARNED_VARIABLE } from "../../terminal/print-findings.ts";
/** Judges and makes a commit for one of our commands, and prints the findings, git's output and, on success, `done`. */
export async function commitAndPrint(project: Project, commit: OwnCommit, done: string): Promise<ExitCode> {
  const { report, git } = await judgeAndCommit(project, commit, { ...process.env, [WARNED_VARIABLE]: "1" });
  const exitCode = report ? announceCommit(project.repository, report) : EXIT.clean;
  if (!git) return exitCode;
  if (git.output.trim() !== "") printStderr(git.output.trimEnd());
  if (git.ok) print(done);
  else if (!commit.only)
    printStderr("The merge is still in progress, with its line. Finish it with:\n\n    git commit --no-edit\n");
  return git.ok ? EXIT.clean : EXIT.findings;
}
