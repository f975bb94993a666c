import { isError } from "../../core/checks/finding.ts";
import { throwIfOnlyUnrun, type VerifyOptions } from "../../core/verify/run-commands.ts";
import { verifyCiEvent, verifyProject } from "../../core/verify/verify-project.ts";
import type { ExitCode } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, print, printStderr, printStep } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { FORGES } from "../../tools/forges/registry.ts";

/** Streams each command's name and output to standard error. */
const SHOWN_LIVE: VerifyOptions = { onStep: printStep, onOutput: (chunk) => process.stderr.write(chunk) };

export async function run(
  paths: string[],
  options: FormatOption & { all?: boolean; range?: string },
): Promise<ExitCode> {
  const project = await openProject();
  // A coding agent that works inside a job asks about its own work, and not about the job's event.
  const isForEvent = paths.length === 0 && !options.all && options.range === undefined && !project.agents.findSign();
  const event = isForEvent ? FORGES.find(({ isJob }) => isJob(process.env))?.readEvent(process.env) : undefined;
  const { findings, fixes, ran, tests, notices } = await (event
    ? verifyCiEvent(project, event, SHOWN_LIVE)
    : verifyProject(project, { ...options, paths }, SHOWN_LIVE));
  if (event?.kind === "request" && event.cutOff && findings.some(isError)) printStderr(event.cutOff);
  for (const notice of notices) printStep(notice);
  for (const { keptTest, output } of findings) if (keptTest && output !== "") printStderr(output.trimEnd());
  // A job that could not run a guard is never green, even where that guard only warns. A rollback is excused.
  throwIfOnlyUnrun(
    findings.map((one) => (event && one.unrunCause && !one.excuse ? { ...one, severity: "error" } : one)),
  );
  const passed = [
    ran.length > 0 && counted(ran.length, "command"),
    tests.length > 0 && counted(tests.length, "kept test"),
  ].filter(Boolean);
  if (findings.length === 0 && options.format === "text")
    print(passed.length === 0 ? "No verify command applies, and no kept test." : `Passed: ${passed.join(" and ")}.`);
  return printFindings(findings, fixes, options, { ran, tests });
}
