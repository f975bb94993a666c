import { exitCodeOf } from "../../core/checks/finding.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { type ExitCode, usageError } from "../../lib/base/errors.ts";
import { Repository } from "../../lib/git/repository.ts";
import { appendToFile, writeFile } from "../../lib/system/write.ts";
import { findingsText } from "../../terminal/findings-text.ts";
import { painterFor } from "../../terminal/paint.ts";
import { type FormatOption, print } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { FORGES } from "../../tools/forges/registry.ts";
import { reportText } from "./report-text.ts";
import { reviewEvent } from "./review-event.ts";

export async function run({ format }: FormatOption): Promise<ExitCode> {
  const forge = FORGES.find(({ isJob }) => isJob(process.env));
  if (!forge) {
    const names = FORGES.map(({ ciName }) => ciName).sort();
    throw usageError(`This is neither ${names.join(" nor ")}. Elsewhere, run "check A..B --message FILE".`);
  }
  const event = forge.readEvent(process.env);
  const reader = new RepoReader(await Repository.open(process.cwd()));
  const { policy, findings, context, worded, review } = await reviewEvent(reader, forge, event);
  const report = review && reportText(worded, review, event.kind === "request");
  for (const { path, text, appends } of forge.artifacts?.(worded, report, process.env) ?? []) {
    if (!path || text === undefined) continue;
    (appends ? appendToFile : writeFile)(path, text);
  }
  if (format !== undefined) return printFindings(findings, context, { format });

  const buttonDroppedLine =
    event.kind === "push" && findings.some(({ code, severity }) => code === "line-missing" && severity === "error");
  const clean = review?.notRun.length
    ? "Ledgerline: nothing refused. This job runs no kept test or command."
    : "Ledgerline: this change passes.";
  const outcome = findingsText(undefined, worded, context, painterFor(process.stdout)) || clean;
  // A line that would resolve a finding, such as `RFC:`, may be in the part of the description that was cut off.
  const cutOff = event.kind === "request" && findings.length > 0 ? event.cutOff : undefined;
  const text = [buttonDroppedLine && forge.settingsAdvice(policy.merges.style), cutOff, outcome]
    .filter(Boolean)
    .join("\n\n");
  print(forge.log?.(text, worded) ?? text);
  return exitCodeOf(findings);
}
