import { branchChoices } from "../../../core/model/config/loosenings.ts";
import { rulesIn } from "../../../core/model/rules/rulebook.ts";
import { loadRules } from "../../../core/store/rules/load-rules.ts";
import { workingSnapshot } from "../../../core/store/working-snapshot.ts";
import { forgeNamed } from "../../../tools/forges/registry.ts";
import { dialectOf, draftTestsJob, isTestsJobDue, isTestsJobPath } from "../../../tools/forges/tests-job/job-file.ts";
import { countRunnableGuards } from "../../../tools/forges/tests-job/unrun-guards.ts";
import { textIn } from "../package/release.ts";
import { readProjectFiles } from "./forge-inputs.ts";
import type { Installation } from "./installation.ts";
import type { PlanItem } from "./steps.ts";
import { type Decision, planReleaseFile } from "./three-way.ts";

interface TestsJobPlan {
  items: PlanItem[];
  /** The job's text by its path, if this plan writes it. */
  written: Map<string, string>;
  advice: string[];
  /** The `--keep` and `--take` that are not about this job. */
  otherDecisions: ReadonlyMap<string, Decision>;
}

/** Writes the job `ledgerline-tests` once, or again for `--take`. The file is the owner's, so nothing else changes it. */
export async function planTestsJobFile(
  { repository, release, applied, choices, policy, wants }: Installation,
  decisions: ReadonlyMap<string, Decision>,
): Promise<TestsJobPlan> {
  const nothing = { items: [], written: new Map(), advice: [], otherDecisions: decisions };
  const forge = forgeNamed(choices.values.forge);
  if (!forge) return nothing;
  const project = readProjectFiles(repository.root);
  const ownerFiles = applied?.ownerFiles ?? [];
  if (!release) {
    const left = ownerFiles.filter((path) => isTestsJobPath(forge, path) && project.read(path) !== undefined);
    return {
      ...nothing,
      advice: left.map((path) => `${path} is yours, so it stays, but it can't run now. Delete it.`),
    };
  }
  const template = textIn(release, `templates/${dialectOf(forge).template}`);
  if (template === undefined || !wants("ci")) return nothing;
  const otherDecisions = new Map(
    [...decisions].filter(([path, how]) => how !== "take" || !isTestsJobPath(forge, path)),
  );
  const hasGuards = countRunnableGuards(rulesIn(await loadRules(workingSnapshot(repository)))) > 0;
  const isAsked = otherDecisions.size < decisions.size;
  if (!isAsked && !(hasGuards && isTestsJobDue(forge, project, { ownerFiles }))) return nothing;
  const { path, text, note } = draftTestsJob(forge, project, template, branchChoices(policy));
  const items = await planReleaseFile(repository, path, { base: undefined, next: text }, "take");
  return { items, written: new Map([[path, text]]), advice: [note], otherDecisions };
}
