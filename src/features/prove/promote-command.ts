import { runOperation } from "../../core/apply/run-operation.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr, printStep } from "../../terminal/print.ts";
import { tryRuleToday } from "../rules/today.ts";
import { tellRuleToday } from "../rules/today-text.ts";
import { typedGuardsOf, typedSettingsOf } from "../rules/typed-guards.ts";
import { planPromotion } from "./promote.ts";
import { type PromoteFixInput, promoteFix } from "./promote-fix.ts";
import { proofText } from "./proof-text.ts";

type PromoteOptions = Omit<PromoteFixInput, "id" | "fix"> & { fix?: string };

function needsFix(options: PromoteOptions): boolean {
  const { keep, timeout, allowUnproved } = options;
  const settings = Object.keys(typedSettingsOf(options));
  return Boolean(typedGuardsOf(options).length + settings.length > 0 || keep || timeout || allowUnproved);
}

/** Standard output holds the new entry's ID and nothing else. */
export async function run(typed: string, { fix, ...options }: PromoteOptions): Promise<ExitCode | undefined> {
  if (fix === undefined && needsFix(options))
    throw usageError("A guard is proved against the commit that fixed the bug. Name it with --fix COMMIT.");
  const project = await openProject();
  const input = { ...options, id: typed, body: options.body && readBodyOption(options.body) };
  const result =
    fix === undefined
      ? await runOperation(project, planPromotion, input)
      : await promoteFix(project, { ...input, fix, onStep: printStep });
  if ("proof" in result) printStderr(`${proofText(result.proof)}\n`);
  print(result.id ?? "");
  for (const note of result.notes) printStderr(note);
  if ("proof" in result && result.path) {
    // The first project has listed the folders as they were before the write.
    const changed = await openProject();
    tellRuleToday(changed, await tryRuleToday(changed, result.path));
  }
  return result.id === undefined ? EXIT.findings : undefined;
}
