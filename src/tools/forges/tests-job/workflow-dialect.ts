import { isKeyMap, type KeyMap } from "../../../lib/formats/key-map.ts";
import type { ProjectFiles } from "../forge.ts";
import { eventsOf, listOf, mapOf, workflowsBeside } from "../github-workflow.ts";
import { parsePipelineFile, scalarText } from "../gitlab-config.ts";
import { runsLedgerline } from "../job-script.ts";
import type { JobDialect, JobSetup } from "./dialect.ts";
import { byTestName, findLockedToolchains, PLACEHOLDER, scriptBeforeTests } from "./set-up.ts";

interface WorkflowJob {
  path: string;
  name: string;
  workflow: KeyMap;
  job: KeyMap;
  steps: KeyMap[];
}

const CHECKOUT = "actions/checkout@v7";
/** Our inputs win over the project's. Gitea's token can write whatever `permissions` says, so it is not left in the clone. */
const CHECKOUT_INPUTS = { "fetch-depth": 0, "persist-credentials": false };
/** Values that our job doesn't have, or must not be given. */
const FOREIGN_VALUE = /(?:\$\{\{(?:(?!\}\}).)*|"if":"[^"]*)\b(?:secrets|needs|inputs|matrix|strategy|github\.token)\b/;

/** The jobs of the workflows that run for a pull request or a push. */
function listJobs(project: ProjectFiles, jobPath: string): WorkflowJob[] {
  return workflowsBeside(jobPath, project).flatMap((path) => {
    const workflow = parsePipelineFile(project.read(path) ?? "") ?? {};
    if (!eventsOf(workflow).some((event) => event === "pull_request" || event === "push")) return [];
    return Object.entries(mapOf(workflow.jobs)).map(([name, job]) => ({
      path,
      name,
      workflow,
      job: mapOf(job),
      steps: listOf(mapOf(job).steps).map(mapOf),
    }));
  });
}

/** One value for each key of a matrix: Linux, "stable", the highest version, or else the first. */
function chooseMatrixRow(job: KeyMap): Map<string, string> {
  const { include, exclude: _, ...axes } = mapOf(mapOf(job.strategy).matrix);
  const choose = (values: string[]): string | undefined =>
    values.find((value) => /ubuntu|linux|^stable$/.test(value)) ??
    values.filter((value) => /^\d/.test(value)).sort((a, b) => b.localeCompare(a, "en", { numeric: true }))[0] ??
    values[0];
  return new Map(
    Object.entries(Object.keys(axes).length > 0 ? axes : mapOf(listOf(include)[0])).flatMap(([key, values]) => {
      const plain = [values].flat().filter((value) => typeof value !== "object");
      const value = choose(plain.map(String));
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

function withMatrixRow(value: unknown, row: ReadonlyMap<string, string>): unknown {
  if (Array.isArray(value)) return value.map((item) => withMatrixRow(item, row));
  if (isKeyMap(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withMatrixRow(item, row)]));
  if (typeof value !== "string") return value;
  return value.replace(/\$\{\{\s*matrix\.([\w-]+)\s*\}\}/g, (whole, key: string) => row.get(key) ?? whole);
}

/** Decides a step's `if` that only compares one value of the matrix. The result is empty if the step doesn't run. */
function decideStep(step: KeyMap, row: ReadonlyMap<string, string>): KeyMap[] {
  const { if: condition, ...always } = step;
  const comparison = /^(?:\$\{\{)?\s*matrix\.([\w-]+) *([!=])= *'?([\w.-]+)'?\s*(?:\}\})?$/;
  const [, key = "", sign, value] = comparison.exec(scalarText(condition)) ?? [];
  if (!row.has(key)) return [step];
  return (row.get(key) === value) === (sign === "=") ? [always] : [];
}

function isCheckout({ uses }: KeyMap): boolean {
  return /(?:^|\/)actions\/checkout@/.test(scalarText(uses));
}

/** A job's steps up to its tests. Undefined if it runs no tests, or its set-up would not work, or be safe, in our job. */
function copySetup({ path, name, workflow, job, steps }: WorkflowJob): JobSetup | undefined {
  const scripts = steps.map(({ run }) => (typeof run === "string" ? scriptBeforeTests(run) : undefined));
  const at = scripts.findIndex((script) => script !== undefined);
  const { name: _, if: __, env: testEnv, ...testStep } = steps[at] ?? {};
  const checkouts = steps.slice(0, at).filter(isCheckout);
  const { path: folder, repository, submodules, lfs } = mapOf(checkouts[0]?.with);
  if (at < 0 || checkouts.length !== 1 || folder || repository) return undefined;
  const row = chooseMatrixRow(job);
  const checkout = { uses: checkouts[0]?.uses, with: { submodules, lfs, ...CHECKOUT_INPUTS } };
  const earlier = steps.slice(0, at).flatMap((step) => (isCheckout(step) ? checkout : decideStep(step, row)));
  const env = { ...mapOf(workflow.env), ...mapOf(job.env) };
  const keys = {
    "runs-on": job["runs-on"],
    container: job.container,
    services: job.services,
    defaults: job.defaults ?? workflow.defaults,
    env: Object.keys(env).length > 0 ? env : undefined,
  };
  const setup = [...earlier, ...(scripts[at] ? [{ ...testStep, env: testEnv, run: scripts[at] }] : [])];
  const parts = withMatrixRow({ keys, steps: setup, env: { env: testEnv } }, row) as JobSetup["parts"];
  const text = JSON.stringify(parts);
  if (FOREIGN_VALUE.test(text) || /download-artifact|"runs-on":[^:]*windows/i.test(text)) return undefined;
  return { source: `the job "${name}" in ${path}`, parts };
}

function chooseSetup(project: ProjectFiles, jobPath: string): JobSetup {
  const jobs = listJobs(project, jobPath).sort(byTestName);
  const copied = jobs.map(copySetup).find(Boolean);
  if (copied) return copied;
  const toolchains = findLockedToolchains(project);
  const installs = toolchains.flatMap(({ step, install }) => [...(step ? [step] : []), { run: install }]);
  // On Gitea the owner has given our first job a label that their runner has.
  const runsOn = jobs.find(({ path }) => path === jobPath)?.job["runs-on"] ?? "ubuntu-latest";
  const setup = installs.length > 0 ? installs : [{ name: "Set up the tests", run: `${PLACEHOLDER}\n` }];
  return {
    source: toolchains.map(({ file }) => file).join(" and ") || undefined,
    parts: { keys: { "runs-on": runsOn }, steps: [{ uses: CHECKOUT, with: CHECKOUT_INPUTS }, ...setup], env: {} },
  };
}

/** The workflows of GitHub, Gitea and Forgejo. */
export const workflowDialect: JobDialect = {
  template: "github/tests-job.yml",
  chooseSetup,
  findVerifyingJobs: (project, jobPath) =>
    listJobs(project, jobPath)
      .filter(({ job, steps }) =>
        steps.some(
          (step) =>
            runsLedgerline(scalarText(step.run), "verify") && !step["continue-on-error"] && !job["continue-on-error"],
        ),
      )
      .map(({ path, steps }) => ({ path, script: steps.map(({ run }) => scalarText(run)).join("\n") })),
};
