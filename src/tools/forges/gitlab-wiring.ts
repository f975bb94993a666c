import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { someOf, unique } from "../../lib/base/text.ts";
import { isKeyMap } from "../../lib/formats/key-map.ts";
import { blockContent, withListItems, withoutBlock } from "../../lib/formats/marked-block.ts";
import type { JobProblem, JobWiring, ProjectFiles } from "./forge.ts";
import {
  asList,
  type PipelineConfig,
  type PipelineJob,
  parsePipelineFile,
  readPipeline,
  repeatsKey,
  scalarText,
} from "./gitlab-config.ts";
import { IN_REQUEST, pathsUnderChanges, plainlyAllowsPushes, plainlyAllowsRequests } from "./gitlab-plain-rules.ts";
import { runsLedgerline } from "./job-script.ts";

export const PIPELINE_PATH = ".gitlab-ci.yml";
export const JOB_PATH = ".gitlab/ledgerline.gitlab-ci.yml";

const INDEX_JOB_PATH = ".gitlab/ledgerline-index.gitlab-ci.yml";
const TESTS_JOB_PATH = ".gitlab/ledgerline-tests.gitlab-ci.yml";
const JOB_PATHS = [JOB_PATH, INDEX_JOB_PATH, TESTS_JOB_PATH];
const JOB_NAME = "ledgerline";
const DEFAULT_STAGES = ["build", "test", "deploy"];
/** Ends each fix. Letting `adapt` add the include is best, because `uninstall` can then remove it. */
const ADAPT_AGAIN = `Then run "${LAUNCHER_PATH} adapt --apply" again. If it still can't add the job, and you know that to be safe, add these lines to ${PIPELINE_PATH}:\n\ninclude:\n  - local: ${JOB_PATH}\n`;
const MAKE_A_LIST = `"include" in ${PIPELINE_PATH} must be a list, with one item to a line and no anchor.`;
const REQUEST_RULE = `    - if: ${IN_REQUEST}`;
/** The advice names no job, since only the owner knows which jobs test and which deploy. */
const RUN_TESTS_IN_REQUESTS = `Put this first in the "rules" of each job that must pass before a merge, and of no job that deploys:

${REQUEST_RULE}

A job that had no "rules" also needs "- when: on_success" after it. In a job with "only", add merge_requests to that list instead.`;
const ONLY_THAT_PIPELINE = `"Pipelines must succeed" looks only at that one, so a change could merge while its tests fail.`;

/** A pipeline that holds only jobs of these stages never runs. */
function isEdgeStage(stage: unknown): boolean {
  return stage === ".pre" || stage === ".post";
}

function ownJobs({ jobs }: PipelineConfig): PipelineJob[] {
  return jobs.filter(({ name }) => ![JOB_NAME, `${JOB_NAME}-index`, `${JOB_NAME}-tests`].includes(name));
}

/** The stages known to exist, and whether that is all of them. Any stage that a job uses must exist somewhere. */
function stagesOf(config: PipelineConfig): { stages: string[]; isComplete: boolean } {
  const { merged, unread } = config;
  const used = ownJobs(config).map(({ keys, isPartial }) => keys.stage ?? (isPartial ? undefined : "test"));
  const isListed = merged.stages !== undefined && merged.stages !== null;
  const named = isListed ? asList(merged.stages) : unread.length > 0 ? used : DEFAULT_STAGES;
  const plain = named.filter((stage): stage is string => typeof stage === "string" && !stage.includes("$"));
  return {
    stages: plain.filter((stage) => !isEdgeStage(stage)),
    isComplete: plain.length === named.length && (isListed || unread.length === 0),
  };
}

/** Our job's stage, as a YAML scalar. A stage that the pipeline doesn't list would make the whole pipeline invalid. */
export function chooseStage(project: ProjectFiles): string {
  const config = readPipeline(PIPELINE_PATH, project);
  const stages = config ? stagesOf(config).stages : [];
  const stage = stages.includes("test") ? "test" : (stages[0] ?? "test");
  return /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][\w.-]*$/i.test(stage) ? stage : JSON.stringify(stage);
}

function workflowRulesOf({ merged: { workflow } }: PipelineConfig): unknown {
  return (isKeyMap(workflow) && workflow.rules) || undefined;
}

