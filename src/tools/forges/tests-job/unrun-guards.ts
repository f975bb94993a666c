import { runsCommand, runsTest } from "../../../core/guards/registry.ts";
import { APPLIED_PATH } from "../../../core/model/config/paths.ts";
import type { AgentDocument } from "../../../core/model/rules/document.ts";
import { parseApplied } from "../../../core/store/release/applied.ts";
import type { Snapshot } from "../../../core/store/snapshot.ts";
import { counted } from "../../../lib/base/text.ts";
import type { ProjectFiles } from "../forge.ts";
import { testsJobPath } from "../gate-files.ts";
import { forgeNamed } from "../registry.ts";
import { dialectOf, findJobPath, isTestsJobDue } from "./job-file.ts";
import { PLACEHOLDER_MARK } from "./set-up.ts";
import { askOfFiles } from "./snapshot-files.ts";

/** Whether a CI job runs the kept tests and verify commands. `path` is that job's file, or where it would be. */
type TestsJobState =
  | { state: "runs" | "placeholder" | "due" | "deleted" | "disabled"; path: string }
  | { state: "no-ci"; path?: undefined };

export function countRunnableGuards(rules: readonly AgentDocument[]): number {
  return rules.flatMap(({ guards }) => guards).filter((guard) => runsCommand(guard) || runsTest(guard)).length;
}

function stateOf(project: ProjectFiles): TestsJobState {
  const applied = parseApplied(project.read(APPLIED_PATH) ?? "");
  const forge = forgeNamed(applied?.values.forge);
  if (!applied || !forge) return { state: "no-ci" };
  const jobPath = findJobPath(forge, project);
  const jobs = dialectOf(forge).findVerifyingJobs(project, jobPath);
  const ready = jobs.find(({ script }) => !script.includes(PLACEHOLDER_MARK));
  if (ready) return { state: "runs", path: ready.path };
  if (jobs[0]) return { state: "placeholder", path: jobs[0].path };
  if (applied.without.includes("ci")) return { state: "no-ci" };
  const path = testsJobPath(jobPath);
  if (isTestsJobDue(forge, project, applied)) return { state: "due", path };
  return { state: project.read(path) === undefined ? "deleted" : "disabled", path };
}

function causeOf({ state, path }: TestsJobState): string | undefined {
  return {
    runs: undefined,
    placeholder: `the job in ${path} has no set-up yet`,
    due: `${path} is not written yet`,
    deleted: `${path} was deleted`,
    disabled: `${path} is invalid, is in no pipeline, or has no step that "ledgerline verify" can fail`,
    "no-ci": "Ledgerline has set up no CI here",
  }[state];
}

/** Undefined if the rules hold no guard that has to be run. `warning` is set if the files show no job that runs them. */
export async function inspectTestsJob(
  snapshot: Snapshot,
  rules: readonly AgentDocument[],
): Promise<(TestsJobState & { warning?: string }) | undefined> {
  const count = countRunnableGuards(rules);
  if (count === 0) return undefined;
  const job = await askOfFiles(snapshot, stateOf);
  const cause = causeOf(job);
  const guards = `${counted(count, "guard")} (kept tests and verify commands)`;
  return { ...job, warning: cause && `No job is known to run ${guards}: ${cause}.` };
}
