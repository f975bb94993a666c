import type { CheckResult } from "../../model/public-types.ts";
import { isError } from "../finding.ts";
import type { Worded } from "./word-findings.ts";
/** Findings as `--format json` prints them. */
export function findingsResult(worded: readonly Worded[]): CheckResult {
  const findings = worded.map(({ finding: { code, severity, commit, path, line, id }, message, detail, fix }) => ({
    code,
    severity,
    message: detail ? `${message}\n${detail}` : message,
    fix,
    commit,
    path,
    line,
    id,
  }));
  return { ok: !worded.some(({ finding }) => isError(finding)), findings };
}