function unreadIncludes({ unread }: PipelineConfig): string[] {
  return unread.filter((path) => !JOB_PATHS.includes(path));
}

/** Whether a job certainly has no condition. False if an unreadable file could add one. */
function isUnconditional({ keys, isPartial }: PipelineJob, config: PipelineConfig): boolean {
  return !keys.rules && !keys.only && !keys.except && !isPartial && unreadIncludes(config).length === 0;
}

function isPlainlyInRequests(job: PipelineJob, config: PipelineConfig): boolean {
  const { rules, only, except, stage } = job.keys;
  if (isEdgeStage(stage)) return false;
  if (rules) return plainlyAllowsRequests(rules);
  if (only) return !except && !job.isPartial && asList(only).includes("merge_requests");
  // GitLab gives a job "only: [branches, tags]" unless the workflow has rules.
  return isUnconditional(job, config) && workflowRulesOf(config) !== undefined;
}

/** Whether our job is known to be safe: the project has no jobs, or one of them already runs in merge requests. */
function isPlainlyHarmless(config: PipelineConfig): boolean {
  const jobs = ownJobs(config);
  if (jobs.length === 0) return unreadIncludes(config).length === 0;
  return jobs.some((job) => isPlainlyInRequests(job, config));
}

/** Reports that our included job may give merge requests a pipeline without the project's own tests. */
function findHarm(config: PipelineConfig): JobProblem[] {
  if (isPlainlyHarmless(config)) return [];
  const jobs = ownJobs(config);
  const isSure = jobs.length > 0 && jobs.every((job) => isUnconditional(job, config));
  const cause = isSure
    ? "Ledgerline's job gives each merge request a pipeline that has none of your jobs."
    : "Can't tell whether your tests are in the pipeline that Ledgerline's job gives each merge request.";
  return [{ cause: `${cause} ${ONLY_THAT_PIPELINE}`, fix: RUN_TESTS_IN_REQUESTS, isDoubt: !isSure }];
}

/** Reports rules that may keep our job from running. `owner` names the workflow or job, for the message. */
function findRuleDoubts(rules: unknown, owner: string, branches: readonly string[]): JobProblem[] {
  const open = [
    !plainlyAllowsRequests(rules) && { what: "merge request", rule: REQUEST_RULE },
    !plainlyAllowsPushes(rules, branches) && {
      what: "push to a protected branch",
      rule: '    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"',
    },
  ].filter((one) => one !== false);
  if (open.length === 0) return [];
  const paths = unique(pathsUnderChanges(rules).map(scalarText));
  const changes =
    paths.length > 0 ? ` They have "changes", so a change outside ${someOf(paths)} may start no job of ours.` : "";
  return [
    {
      cause: `Can't tell whether the rules of ${owner} let Ledgerline judge every ${open.map(({ what }) => what).join(" and every ")}.${changes}`,
      fix: `See in GitLab that they do. Or put this first in those rules, once you know that it starts no job that must not run there:\n\n${open.map(({ rule }) => rule).join("\n")}\n`,
      isDoubt: true,
    },
  ];
}

function findWorkflowDoubts(config: PipelineConfig, branches: readonly string[]): JobProblem[] {
  const [rules, unread] = [workflowRulesOf(config), unreadIncludes(config)];
  if (rules !== undefined) return findRuleDoubts(rules, 'the "workflow"', branches);
  if (unread.length === 0) return [];
  return [
    {
      cause: `Can't tell whether a "workflow" in ${someOf(unread)} keeps Ledgerline's job from running, since that can't be read here.`,
      fix: `See in GitLab that a merge request's pipeline has the job "${JOB_NAME}".`,
      isDoubt: true,
    },
  ];
}

function findRepeatedKeys(text: string): JobProblem[] {
  return ["workflow", "include"]
    .filter((key) => repeatsKey(text, key))
    .map((key) => ({
      cause: `${PIPELINE_PATH} has the key "${key}" twice, and only the last one counts.`,
      fix: `Join them into one "${key}".`,
    }));
}

