import { setFlagsFromString } from "node:v8";
import { type Finding, isError } from "../../core/checks/finding.ts";
import type { AuditSummary } from "../../core/gates/audit.ts";
import { auditBranch } from "../../core/gates/check-and-audit.ts";
import { tallyText } from "../../core/model/ledger/status.ts";
import type { ExitCode } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { type FormatOption, print, showProgress } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";

function summaryText(name: string, summary: AuditSummary, findings: readonly Finding[]): string {
  const errors = findings.filter(isError).length;
  return [
    `Audited ${counted(summary.commits, "commit")} of ${name}.`,
    `Merges:    ${summary.merges}, of which ${summary.saidNone} said none`,
    `Entries:   ${tallyText(summary.entries) || "none"}`,
    `Findings:  ${findings.length === 0 ? "none" : `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`}`,
  ].join("\n");
}

export async function run(revision: string | undefined, options: FormatOption): Promise<ExitCode> {
  // Left alone, V8 lets the heap of a long audit grow to several times what is in use.
  setFlagsFromString("--heap-growing-percent=40");
  const repository = await Repository.open(process.cwd());
  showProgress("Reading the history…");
  const auditing = auditBranch(repository, revision, (done, all) => showProgress(`Auditing step ${done} of ${all}…`));
  const { findings, fixes, summary, name } = await auditing.finally(() => showProgress(""));
  const exitCode = printFindings(findings, fixes, options, { summary });
  if (options.format === "text") print(`${findings.length > 0 ? "\n" : ""}${summaryText(name, summary, findings)}`);
  return exitCode;
}
