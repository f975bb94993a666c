import type { KeyMap } from "../../../lib/formats/key-map.ts";
import type { ProjectFiles } from "../forge.ts";
import { testsJobPath } from "../gate-files.ts";
import { mapOf } from "../github-workflow.ts";
import { asList, type PipelineJob, parsePipelineFile, readPipeline, scalarText } from "../gitlab-config.ts";
import { PIPELINE_PATH } from "../gitlab-wiring.ts";
import { runsLedgerline } from "../job-script.ts";
import type { JobDialect, JobSetup } from "./dialect.ts";
import { byTestName, findLockedToolchains, PLACEHOLDER, scriptBeforeTests } from "./set-up.ts";

const WHOLE_HISTORY = { GIT_DEPTH: "0", GIT_STRATEGY: "fetch" };
/** A job with one of these keys gets files, values or rights that ours would not. */
const FOREIGN_KEYS = ["needs", "dependencies", "environment", "secrets", "id_tokens"];

function scriptOf({ before_script: before, script }: KeyMap): string {
  return asList([before ?? [], script ?? []])
    .map(scalarText)
    .join("\n");
}

/** A job's image and its commands up to its tests. Undefined if it runs no tests, or its set-up would not work in our job. */
function copySetup({ name, keys, isPartial }: PipelineJob): JobSetup | undefined {
  const lines = asList(keys.script).map(scalarText);
  const scripts = lines.map(scriptBeforeTests);
  const at = scripts.findIndex((script) => script !== undefined);
  const isForeign = FOREIGN_KEYS.some((key) => asList(keys[key]).length > 0) || mapOf(keys.parallel).matrix;
  if (at < 0 || isPartial || isForeign) return undefined;
  const { image, services, tags, before_script, inherit } = keys;
  const own = {
    image,
    services,
    tags,
    inherit: inherit ?? { default: ["image", "services", "tags", "before_script"] },
    variables: { ...mapOf(keys.variables), ...WHOLE_HISTORY },
    before_script: before_script === undefined ? undefined : asList(before_script),
  };
  const parts = { keys: own, steps: [...lines.slice(0, at), scripts[at]].filter(Boolean) };
  return JSON.stringify(parts).includes("!reference") ? undefined : { source: `the job "${name}"`, parts };
}

function chooseSetup(project: ProjectFiles): JobSetup {
  const copied = readPipeline(PIPELINE_PATH, project)?.jobs.toSorted(byTestName).map(copySetup).find(Boolean);
  if (copied) return copied;
  const toolchains = findLockedToolchains(project);
  // A job has one image, so two languages need the owner's choice.
  const only = toolchains.length === 1 ? toolchains[0] : undefined;
  const keys = { image: only?.image ?? "node:22", inherit: { default: ["tags"] }, variables: WHOLE_HISTORY };
  return { source: only?.file, parts: { keys, steps: [only?.install ?? `${PLACEHOLDER}\n`] } };
}

export const gitlabDialect: JobDialect = {
  template: "gitlab/tests-job.yml",
  chooseSetup,
  findVerifyingJobs: (project, jobPath) => {
    const ours = parsePipelineFile(project.read(testsJobPath(jobPath)) ?? "") ?? {};
    return (readPipeline(PIPELINE_PATH, project)?.jobs ?? [])
      .filter(({ keys }) => !keys.allow_failure && keys.when !== "manual" && runsLedgerline(scriptOf(keys), "verify"))
      .map(({ name, keys }) => ({
        path: name in ours ? testsJobPath(jobPath) : PIPELINE_PATH,
        script: scriptOf(keys),
      }));
  },
};
