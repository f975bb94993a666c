import { laterNotice } from "../../core/verify/choose-commands.ts";
import { throwIfOnlyUnrun, type VerifyOptions } from "../../core/verify/run-commands.ts";
import { verifyProject } from "../../core/verify/verify-project.ts";
import type { ExitCode } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, print, printStep } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";

/** Streams each command's name and output to standard error. */
const SHOWN_LIVE: VerifyOptions = { onStep: printStep, onOutput: (chunk) => process.stderr.write(chunk) };

export async function run(
  paths: string[],
  options: FormatOption & { all?: boolean; range?: string },
): Promise<ExitCode> {
  const { findings, fixes, ran, unlanded, later } = await verifyProject(
    await openProject(),
    { ...options, paths },
    SHOWN_LIVE,
  );
  for (const { path } of unlanded)
    printStep(`not run, since it has not landed on a protected branch: the command of ${path}`);
  for (const one of later) printStep(laterNotice(one));
  throwIfOnlyUnrun(findings);
  if (findings.length === 0 && options.format === "text")
    print(ran.length === 0 ? "No verify command applies." : `Passed: ${counted(ran.length, "command")}.`);
  return printFindings(findings, fixes, options, { ran });
}
