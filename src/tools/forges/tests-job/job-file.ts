import { posix } from "node:path";
import { stringify } from "yaml";
import type { Applied } from "../../../core/store/release/applied.ts";
import { filledDocument } from "../../../lib/formats/template.ts";
import type { Forge, ProjectFiles } from "../forge.ts";
import { testsJobPath } from "../gate-files.ts";
import type { JobDialect, JobSetup } from "./dialect.ts";
import { gitlabDialect } from "./gitlab-dialect.ts";
import { workflowDialect } from "./workflow-dialect.ts";

export interface TestsJobFile {
  path: string;
  text: string;
  /** Tells the owner what was written, and what is left to them. */
  note: string;
}

export function dialectOf({ job }: Forge): JobDialect {
  return job.includedFrom ? gitlabDialect : workflowDialect;
}

/** The file of the job `ledgerline`, in the folder that the forge reads today. */
export function findJobPath({ job, layout }: Forge, project: ProjectFiles): string {
  return layout?.jobPath((folder) => project.filesUnder(folder).length > 0) ?? job.path;
}

/** Whether a path is that of the tests job, in any folder that the forge may read. */
export function isTestsJobPath({ job }: Forge, path: string): boolean {
  return posix.basename(path) === posix.basename(testsJobPath(job.path));
}

/** Whether the project is still to get the job: it was never written, and none of the owner's jobs does its work. */
export function isTestsJobDue(forge: Forge, project: ProjectFiles, applied: Pick<Applied, "ownerFiles">): boolean {
  const jobPath = findJobPath(forge, project);
  return (
    !applied.ownerFiles.some((path) => isTestsJobPath(forge, path)) &&
    project.read(testsJobPath(jobPath)) === undefined &&
    dialectOf(forge).findVerifyingJobs(project, jobPath).length === 0
  );
}

/** Replaces each line that holds only `# @name@` with that part's YAML, at the line's indent. */
function withParts(template: string, parts: JobSetup["parts"]): string {
  return template.replace(/^( *)# @(\w+)@\n/gm, (_, indent: string, name: string) => {
    const yaml = stringify(parts[name], { lineWidth: 0, aliasDuplicateObjects: false, compat: "yaml-1.1" });
    return /^(?:\{\}|\[\])\n$/.test(yaml) ? "" : yaml.replace(/^(?=.)/gm, indent);
  });
}

/** The job `ledgerline-tests`, set up as the project's own test job is, or else by its lock files. */
export function draftTestsJob(
  forge: Forge,
  project: ProjectFiles,
  template: string,
  branches: readonly string[],
): TestsJobFile {
  const jobPath = findJobPath(forge, project);
  const path = testsJobPath(jobPath);
  const { source, parts } = dialectOf(forge).chooseSetup(project, jobPath);
  const values = { ...forge.job.values?.(project), branches: branches.map((one) => JSON.stringify(one)).join(", ") };
  const setup = source
    ? `Its set-up comes from ${source}: check it.`
    : "No set-up for your tests was found, so it fails until you write one there.";
  return {
    path,
    text: withParts(filledDocument(template, values), parts),
    note: `${path} is the job that runs kept tests and verify commands, and is yours to edit. ${setup}${forge.job.includedFrom ? "" : ' Make the check "ledgerline-tests" required.'}`,
  };
}
