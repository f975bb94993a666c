import { runOperation } from "../core/apply/run-operation.ts";
import { locationOf } from "../core/model/rules/locations.ts";
import { openProject } from "./open-project.ts";
import { printStderr } from "./print.ts";

/** Called once a command has written a document. With the first kept test or verify command, stages the job that runs it. */
export async function addTestsJob(written: string | undefined): Promise<void> {
  if (written === undefined || locationOf(written)?.kind !== "rule") return;
  const { planTestsJob } = await import("../tools/forges/tests-job/add-job.ts");
  // A project that was opened earlier has listed the folders as they were before the write.
  const notes = await runOperation(await openProject(), planTestsJob, undefined, { mayLeaveUnstaged: true });
  for (const note of notes) printStderr(note);
}
