import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withoutBlock } from "../../../../src/lib/formats/marked-block.ts";
import { chooseStage, inspectWiring as inspectFor } from "../../../../src/tools/forges/gitlab-wiring.ts";
import { JOB, PIPELINE, WIRED, WORKFLOW } from "../../../support/gitlab-pipelines.ts";
import { CHECKOUT } from "../../../support/repo.ts";

const TEMPLATE = readFileSync(`${CHECKOUT}/templates/gitlab/job.yml`, "utf8");
const UNIT = "unit:\n  script: [make]\n";
const INCLUDE = `include:\n  - local: ${JOB}\n`;
const REMOTE = "include:\n  - project: team/ci\n    file: all.yml\n";

function project(files, stage = "test") {
  const all = { [JOB]: TEMPLATE.replace("@stage@", stage), ...files };
  return { read: (path) => all[path], filesUnder: (dir) => Object.keys(all).filter((path) => path.startsWith(dir)) };
}

const inspectWiring = (files, branches = ["main"]) => inspectFor(files, branches);
const inspect = (pipeline, branches = undefined) => inspectWiring(project({ [PIPELINE]: pipeline }), branches);
const IN_REQUEST = 'if: $CI_PIPELINE_SOURCE == "merge_request_event"';
const UNSURE = "can't tell that your tests";
const said = ({ problems }) => problems.map(({ cause, fix }) => `${cause} ${fix}`).join("\n");

test.for([
  ...WIRED,
  ["an empty file", { [PIPELINE]: "" }, "test"],
  ["CRLF", { [PIPELINE]: `stages:\n  - a\n${WORKFLOW}`.replaceAll("\n", "\r\n") }, "a"],
  ["a stage that YAML would read as a number", { [PIPELINE]: 'stages: ["1"]\n' }, '"1"'],
  [
    "stages elsewhere, and a job that shows one",
    { [PIPELINE]: `${REMOTE}${WORKFLOW}${UNIT}  stage: qa\n  rules: [${IN_REQUEST}]\n` },
    "qa",
  ],
])("a pipeline with %s takes the job, once, and can give it back", ([, files, stage]) => {
  expect(chooseStage(project(files))).toBe(stage);
  const { text, problems } = inspectWiring(project(files, stage));
  expect(problems).toEqual([]);
  expect(text).toContain(`- local: ${JOB}`);
  expect(withoutBlock(text, "hash")).toBe(files[PIPELINE]);
  expect(inspectWiring(project({ ...files, [PIPELINE]: text }, stage))).toMatchObject({ problems: [] });
  expect(inspectWiring(project({ ...files, [PIPELINE]: text }, stage)).text).toBeUndefined();
});

test.for([
  ["no file", undefined, "Auto DevOps"],
  ["a job with no rules", UNIT, UNSURE],
  ["a job for branches", `${WORKFLOW}${UNIT}  rules:\n    - if: $CI_COMMIT_BRANCH\n`, UNSURE],
  ["only: changes", `${UNIT}  only:\n    changes: [src/*]\n`, UNSURE],
  ["except alone", `${UNIT}  except: [tags]\n`, UNSURE],
  ["a job that is only sometimes in a request", `${UNIT}docs:\n  rules:\n    - changes: [docs/*]\n`, UNSURE],
  ["a request's job in .pre alone", `${UNIT}lint:\n  stage: .pre\n  only: [merge_requests]\n`, UNSURE],
  ["jobs that can't be read", `stages: [test]\n${REMOTE}`, UNSURE],
  ["a job that may get its rules from elsewhere", `stages: [test]\n${REMOTE}${WORKFLOW}${UNIT}`, UNSURE],
  ["stages that can't be read", REMOTE + WORKFLOW, "no stage"],
  ["only .pre and .post", "stages: [.pre, .post]\n", "no stage"],
  ["a stage from an input", 'spec:\n  inputs:\n    s:\n---\nstages: ["$[[ inputs.s ]]"]\n', "no stage"],
  ["include as a string", "include: a.yml\n", "must be a list"],
  ["include as a map", "include:\n  local: a.yml\n", "must be a list"],
  ["include in brackets", "include: [a.yml]\n", "must be a list"],
  ["an include list that is used twice", "include: &files\n  - a.yml\n.copy: *files\n", "must be a list"],
  ["a document that is closed", "stages: [test]\n...\n", "must be a list"],
  ["a job of our name", `${WORKFLOW}ledgerline:\n  script: [make]\n`, "its own job"],
  ["broken YAML", "stages: [a\n", "not valid YAML"],
  ["an alias with no anchor", "stages: *none\n", "not valid YAML"],
])("a pipeline with %s is left alone, with what to do", ([, pipeline, words]) => {
  const wiring = inspectWiring(project({ [PIPELINE]: pipeline, "a.yml": "" }));
  expect(wiring.text).toBeUndefined();
  expect(said(wiring)).toMatch(words);
  expect(said(wiring)).toContain(INCLUDE);
});

