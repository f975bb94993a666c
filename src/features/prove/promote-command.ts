import { runOperation } from "../../core/apply/run-operation.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { someOf } from "../../lib/base/text.ts";
import { addTestsJob } from "../../terminal/add-tests-job.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print, printStderr, printStep } from "../../terminal/print.ts";
import { typedGuardsOf } from "../rules/typed-guards.ts";
import type { FixFlags } from "./guard-fix.ts";
import { type PromoteInput, planUnprovedPromotion, promoteFix } from "./promote.ts";
import { refuseFixFlags } from "./refuse-fix-flags.ts";
import { writtenNotes } from "./rule-into.ts";
import { tellGuardedFix } from "./tell-guarded-fix.ts";

/** Standard output holds the entry's ID and nothing else. */
export async function run(typed: string, { fix, ...options }: Omit<PromoteInput, "id"> & FixFlags): Promise<ExitCode> {
  const { keep, timeout, allowUnproved } = options;
  if (fix === undefined) refuseFixFlags({ keep, timeout, allowUnproved });
  const project = await openProject();
  const input = { ...options, id: typed, body: options.body && readBodyOption(options.body) };
  if (fix !== undefined) {
    const { guarded, promotion } = await promoteFix(project, { ...input, fix, onStep: printStep });
    await tellGuardedFix(guarded, promotion?.written);
    await addTestsJob(promotion?.written);
    if (promotion) print(promotion.id);
    return promotion ? EXIT.clean : EXIT.findings;
  }
  const { id, written, unreached = [] } = await runOperation(project, planUnprovedPromotion, input);
  print(id);
  if (written) printStderr(writtenNotes(project, written).join("\n"));
  if (unreached.length > 0)
    printStderr(
      `warning: the incident is about ${someOf(unreached)} too, where the rule doesn't reach. To guard more, give --in GLOB.`,
    );
  if (typedGuardsOf(options).length > 0) printStderr("Not proved, since no --fix names a commit to try it on.");
  return EXIT.clean;
}
