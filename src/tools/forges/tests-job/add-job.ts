import type { StagingPlan } from "../../../core/apply/run-operation.ts";
import { APPLIED_PATH } from "../../../core/model/config/paths.ts";
import { locationOf } from "../../../core/model/rules/locations.ts";
import { readDocumentAt } from "../../../core/model/rules/rulebook.ts";
import type { Project } from "../../../core/store/project.ts";
import { appliedText, readApplied } from "../../../core/store/release/applied.ts";
import { readOwnTemplate } from "../../../core/store/release/own-release.ts";
import { readFile, withEdits } from "../../../core/store/snapshot.ts";
import { valueOr } from "../../../lib/base/result.ts";
import { forgeNamed } from "../registry.ts";
import { dialectOf, draftTestsJob, isTestsJobDue } from "./job-file.ts";
import { askOfFiles } from "./snapshot-files.ts";
import { countRunnableGuards } from "./unrun-guards.ts";

/** Adds the job `ledgerline-tests` to a plan that writes a rule with a kept test or a verify command, if the job is due. */
export async function withTestsJob<Plan extends StagingPlan>(
  { repository, reader, policy }: Project,
  plan: Plan,
): Promise<Plan & { notes: string[] }> {
  const unchanged = { ...plan, notes: [] };
  const rules = [...plan.write].flatMap(([path, text]) => {
    const location = locationOf(path);
    return (location?.kind === "rule" && text !== undefined && valueOr(readDocumentAt(path, location, text))) || [];
  });
  if (countRunnableGuards(rules) === 0) return unchanged;
  const applied = readApplied(repository.root);
  const forge = forgeNamed(applied?.values.forge);
  if (!applied || !forge || applied.without.includes("ci")) return unchanged;
  const { workingTree } = reader;
  if (!(await askOfFiles(workingTree, (project) => isTestsJobDue(forge, project, applied)))) return unchanged;
  const template = readOwnTemplate(dialectOf(forge).template);
  const job = await askOfFiles(workingTree, (project) => draftTestsJob(forge, project, template, policy.branches));
  const edits = new Map([
    [job.path, job.text],
    [APPLIED_PATH, appliedText({ ...applied, ownerFiles: [...applied.ownerFiles, job.path] })],
  ]);
  const { includedFrom, inspect, path } = forge.job;
  if (includedFrom) {
    const site = { path, branches: policy.branches };
    const { text } = await askOfFiles(withEdits(workingTree, edits), (project) => inspect(project, site));
    if (text !== undefined) edits.set(includedFrom, text);
  }
  // Staging a file that has unstaged changes would stage those too.
  const [staged, stage, notes] = [await reader.loadStaged(), new Map(plan.stage), [job.note]];
  for (const [file, text] of edits)
    if ((await readFile(staged, file)) === (await readFile(workingTree, file))) stage.set(file, text);
    else notes.push(`${file} has changes of yours, so the job's line in it is not staged.`);
  return { ...plan, write: new Map([...plan.write, ...edits]), stage, notes };
}
