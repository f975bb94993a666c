import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { FORGES, forgeOfRemote } from "../../../../src/tools/forges/registry.ts";
import { CHECKOUT } from "../../../support/repo.ts";

test.for(FORGES)("$name has its job's template", ({ job }) => {
  expect(existsSync(`${CHECKOUT}/templates/${job.template}`)).toBe(true);
});

test.for([
  ["https://github.com/team/app.git", "github"],
  ["ssh://git@gitlab.example.org:2222/team/app.git", "gitlab"],
  ["github-work:team/app.git", "github"],
  ["git@gitlab.com:github-team/app.git", "gitlab"],
  ["git@github.com:gitlab-tools/app.git", "github"],
  ["https://gitlab-ci-token:secret@github.com/team/app.git", "github"],
  ["https://example.org/github/app.git", undefined],
  ["/srv/git/gitlab/app.git", undefined],
])("the remote %s is on %s", ([url, name]) => {
  expect(forgeOfRemote(url)?.name).toBe(name);
});

test.for([
  [[".github/workflows/test.yml"], "github"],
  [[".github/workflows/test.yml", ".gitlab-ci.yml"], "gitlab"],
  [[".github/instructions/ledgerline/a.instructions.md"], undefined],
  [[".github/instructions/ledgerline/a.instructions.md", ".github/CODEOWNERS"], "github"],
  [["README.md"], undefined],
])("a project with %j is on %s", ([paths, name]) => {
  const listFilesUnder = (folder) => paths.filter((path) => path.startsWith(`${folder}/`));
  const has = (path) => paths.includes(path) || listFilesUnder(path).length > 0;
  expect(FORGES.find(({ isUsedBy }) => isUsedBy({ has, filesUnder: listFilesUnder }))?.name).toBe(name);
});

test.for([
  [{ GITHUB_ACTIONS: "true" }, "github"],
  [{ GITLAB_CI: "true" }, "gitlab"],
  [{ GITHUB_ACTIONS: "true", CI_COMMIT_SHA: "abc" }, "github"],
  [{ CI: "true" }, undefined],
])("a job with %j is on %s", ([env, name]) => {
  expect(FORGES.find(({ isJob }) => isJob(env))?.name).toBe(name);
});
