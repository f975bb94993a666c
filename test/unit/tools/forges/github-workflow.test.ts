import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inspectWorkflow } from "../../../../src/tools/forges/github-workflow.ts";
import { CHECKOUT } from "../../../support/repo.ts";

const PATH = ".github/workflows/ledgerline.yml";
const SHIPPED = readFileSync(`${CHECKOUT}/templates/github/workflow.yml`, "utf8").replace("@branches@", "main");

function verdict(files, branches = ["main"]) {
  const project = { read: (path) => files[path], filesUnder: () => Object.keys(files) };
  const { problems } = inspectWorkflow(project, { path: PATH, branches });
  return problems.map(({ cause, isDoubt }) => `${isDoubt ? "doubt" : "fault"}: ${cause}`).join("\n");
}

test.for([
  ["ubuntu-latest", "self-hosted", /^$/],
  [/\n/g, "\r\n", /^$/],
  [/^on:\n.*?\n\n/ms, "on: [push, pull_request]\n", /^fault.*"edited".$/],
  [/^on:\n.*?\n\n/ms, "on: workflow_dispatch\n", /^fault.*"pull_request".*\nfault.*"push"/],
  ["branches: [main]", "tags: [v1]", /^fault.*"push"/],
  ["    types:", "    branches: [next]\n    types:", /^fault.*list main under "pull_request"/],
  ["    types:", "    paths: [src/**]\n    types:", /^doubt.*"paths"/],
  ["edited, ", "", /^fault.*"edited"/],
  [/ {4}types:.*\n/, "", /^fault.*"edited".$/],
  [", reopened", "", /^fault.*"reopened"/],
  [/ +with:\n.*\n/, "", /^fault.*"fetch-depth: 0"/],
  ["fetch-depth: 0", "fetch-depth: 50", /^fault.*"fetch-depth: 0"/],
  ["fetch-depth: 0", 'fetch-depth: "0"', /^$/],
  ["fetch-depth: 0", "fetch-depth: 1\n      - run: git fetch --unshallow", /^doubt.*whole history/],
  ["actions/checkout@", "acme/clone@", /^doubt.*whole history/],
  ["actions/checkout@", "https://code.example.org/actions/checkout@", /^$/],
  ["synchronize, ", "", /^fault.*"synchronize"/],
  ["    runs-on", "    if: github.actor != 'bot'\n    runs-on", /^doubt.*"if"/],
  ["    runs-on", "    continue-on-error: true\n    runs-on", /^fault.*"continue-on-error"/],
  ["        env:", "        continue-on-error: true\n        env:", /^fault.*"continue-on-error"/],
  ['ledgerline" ci', 'ledgerline" ci || true', /^fault.*no step/],
  ["jobs:", "jobs: [", /^fault.*invalid/],
])("a workflow where %s became %j", ([from, to, words]) => {
  const edited = SHIPPED.replace(from, to);
  expect(edited).not.toBe(SHIPPED);
  expect(verdict({ [PATH]: edited })).toMatch(words);
});

test.for([
  ['main, "release/*"', ["main", "release/*"], /^$/],
  ['"**"', ["main", "stable"], /^$/],
  ["main", ["main", "release/*"], /^fault.*list release\/\* under "push"/],
  ['main, "release/*"', ["main", "release/*", "stable"], /^fault.*list stable/],
  ['"ma*"', ["main"], /^doubt/],
  ['"**", "!main"', ["main"], /^doubt/],
  ['"v?"', ["v?"], /^doubt/],
])("a workflow for pushes to [%s], where %j are protected", ([listed, branches, words]) => {
  expect(verdict({ [PATH]: SHIPPED.replace("[main]", `[${listed}]`) }, branches)).toMatch(words);
});

test("a renamed workflow counts, and one that the forge doesn't read does not", () => {
  expect(verdict({ ".github/workflows/gate.yaml": SHIPPED })).toBe("");
  for (const path of [`${PATH}.off`, ".github/workflows/old/ledgerline.yml"])
    expect(verdict({ [path]: SHIPPED })).toMatch(/^fault.*is missing/);
});

test("the fix for a missing workflow names the program", () => {
  const { problems } = inspectWorkflow({ read: () => undefined, filesUnder: () => [] }, { path: PATH, branches: [] });
  expect(problems[0].fix).toContain(`".ledgerline/bin/ledgerline adapt --apply --take ${PATH}"`);
});
