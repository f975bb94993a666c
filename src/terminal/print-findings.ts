import { exitCodeOf, type Finding, isError } from "../core/checks/finding.ts";
import { wordFindings } from "../core/checks/wording/word-findings.ts";
import type { FixContext } from "../core/checks/wording/wording.ts";
import { EXIT, type ExitCode } from "../lib/base/errors.ts";
import { forgeNamed } from "../tools/forges/registry.ts";
import { findingsText } from "./findings-text.ts";
import { findingsJson } from "./json.ts";
import { painterFor } from "./paint.ts";
import { type FormatOption, print } from "./print.ts";

/** For the commands that were asked to judge: findings go to standard output. */
export function printFindings(
  findings: readonly Finding[],
  context: FixContext,
  { format }: FormatOption,
  more?: object,
): ExitCode {
  const worded = wordFindings(findings, context);
  const forge = forgeNamed(format);
  if (format === "json") print(findingsJson(worded, more));
  else if (forge) print(forge.format(worded));
  else print(findingsText(undefined, worded, context, painterFor(process.stdout)));
  return exitCodeOf(findings);
}

export function tellFindings(headline: string, findings: readonly Finding[], context: FixContext): void {
  process.stderr.write(
    `${findingsText(headline, wordFindings(findings, context), context, painterFor(process.stderr))}\n\n`,
  );
}

/** Set for the hooks of a commit that one of our commands has judged, so that its warnings are not given twice. */
export const WARNED_VARIABLE = "LEDGERLINE_WARNED";

/** For hooks. `what` is "merge", "push to main" and the like. */
export function announce(what: string, findings: readonly Finding[], context: FixContext): ExitCode {
  if (findings.length === 0 || (process.env[WARNED_VARIABLE] && !findings.some(isError))) return EXIT.clean;
  const headline = findings.some(isError)
    ? `Ledgerline refused this ${what}.`
    : `Ledgerline lets this ${what} pass, with a warning.`;
  tellFindings(headline, findings, context);
  return exitCodeOf(findings);
}
