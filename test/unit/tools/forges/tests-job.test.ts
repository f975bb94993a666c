import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { forgeNamed } from "../../../../src/tools/forges/registry.ts";
import { dialectOf, draftTestsJob, isTestsJobDue } from "../../../../src/tools/forges/tests-job/job-file.ts";
import { scriptBeforeTests } from "../../../../src/tools/forges/tests-job/set-up.ts";
import { CHECKOUT } from "../../../support/repo.ts";

const projectOf = (files) => ({
  read: (path) => files[path],
  filesUnder: (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`)),
});

function draft(name, files) {
  const forge = forgeNamed(name);
  const template = readFileSync(join(CHECKOUT, "templates", dialectOf(forge).template), "utf8");
  const { path, text, note } = draftTestsJob(forge, projectOf(files), template, ["main", "release/*"]);
  const all = parse(text);
  return { path, note, text, all, job: (all.jobs ?? all)["ledgerline-tests"] };
}

const CHECK_OUT = { uses: "actions/checkout@v4" };
const workflow = (job, on = "pull_request") =>
  JSON.stringify({ on, jobs: { test: { "runs-on": "ubuntu-latest", ...job } } });
const withSteps = (...steps) => ({ steps: [CHECK_OUT, ...steps, { run: "npm test" }] });

test.for([
  ["npm test", ""],
  ["npm run test-ci", ""],
  ["npm ci && npm run test:unit", "npm ci"],
  ["pip install pytest\nCI=1 python -m pytest -q\necho done", "pip install pytest"],
  ["go vet ./... && \\\n  go test ./...", "go vet ./..."],
  ["pip install pytest", undefined],
  ["echo npm test", undefined],
  ["uv run pytest", undefined],
  ["npm run test:types", undefined],
  ["npm run testimonials", undefined],
  ["for one in a b; do\n  go test $one\ndone", undefined],
])("before the tests of %j comes %j", ([script, before]) => {
  expect(scriptBeforeTests(script)).toBe(before);
});

test("a workflow's job is copied up to its tests, with one row of its matrix and no right to write", () => {
  const { job, all, note } = draft("github", {
    ".github/workflows/ci.yml": `on: [push]
env: { TZ: UTC }
jobs:
  e2e:
    steps: [{ uses: actions/checkout@v4 }, { run: npm run test:e2e }]
  unit:
    runs-on: \${{ matrix.os }}
    permissions: { contents: write }
    strategy:
      matrix: { os: [windows-latest, ubuntu-24.04], node: [9, 24, 22] }
    services: { db: { image: postgres } }
    steps:
      - { uses: actions/checkout@v4, with: { submodules: true, token: "\${{ secrets.PAT }}", ref: main } }
      - { uses: actions/setup-node@v4, with: { node-version: "\${{ matrix.node }}" } }
      - { if: matrix.os == 'windows-latest', run: choco install make }
      - { name: Test, run: npm ci && npm test, env: { DB: "on" } }
      - run: npm publish
`,
  });
  expect(note).toContain('the job "unit" in .github/workflows/ci.yml');
  expect([all.permissions, all.on.push.branches]).toEqual([{ contents: "read" }, ["main", "release/*"]]);
  expect(job).toEqual({
    "runs-on": "ubuntu-24.04",
    services: { db: { image: "postgres" } },
    env: { TZ: "UTC" },
    "timeout-minutes": 30,
    steps: [
      { ...CHECK_OUT, with: { submodules: true, "fetch-depth": 0, "persist-credentials": false } },
      { uses: "actions/setup-node@v4", with: { "node-version": "24" } },
      { run: "npm ci", env: { DB: "on" } },
      expect.objectContaining({ env: { DB: "on" }, run: "sh .ledgerline/bin/ledgerline verify" }),
    ],
  });
});

test.for([
  ["a secret", workflow(withSteps({ run: "npm ci", env: { TOKEN: `\${{ secrets.NPM }}` } }))],
  ["a secret inside a function", workflow(withSteps({ run: `echo \${{ format('{0}', secrets.NPM) }}` }))],
  ["another job's output", workflow(withSteps({ if: "needs.changes.outputs.js", run: "npm ci" }))],
  ["another job's files", workflow(withSteps({ uses: "actions/download-artifact@v4" }))],
  ["Windows", workflow({ ...withSteps(), "runs-on": "windows-latest" })],
  ["pull_request_target", workflow(withSteps(), "pull_request_target")],
  ["no checkout", workflow({ steps: [{ run: "npm test" }] })],
  ["invalid YAML", "jobs: ["],
])("a test job with %s gives way to the lock file", ([, text]) => {
  const { job, note } = draft("github", { ".github/workflows/ci.yml": text, "package-lock.json": "{}" });
  expect(note).toContain("comes from package-lock.json");
  expect(job.steps.at(-2)).toEqual({ run: "npm ci" });
});

test("on Gitea the job goes beside the owner's workflows", () => {
  expect(draft("gitea", { ".forgejo/workflows/a.yml": "" }).path).toBe(".forgejo/workflows/ledgerline-tests.yml");
});

test("a GitLab job is copied with what it extends", () => {
  const { job } = draft("gitlab", {
    ".gitlab-ci.yml": `stages: [check]
.python: { image: "python:3.12", before_script: [pip install -e .], variables: { GIT_DEPTH: 1, A: b } }
unit: { extends: .python, stage: check, script: [make fixtures, pytest, make upload] }
`,
  });
  expect(job).toMatchObject({ stage: "check", image: "python:3.12", before_script: ["pip install -e ."] });
  expect([job.variables.GIT_DEPTH, job.variables.A, job.script[0]]).toEqual(["0", "b", "make fixtures"]);
  expect(job.script.join()).not.toMatch(/pytest|upload/);
});

test.for([
  [{ "go.mod": "" }, "golang:1", "go mod download"],
  [{ "go.mod": "", "yarn.lock": "" }, "node:22", "exit 1"],
  [{ ".gitlab-ci.yml": "unit: { needs: [build], script: [npm test] }" }, "node:22", "exit 1"],
])("on GitLab, %j gives the image %s and %j", ([files, image, line]) => {
  const { job } = draft("gitlab", files);
  expect([job.image, job.script[0]]).toEqual([image, expect.stringContaining(line)]);
});

test.for([
  [{ run: ".ledgerline/bin/ledgerline verify --range origin/main..HEAD" }, false],
  [{ run: ".ledgerline/bin/ledgerline verify || true" }, true],
  [{ run: "# ledgerline verify" }, true],
  [{ run: "ledgerline verify", "continue-on-error": true }, true],
])("with the owner's own step %j, the job is due: %s", ([step, isDue]) => {
  const project = projectOf({ ".github/workflows/ci.yml": workflow({ steps: [step] }) });
  expect(isTestsJobDue(forgeNamed("github"), project, { ownerFiles: [] })).toBe(isDue);
});
