import { isError } from "../../core/checks/finding.ts";
import { short } from "../../core/checks/wording/wording.ts";
import { auditBranch } from "../../core/gates/check-and-audit.ts";
import type { Project } from "../../core/store/project.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { counted, printable, someOf } from "../../lib/base/text.ts";
import { findingLocation } from "../../terminal/findings-text.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { commitAndPrint } from "./commit-text.ts";
import { planSettlement, type SettleInput } from "./settle.ts";
import { planBulkWaiver } from "./settle-all.ts";

type SettleOptions = Partial<SettleInput> & { all?: boolean };

async function settleAll(project: Project, options: SettleOptions): Promise<ExitCode> {
  const { audit, waived, unpublished, commit } = await planBulkWaiver(project, options);
  if (commit) {
    const heading = `Committed: a waiver of ${counted(waived.length, "finding")}. Nothing was repaired, and an audit goes on warning of each:`;
    const rows = waived.map((finding) => `  ${finding.code} ${printable(findingLocation(finding))}`);
    const exitCode = await commitAndPrint(project, commit, [heading, ...rows].join("\n"));
    if (exitCode !== EXIT.clean) return exitCode;
  } else print("Nothing was waived.");
  // A waived version counts as valid, which can change the verdict on a later step.
  const { findings, fixes } = commit ? await auditBranch(project.repository, undefined) : audit;
  const errors = findings.filter(isError);
  if (errors.length === 0) {
    print("The audit passes.");
    return EXIT.clean;
  }
  print(
    `\nThe audit still has ${counted(errors.length, "error")}. --all leaves out a Ledger: line, a stored secret and a file that is invalid now.\nWhat a command can repair is waived only by its code: --all --waive CODE\n`,
  );
  const exitCode = printFindings(errors, fixes, { format: "text" });
  if (unpublished.length > 0)
    print(
      `\nNot yet pushed to a protected branch: ${someOf(unpublished.map(short))}. Undo that damage instead, since no change can waive a finding of its own.`,
    );
  return exitCode;
}

export async function run(revision: string | undefined, words: string[], options: SettleOptions): Promise<ExitCode> {
  if ((revision === undefined) !== Boolean(options.all))
    throw usageError("Give either a commit, or --all with --why TEXT.");
  const project = await openProject();
  if (revision === undefined) return settleAll(project, options);
  const { commit, line } = await planSettlement(project, { ...options, revision, words });
  if (commit) return commitAndPrint(project, commit, `Committed: ${line}`);
  print(`Already committed: ${line}`);
  return EXIT.clean;
}