test("the line that is printed for jobs with no rules makes the pipeline safe", () => {
  const line = /^ +- if: .*/m.exec(said(inspect(UNIT)))[0];
  expect(inspectWiring(project({ [PIPELINE]: `${UNIT}  rules:\n${line}\n` }))).toEqual({
    text: expect.stringContaining(JOB),
    problems: [],
  });
});

test.for([
  ["hides the tests", { [PIPELINE]: INCLUDE + UNIT }, "test", "none of your jobs"],
  ["came in by a wildcard", { [PIPELINE]: `include: .gitlab/*.yml\n${UNIT}` }, "test", /^Ledgerline's job gives/],
  ["is in .pre", { [PIPELINE]: INCLUDE }, ".pre", /never runs alone.*stage: test/],
  ["is in no stage", { [PIPELINE]: `${INCLUDE}stages: [a]\n` }, "test", /all of it is invalid.*stage: a/],
  ["has lost its file", { [PIPELINE]: INCLUDE, [JOB]: undefined }, "test", "missing or invalid"],
  ["is switched off", { [PIPELINE]: `${INCLUDE}ledgerline:\n  rules: [when: never]\n` }, "test", "rules of the job"],
  [
    "the workflow keeps from requests",
    { [PIPELINE]: `${INCLUDE}workflow:\n  rules:\n    - if: $CI_COMMIT_BRANCH\n${UNIT}` },
    "test",
    /^[^\n]*judge every merge request\./,
  ],
])("an included job that %s stays, and is named", ([, files, stage, words]) => {
  const wiring = inspectWiring(project(files, stage));
  expect(wiring.text).toBeUndefined();
  expect(said(wiring)).toMatch(words);
});

test("a file that an earlier install made is said to turn Auto DevOps off", () => {
  const { text } = inspectWiring(project({ [PIPELINE]: "" }));
  expect(inspectWiring(project({ [PIPELINE]: text })).note).toContain("Auto DevOps");
});

test("the index job joins our block, once its file is there", () => {
  const index = ".gitlab/ledgerline-index.gitlab-ci.yml";
  const before = inspectWiring(project({ [PIPELINE]: WORKFLOW })).text;
  const { text } = inspectWiring(project({ [PIPELINE]: before, [index]: "" }));
  expect(text).toContain(`  - local: ${JOB}\n  - local: ${index}\n`);
  expect(withoutBlock(text, "hash")).toBe(WORKFLOW);
  expect(inspectWiring(project({ [PIPELINE]: text }))).toMatchObject({ text: before, gone: [index] });
  const byHand = text.replace(/^ *# [<>].*\n/gm, "");
  expect(said(inspectWiring(project({ [PIPELINE]: byHand })))).toContain(`${index} is included, but is missing`);
});

test("files that include each other, and jobs that extend each other, are read once", () => {
  const files = {
    [PIPELINE]: "include:\n  - a.yml\n",
    "a.yml": "include: a.yml\nx:\n  extends: y\ny:\n  extends: x\n",
  };
  expect(said(inspectWiring(project(files)))).toContain(UNSURE);
});

test.for([
  "",
  "  only: [branches]\n",
  "  rules: [if: $CI_COMMIT_BRANCH]\n",
  `  rules: [{ ${IN_REQUEST}, when: never }, if: $CI_COMMIT_BRANCH == $RELEASE_FROM]\n`,
])("no advice names a deployment with %j, or would start it for merge requests", (condition) => {
  const deploy = `publish:\n  script: [make]\n${condition}`;
  for (const pipeline of [UNIT + deploy, INCLUDE + UNIT + deploy]) {
    expect(said(inspect(pipeline))).toContain("and of no job that deploys");
    expect(said(inspect(pipeline))).not.toMatch(/publish|workflow/);
  }
  expect(inspect(`${UNIT}  rules: [${IN_REQUEST}]\n${deploy}`)).toEqual({
    text: expect.stringContaining(JOB),
    problems: [],
  });
});

const SECOND_PIPELINE = "{ if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS, when: never }";
const ON_DEFAULT = "if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH";

test.for([
  [`${IN_REQUEST}, ${SECOND_PIPELINE}, when: always`, ["main"], /^$/],
  [`if: $CI_COMMIT_TAG, if: $CI_MERGE_REQUEST_IID, ${ON_DEFAULT}`, ["main"], /^$/],
  [`${IN_REQUEST}, ${ON_DEFAULT}`, ["main", "stable"], "judge every push"],
  [`{ ${IN_REQUEST}, changes: [web/**] }, when: never`, ["main"], "a change outside web/**"],
  [`{ ${IN_REQUEST}, changes: { paths: [web/**] } }`, ["main"], "a change outside web/**"],
  [`{ ${IN_REQUEST}, exists: [Makefile] }`, ["main"], "every merge request"],
  [`{ if: $CI_COMMIT_TITLE =~ /wip/, when: never }, when: always`, ["main"], "every merge request and every push"],
  ["!reference [.elsewhere, rules], when: always", ["main"], "every merge request"],
])("a workflow with the rules %s, for %j", ([rules, branches, words]) => {
  const { text, ...before } = inspect(`workflow:\n  rules: [${rules}]\n${UNIT}`, branches);
  for (const wiring of [before, inspect(text, branches)]) {
    expect(said(wiring)).toMatch(words);
    expect(wiring.problems.filter(({ isDoubt }) => !isDoubt)).toEqual([]);
  }
});

test.for([
  ["tests whose rules are not plain", `${INCLUDE}${UNIT}  rules: [if: $RUN_TESTS]\n`, "your tests"],
  ["a file that may hold a workflow", `${REMOTE}  - ${JOB}\n${UNIT}  rules: [${IN_REQUEST}]\n`, "team/ci"],
  ["a condition on our include", `${INCLUDE}    rules: [if: $GATE]\n`, "its include"],
])("with %s, the answer is a doubt", ([, pipeline, words]) => {
  expect(inspect(pipeline).problems).toMatchObject([{ isDoubt: true, cause: expect.stringContaining(words) }]);
});

test.for([
  ["allow_failure: true", '"allow_failure"'],
  ["allow_failure: { exit_codes: [1] }", '"allow_failure"'],
  ["rules: [{ when: always, allow_failure: true }]", "Can't tell"],
  ["variables: { GIT_DEPTH: 20 }", "whole history"],
  ["variables: { CI_DEBUG: x }", /^$/],
  ["when: manual", "when: manual"],
  ["rules: [when: manual]", "Can't tell"],
  ["script: [echo ok]", "is replaced"],
  ["script: [sh .ledgerline/bin/ledgerline ci]", "is replaced"],
  ["tags: [linux], allow_failure: false", /^$/],
  ["rules: [if: $CI_MERGE_REQUEST_IID, when: manual]", "every push"],
])("our job, given %s", ([keys, words]) => {
  expect(said(inspect(`${INCLUDE}ledgerline: { ${keys} }\n`))).toMatch(words);
});

test("a job file that swallows the exit code is named", () => {
  const job = TEMPLATE.replace("@stage@", "test").replace('" ci\n', '" ci || true\n');
  expect(said(inspectWiring(project({ [PIPELINE]: INCLUDE, [JOB]: job })))).toContain("ignores what");
});

test("a second workflow is refused", () => {
  const named = `${UNIT}workflow:\n  name: ours\n`;
  for (const twice of [named + WORKFLOW, WORKFLOW + named, INCLUDE + named + WORKFLOW])
    expect(said(inspect(twice))).toContain('"workflow" twice');
});

test("every obstacle is named at once", () => {
  const files = { [PIPELINE]: `include: ci/deploy.yml\n${UNIT}`, "ci/deploy.yml": "" };
  expect(said(inspectWiring(project(files)))).toMatch(/your tests.*must be a list/s);
});
