import { type Planned, writtenAndStaged } from "../../../core/apply/run-operation.ts";
import { branchChoices } from "../../../core/model/config/loosenings.ts";
import { APPLIED_PATH } from "../../../core/model/config/paths.ts";
import { rulesIn } from "../../../core/model/rules/rulebook.ts";
import type { Project } from "../../../core/store/project.ts";
import { appliedText, readApplied } from "../../../core/store/release/applied.ts";
import { readOwnTemplate } from "../../../core/store/release/own-release.ts";
import { loadRules } from "../../../core/store/rules/load-rules.ts";
import { readFile, withEdits } from "../../../core/store/snapshot.ts";
import { unixText } from "../../../lib/base/text.ts";
import { forgeNamed } from "../registry.ts";
import { dialectOf, draftTestsJob, isTestsJobDue } from "./job-file.ts";
import { askOfFiles } from "./snapshot-files.ts";
import { countRunnableGuards } from "./unrun-guards.ts";

/** Plans the job `ledgerline-tests`, if the rules need it and it is due. The result is what to tell the owner. */
export async function planTestsJob({ repository, reader, policy }: Project): Promise<Planned<string[]>> {
  const unchanged = { ...writtenAndStaged(), result: [] };
  const applied = readApplied(repository.root);
  const forge = forgeNamed(applied?.values.forge);
  if (!applied || !forge || applied.without.includes("ci")) return unchanged;
  const { workingTree } = reader;
  if (countRunnableGuards(rulesIn(await loadRules(workingTree))) === 0) return unchanged;
  if (!(await askOfFiles(workingTree, (project) => isTestsJobDue(forge, project, applied)))) return unchanged;
  const template = readOwnTemplate(dialectOf(forge).template);
  const job = await askOfFiles(workingTree, (project) =>
    draftTestsJob(forge, project, template, branchChoices(policy)),
  );
  const edits = new Map([
    [job.path, job.text],
    [APPLIED_PATH, appliedText({ ...applied, ownerFiles: [...applied.ownerFiles, job.path] })],
  ]);
  const { includedFrom, inspect, path } = forge.job;
  if (includedFrom) {
    const site = { path, branches: branchChoices(policy) };
    const { text } = await askOfFiles(withEdits(workingTree, edits), (project) => inspect(project, site));
    if (text !== undefined) edits.set(includedFrom, text);
  }
  // Staging a file that has unstaged changes would stage those too.
  const [staged, stage, notes] = [await reader.loadStaged(), new Map<string, string>(), [job.note]];
  for (const [file, text] of edits)
    if (unixText((await readFile(staged, file)) ?? "") === unixText((await readFile(workingTree, file)) ?? ""))
      stage.set(file, text);
    else notes.push(`${file} has changes of yours, so the job's line in it is not staged.`);
  return { write: edits, stage, result: notes };
}