/** Finds settings that let a merge request merge without passing our job. */
function findBypasses({ keys }: PipelineJob, project: ProjectFiles): JobProblem[] {
  const when = ["manual", "on_failure"].find((value) => value === keys.when);
  const inFile = parsePipelineFile(project.read(JOB_PATH) ?? "")?.[JOB_NAME];
  const script = asList(keys.script).map(scalarText).join("\n");
  const isReplaced =
    isKeyMap(inFile) &&
    asList(inFile.script).filter(isKeyMap).length === 0 &&
    script !== asList(inFile.script).map(scalarText).join("\n");
  const problems: JobProblem[] = [];
  if (keys.allow_failure)
    problems.push({
      cause: `The job "${JOB_NAME}" has "allow_failure", so a change that it refuses can merge.`,
      fix: `Take "allow_failure" out. For a trial, write "mode: warn" in ${CONFIG_PATH}.`,
    });
  if (when)
    problems.push({
      cause: `The job "${JOB_NAME}" has "when: ${when}", so it doesn't run by itself for each merge request.`,
      fix: `Take "when: ${when}" out.`,
    });
  if (isReplaced || !runsLedgerline(script, "ci"))
    problems.push({
      cause: `The "script" of the job "${JOB_NAME}" is replaced, or ignores what "ledgerline ci" finds.`,
      fix: `Keep the script that install wrote in ${JOB_PATH}, and put your own set-up in "before_script".`,
    });
  return problems;
}

/** GitLab's clone is shallow by default, and the job can't judge in one. */
function findDepthProblems({ keys: { variables } }: PipelineJob): JobProblem[] {
  if (isKeyMap(variables) && scalarText(variables.GIT_DEPTH) === "0") return [];
  return [
    {
      cause: `Can't tell whether the job "${JOB_NAME}" has the whole history, since it doesn't set GIT_DEPTH to 0.`,
      fix: 'Put GIT_DEPTH: "0" under its "variables".',
      isDoubt: true,
    },
  ];
}

/** Remarks on a pipeline that includes our job: Auto DevOps is off, or some includes can't be read. */
function notesOn(config: PipelineConfig, text: string): string | undefined {
  const isOursAlone = blockContent(text, "hash") !== undefined && withoutBlock(text, "hash").trim() === "";
  const unread = unreadIncludes(config);
  const notes = [
    isOursAlone &&
      `${PIPELINE_PATH} holds only Ledgerline's job, and turns Auto DevOps off. If you used that, include "template: Auto-DevOps.gitlab-ci.yml" there.`,
    unread.length > 0 && `The jobs of ${someOf(unread)} can't be read here.`,
  ];
  return notes.filter(Boolean).join(" ") || undefined;
}

/** What is wrong with a job that the pipeline includes. Its owner may have edited it, or overridden its keys. */
function findJobFaults(config: PipelineConfig, project: ProjectFiles, branches: readonly string[]): JobProblem[] {
  const lost = JOB_PATHS.find(
    (path) => config.included.includes(path) && !parsePipelineFile(project.read(path) ?? "["),
  );
  if (lost) {
    const cause = `${lost} is included, but is missing or invalid, so GitLab runs no pipeline at all.`;
    return [{ cause, fix: 'Restore it from git, or take it out of "include".' }];
  }
  const job = config.jobs.find(({ name }) => name === JOB_NAME);
  if (!job)
    return [
      {
        cause: `Can't tell whether the pipeline has the job "${JOB_NAME}": its include has "rules", or the job has another name.`,
        fix: `Include ${JOB_PATH} with no "rules", and keep the job's name.`,
        isDoubt: true,
      },
    ];
  const { stages, isComplete } = stagesOf(config);
  const stage = scalarText(job.keys.stage ?? "test");
  const fix = stages[0] ? `Write "stage: ${chooseStage(project)}" in ${JOB_PATH}.` : 'Add "test" to "stages".';
  const faults: JobProblem[] = [];
  if (isEdgeStage(stage))
    faults.push({ cause: `Ledgerline's job is in the stage ${stage}, which GitLab never runs alone.`, fix });
  else if (isComplete && !stages.includes(stage))
    faults.push({ cause: `The pipeline has no stage "${stage}" for Ledgerline's job, so all of it is invalid.`, fix });
  const doubts = findRuleDoubts(job.keys.rules, `the job "${JOB_NAME}"`, branches);
  return [...faults, ...findBypasses(job, project), ...findDepthProblems(job), ...doubts];
}

