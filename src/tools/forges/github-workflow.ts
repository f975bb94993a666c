import { posix } from "node:path";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { valueOr } from "../../lib/base/result.ts";
import { someOf, unixText } from "../../lib/base/text.ts";
import { isKeyMap, type KeyMap } from "../../lib/formats/key-map.ts";
import { readYaml } from "../../lib/formats/yaml/yaml.ts";
import type { JobProblem, JobSite, JobWiring, ProjectFiles } from "./forge.ts";
import { runsLedgerline } from "./job-script.ts";

/** Without "edited", a pull request stays green when its Ledger line is taken out of the description. */
const NEEDED_TYPES = ["opened", "edited", "synchronize", "reopened"];
/** GitHub's choice where a workflow lists none. */
const DEFAULT_TYPES = ["opened", "synchronize", "reopened"];

export function listOf(value: unknown): unknown[] {
  return [value || []].flat();
}

export function mapOf(value: unknown): KeyMap {
  return isKeyMap(value) ? value : {};
}

/** The job and the step that run "ledgerline ci". */
function findGateStep(workflow: KeyMap): KeyMap[] | undefined {
  return Object.values(mapOf(workflow.jobs))
    .map(mapOf)
    .flatMap((job) => listOf(job.steps).map((step) => [job, mapOf(step)]))
    .find(([, step]) => typeof step?.run === "string" && runsLedgerline(step.run, "ci"));
}

/** The workflows that the forge reads, given the path of one. */
export function workflowsBeside(jobPath: string, project: ProjectFiles): string[] {
  const folder = posix.dirname(jobPath);
  return project.filesUnder(folder).filter((path) => posix.dirname(path) === folder && /\.ya?ml$/.test(path));
}

export function eventsOf(workflow: KeyMap): unknown[] {
  return isKeyMap(workflow.on) ? Object.keys(workflow.on) : listOf(workflow.on);
}

function readWorkflow(path: string, project: ProjectFiles): KeyMap {
  return mapOf(valueOr(readYaml(unixText(project.read(path) ?? ""))));
}

