import { expect, test } from "vitest";
import { gitea } from "../../../../src/tools/forges/gitea.ts";
import { FORGES, forgeOfRemote } from "../../../../src/tools/forges/registry.ts";

test.each([
  ["git@codeberg.org:team/app.git", "gitea"],
  ["https://forgejo.example.com/team/app", "gitea"],
  ["ssh://git@gitea.example.com:2222/team/app", "gitea"],
  ["git@github.com:codeberg.org/gitea.git", "github"],
  ["https://notcodeberg.org/team/app", undefined],
])("%s is on %s", (url, name) => {
  expect(forgeOfRemote(url)?.name).toBe(name);
});

test.each(["GITEA_ACTIONS", "FORGEJO_ACTIONS"])("%s wins over the GitHub variables beside it", (name) => {
  const env = { [name]: "true", GITHUB_ACTIONS: "true", GITHUB_EVENT_NAME: "push" };
  expect(FORGES.find(({ isJob }) => isJob(env))).toBe(gitea);
});

test.each([
  [[], ".gitea"],
  [[".github"], ".github"],
  [[".github", ".gitea"], ".gitea"],
  [[".gitea", ".forgejo"], ".forgejo"],
])("with workflows in %j, the job goes to %s, and hides none", (folders, chosen) => {
  const has = (path) => folders.some((folder) => path === `${folder}/workflows`);
  expect(gitea.layout.jobPath(has)).toBe(`${chosen}/workflows/ledgerline.yml`);
});

test.each([
  [".ledgerline/", String.raw`\\.ledgerline/.*`],
  ["my docs/c++.md", String.raw`my\ docs/c\\+\\+\\.md`],
])("CODEOWNERS names %s as %s", (path, pattern) => {
  expect(gitea.layout.ownersPattern(path)).toBe(pattern);
});

test("install names the buttons to turn off only where each commit owes a line", () => {
  expect(gitea.settingsAdvice("squash")).toContain('turn off "Rebase, then fast-forward"');
  expect(gitea.settingsAdvice("merge")).not.toContain("turn off");
});
