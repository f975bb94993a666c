import { reviewOf } from "../gates/review.ts";
import { findingsJson } from "../render/json.ts";
import { reportText } from "../render/report.ts";
import { wordFindings } from "../render/wording/word-findings.ts";
import type { ExitCode } from "../text/failure.ts";
import type { CheckOptions } from "./check.ts";
import { print } from "./shared/output.ts";
import { judgeRange } from "./shared/range.ts";
import { exitCodeOf, fixContext } from "./shared/verdict.ts";

export async function run(range: string, options: CheckOptions): Promise<ExitCode> {
  const verdict = await judgeRange(range, options.message);
  const { sources, policy } = verdict.setting;
  const worded = wordFindings(verdict.findings, fixContext(sources.repository, policy, { kind: "range" }));
  const review = await reviewOf(verdict);
  print(options.format === "json" ? findingsJson(worded, review) : reportText(worded, review, true));
  return exitCodeOf(verdict.findings);
}