/** Adds our includes to .gitlab-ci.yml. Undefined if the edit would change anything else. */
function withIncluded(source: string, paths: readonly string[]): string | undefined {
  const text = withoutBlock(source, "hash");
  if (paths.length === 0) return text;
  const edited = withListItems(source, "include", paths.map((path) => `- local: ${path}`).join("\n"));
  const [before, after] = [parsePipelineFile(text), edited === undefined ? undefined : parsePipelineFile(edited)];
  const expected = { ...before, include: [...paths.map((local) => ({ local })), ...asList(before?.include)] };
  return after && JSON.stringify(after) === JSON.stringify({ ...after, ...expected }) ? edited : undefined;
}

function notWired(...obstacles: JobProblem[]): JobWiring {
  const cause = `Ledgerline's job is not in the pipeline. ${obstacles.map((one) => one.cause).join(" ")}`;
  return { problems: [{ cause, fix: [...obstacles.map(({ fix }) => fix), ADAPT_AGAIN].join("\n") }] };
}

/** Decides whether the job can be added without harm, or says what is wrong with the one that is there. */
export function inspectWiring(project: ProjectFiles, branches: readonly string[]): JobWiring {
  const text = project.read(PIPELINE_PATH);
  if (text === undefined)
    return notWired({
      cause: `A new ${PIPELINE_PATH} would turn Auto DevOps off, so none is written.`,
      fix: `If you use neither Auto DevOps nor a pipeline file elsewhere, create ${PIPELINE_PATH}. It may be empty.`,
    });
  const config = readPipeline(PIPELINE_PATH, project);
  if (!config) return notWired({ cause: `${PIPELINE_PATH} is not valid YAML.`, fix: "Fix it." });
  const repeated = findRepeatedKeys(text);
  const doubts = findWorkflowDoubts(config, branches);
  const present = JOB_PATHS.filter((path) => path === JOB_PATH || project.read(path) !== undefined);
  const lacking = present.filter((path) => !config.included.includes(path));
  if (config.included.includes(JOB_PATH)) {
    const inBlock = JOB_PATHS.filter((path) => blockContent(text, "hash")?.includes(path));
    // A job that its owner deleted leaves the block too, since GitLab runs no pipeline that includes a missing file.
    const wanted = present.filter((path) => inBlock.includes(path) || lacking.includes(path));
    const edited = wanted.join() === inBlock.join() ? undefined : withIncluded(text, wanted);
    if (edited !== undefined) {
      const read = (path: string): string | undefined => (path === PIPELINE_PATH ? edited : project.read(path));
      const gone = inBlock.filter((path) => !wanted.includes(path));
      return { ...inspectWiring({ ...project, read }, branches), text: edited, gone };
    }
    const unwired = lacking.map((path) => ({ cause: `${path} is not included.`, fix: MAKE_A_LIST }));
    return {
      problems: [...repeated, ...findJobFaults(config, project, branches), ...findHarm(config), ...doubts, ...unwired],
      note: notesOn(config, text),
    };
  }
  const edited = withIncluded(text, lacking);
  const obstacles = [...repeated];
  if (config.jobs.some(({ name }) => name === JOB_NAME))
    obstacles.push({ cause: `It has its own job "${JOB_NAME}".`, fix: "Rename or remove that." });
  if (!isPlainlyHarmless(config))
    obstacles.push({
      cause: `It would give each merge request a pipeline, and Ledgerline can't tell that your tests would be in it. ${ONLY_THAT_PIPELINE}`,
      fix: RUN_TESTS_IN_REQUESTS,
    });
  if (stagesOf(config).stages.length === 0)
    obstacles.push({
      cause: "The project's own files show no stage that it could be in.",
      fix: `List your "stages" in ${PIPELINE_PATH}, with one that is not .pre or .post.`,
    });
  if (edited === undefined) obstacles.push({ cause: "Adding it would rewrite your lines.", fix: MAKE_A_LIST });
  if (obstacles.length > 0) return notWired(...obstacles);
  return { text: edited, problems: doubts, note: notesOn(config, text) };
}