/** Whether a pattern has a character that means different things in our globs and in a workflow's filters. */
function hasOwnDialect(pattern: string): boolean {
  return /[?+{!\\]/.test(pattern);
}

/** Checks that a `branches` filter lists each protected branch. Patterns are compared as text, never evaluated. */
function findBranchProblems(event: string, filter: KeyMap, { path, branches }: JobSite): JobProblem[] {
  const listed = listOf(filter.branches).map(String);
  if (listed.length === 0) return [];
  const isPlain = !listed.some((pattern) => pattern.startsWith("!"));
  const lacking = branches.filter(
    (branch) => !(isPlain && (listed.includes("**") || (listed.includes(branch) && !hasOwnDialect(branch)))),
  );
  if (lacking.length === 0) return [];
  const isDoubt = listed.some((one) => (hasOwnDialect(one) || /[*[]/.test(one)) && !branches.includes(one));
  return [
    isDoubt || lacking.every((branch) => listed.includes(branch))
      ? {
          cause: `Can't tell whether the "branches" of "${event}" in ${path} match ${someOf(lacking)}.`,
          fix: `Spell each protected branch there as ${CONFIG_PATH} does, with no sign but "*".`,
          isDoubt: true,
        }
      : {
          cause: `${path} doesn't list ${someOf(lacking)} under "${event}", so no job runs for that.`,
          fix: `Add ${someOf(lacking)} to the "branches" of "${event}" in ${path}.`,
        },
  ];
}

function findEventProblems(event: string, workflow: KeyMap, site: JobSite): JobProblem[] {
  const { path } = site;
  const events = eventsOf(workflow);
  const name = [event, `${event}_target`].find((one) => events.includes(one));
  const filter = mapOf(mapOf(workflow.on)[name ?? ""]);
  const isForTags = (filter.tags || filter["tags-ignore"]) && !filter.branches && !filter["branches-ignore"];
  if (name === undefined || isForTags)
    return [{ cause: `${path} doesn't run on a branch's "${event}".`, fix: `Put "${event}" back under "on".` }];
  const types = filter.types ? listOf(filter.types) : DEFAULT_TYPES;
  const lostTypes = event === "push" ? [] : NEEDED_TYPES.filter((type) => !types.includes(type));
  return [
    ...findBranchProblems(name, filter, site),
    ...lostTypes.map((type) => ({
      cause: `${path} doesn't run on a pull request's "${type}".`,
      fix: filter.types ? `Add "${type}" to its "types".` : `Give "${name}" this: types: [${NEEDED_TYPES.join(", ")}]`,
    })),
    ...["paths", "paths-ignore", "branches-ignore"]
      .filter((key) => filter[key])
      .map((key) => ({
        cause: `Can't tell which changes ${path} judges, since its "${name}" has "${key}".`,
        fix: `Take "${key}" out of ${path}.`,
        isDoubt: true,
      })),
  ];
}

function findBypasses(parts: readonly KeyMap[], path: string): JobProblem[] {
  const problems: JobProblem[] = [];
  if (parts.some((part) => (part["continue-on-error"] ?? "false") !== "false"))
    problems.push({
      cause: `The job in ${path} has "continue-on-error", so a change that it refuses can merge.`,
      fix: `Take "continue-on-error" out. For a trial, write "mode: warn" in ${CONFIG_PATH}.`,
    });
  for (const key of ["if", "needs"].filter((one) => parts.some((part) => part[one])))
    problems.push({
      cause: `Can't tell when the job in ${path} runs, since it has "${key}". A skipped job counts as passed.`,
      fix: `Take "${key}" out of ${path}.`,
      isDoubt: true,
    });
  return problems;
}

/** The job can't judge in a shallow clone, and `actions/checkout` makes one unless it is told not to. */
function findCheckoutProblems([job, gate]: readonly KeyMap[], path: string): JobProblem[] {
  const steps = listOf(job?.steps).map(mapOf);
  const earlier = steps.slice(0, steps.indexOf(gate as KeyMap) + 1);
  const depths = earlier
    .filter(({ uses }) => /(?:^|\/)actions\/checkout@/.test(String(uses)))
    .map((step) => mapOf(step.with))
    .filter((inputs) => !inputs.path || inputs.path === ".")
    .map((inputs) => String(inputs["fetch-depth"] ?? "1"));
  const depth = depths.at(-1);
  if (depth === "0") return [];
  const fix = `Give the job in ${path} a step that uses actions/checkout, with "fetch-depth: 0".`;
  const isShallow = /^\d+$/.test(depth ?? "") && !earlier.some(({ run }) => String(run).includes("--unshallow"));
  return [
    isShallow
      ? { cause: `The checkout in ${path} lacks "fetch-depth: 0", so the job has no history to judge.`, fix }
      : { cause: `Can't tell whether the job in ${path} has the whole history.`, fix, isDoubt: true },
  ];
}

/** Checks that a workflow judges every pull request and every push to a protected branch. The file may be renamed. */
export function inspectWorkflow(project: ProjectFiles, site: JobSite): JobWiring {
  for (const path of [site.path, ...workflowsBeside(site.path, project)]) {
    const workflow = readWorkflow(path, project);
    const parts = findGateStep(workflow);
    if (!parts) continue;
    const events = ["pull_request", "push"].flatMap((event) => findEventProblems(event, workflow, { ...site, path }));
    return { problems: [...events, ...findBypasses(parts, path), ...findCheckoutProblems(parts, path)], foundIn: path };
  }
  const state =
    project.read(site.path) === undefined ? "is missing" : 'is invalid, or has no step that "ledgerline ci" can fail';
  return {
    problems: [
      {
        cause: `${site.path} ${state}, so no pull request is judged.`,
        fix: `Run "${LAUNCHER_PATH} adapt --apply --take ${site.path}". To do without the job, run "${LAUNCHER_PATH} adapt --apply --without ci".`,
      },
    ],
  };
}
