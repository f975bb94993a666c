import { exitCodeOf, type Finding, isError } from "../core/checks/finding.ts";
import { wordFindings } from "../core/checks/wording/word-findings.ts";
import type { FixContext } from "../core/checks/wording/wording.ts";
import { EXIT, type ExitCode } from "../lib/base/errors.ts";
import { forgeNamed } from "../tools/forges/registry.ts";
import { findingsText } from "./findings-text.ts";
import { findingsJson } from "./json.ts";
import { painterFor } from "./paint.ts";
import { type FormatOption, print } from "./print.ts";

/** Prints findings to standard output, for commands such as `check` whose answer they are. */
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

/** Set when one of our commands runs `git commit` after judging it, so that the hooks don't repeat its warnings. */
export const WARNED_VARIABLE = "LEDGERLINE_WARNED";

/** Prints a hook's findings to standard error. `what` is "merge", "push to main" or the like. */
export function announce(what: string, findings: readonly Finding[], context: FixContext): ExitCode {
  if (findings.length === 0 || (process.env[WARNED_VARIABLE] && !findings.some(isError))) return EXIT.clean;
  const headline = findings.some(isError)
    ? `Ledgerline refused this ${what}.`
    : `Ledgerline lets this ${what} pass, with a warning.`;
  tellFindings(headline, findings, context);
  return exitCodeOf(findings);
}
