import { runOperation } from "../../core/apply/run-operation.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { addTestsJob } from "../../terminal/add-tests-job.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr, printStep } from "../../terminal/print.ts";
import type { FixFlags } from "./guard-fix.ts";
import { type PromoteInput, planPromotion, promoteFix } from "./promote.ts";
import { refuseFixFlags } from "./refuse-fix-flags.ts";
import { writtenNotes } from "./rule-into.ts";
import { tellGuardedFix } from "./tell-guarded-fix.ts";

/** Standard output holds the entry's ID and nothing else. */
export async function run(typed: string, { fix, ...options }: Omit<PromoteInput, "id"> & FixFlags): Promise<ExitCode> {
  if (fix === undefined) refuseFixFlags({ ...options, into: undefined, project: undefined });
  const project = await openProject();
  const input = { ...options, id: typed, body: options.body && readBodyOption(options.body) };
  if (fix !== undefined) {
    const { guarded, promotion } = await promoteFix(project, { ...input, fix, onStep: printStep });
    await tellGuardedFix(guarded, promotion?.written);
    await addTestsJob(promotion?.written);
    if (promotion) print(promotion.id);
    return promotion ? EXIT.clean : EXIT.findings;
  }
  const { id, written } = await runOperation(project, planPromotion, input);
  print(id);
  if (written) printStderr(writtenNotes(project, written).join("\n"));
  return EXIT.clean;
}
