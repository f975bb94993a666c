import { exitCodeOf } from "../../core/checks/finding.ts";
import { wordFindings } from "../../core/checks/wording/word-findings.ts";
import { checkChange } from "../../core/gates/check-and-audit.ts";
import type { ExitCode } from "../../lib/base/errors.ts";
import { Repository } from "../../lib/git/repository.ts";
import { findingsJson } from "../../terminal/json.ts";
import { print } from "../../terminal/print.ts";
import { GATE_FILES } from "../../tools/forges/gate-files.ts";
import { type CheckOptions, readMessageOption } from "../check/check-command.ts";
import { suggestionJson } from "../suggest/suggestion.ts";
import { reportText } from "./report-text.ts";
import { loadReview } from "./review.ts";

export async function run(range: string, options: CheckOptions): Promise<ExitCode> {
  const repository = await Repository.open(process.cwd());
  const { findings, fixes, verdict } = await checkChange(repository, { range, message: readMessageOption(options) });
  const worded = wordFindings(findings, fixes);
  const review = await loadReview(verdict, GATE_FILES);
  const json = { ...review, suggestions: review.suggestions.map(suggestionJson) };
  print(options.format === "json" ? findingsJson(worded, json) : reportText(worded, review, true));
  return exitCodeOf(findings);
}
