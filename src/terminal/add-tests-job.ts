import { runOperation } from "../core/apply/run-operation.ts";
import { locationOf } from "../core/model/rules/locations.ts";
import { toolFor } from "../core/store/user-paths.ts";
import { Failure } from "../lib/base/errors.ts";
import { openProject } from "./open-project.ts";
import { printStderr } from "./print.ts";

/** Called once a command has written a document. With the first kept test or verify command, stages the job that runs it. */
export async function addTestsJob(written: string | undefined): Promise<void> {
  if (written === undefined || locationOf(written)?.kind !== "rule") return;
  const { planTestsJob } = await import("../tools/forges/tests-job/add-job.ts");
  // A project that was opened earlier has listed the folders as they were before the write.
  const project = await openProject();
  const plan = await planTestsJob(project);
  const advise = (error: unknown): never => {
    if (!(error instanceof Failure)) throw error;
    const message = `The rule is written, but not the job that runs it. ${error.message}\nOnly this is left to do:`;
    throw new Failure(error.exitCode, message, `${toolFor(project.repository)} adapt --apply`);
  };
  // Most rules bring no job, and then nothing may fail after the rule is written, not even taking the lock.
  const notes =
    plan.write.size === 0
      ? plan.result
      : await runOperation(project, planTestsJob, undefined, { mayLeaveUnstaged: true }).catch(advise);
  for (const note of notes) printStderr(note);
}
