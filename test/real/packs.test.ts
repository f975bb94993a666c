import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { parse } from "yaml";
import { test } from "../support/fixtures.ts";
import { CHECKOUT, CONFIG, Repo } from "../support/repo.ts";
import { startGitea } from "./support/gitea.ts";

const RULE = ".agents/rules/no-drop.md";
const RECIPE = parse(/```yaml\n(.*?)```/s.exec(readFileSync(join(CHECKOUT, "docs/reference/packs.md"), "utf8"))[1]);

let gitea = null;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test("a private source's password is not kept, and the docs' job opens its update", async ({ repo, folder }) => {
  for (const name of ["rules", "shop"]) await gitea.api("POST", "/user/repos", { name, private: true });
  const { origin: server, password } = new URL(gitea.urlOf("rules"));
  const source = Repo.create(join(folder, "rules"));
  const publish = (files) => [source.commit("Share", files), source.git("push", "-q", gitea.urlOf("rules"), "main")];
  publish({ [CONFIG]: "", [RULE]: "---\nenforce:\n  - forbid-text: DROP TABLE\n---\n" });

  repo.git("config", "--global", "credential.helper", "store");
  const logged = repo.with({ LEDGERLINE_DEBUG: "1", GIT_TERMINAL_PROMPT: "0" });
  const wrong = logged.tryCli("pack", "add", "org", gitea.urlOf("rules").replace(password, `${password}x`));
  const added = logged.tryCli("pack", "add", "org", gitea.urlOf("rules"));
  expect(wrong).toExit(3, "could not fetch");
  expect(added).toExit(0, "not stored");
  expect(wrong.output + added.output).not.toContain(password);
  expect(repo.run("grep", ["-rl", password, repo.dir, repo.home]).stdout).toBe("");
  repo.commit("Take the pack");
  repo.unhooked.git("push", "-q", gitea.urlOf("shop"), "main");
  // Gitea takes a repository for empty until its queue has handled the first push.
  await expect.poll(async () => (await gitea.api("GET", "/repos/owner/shop")).data.empty).toBe(false);

  const { data } = await gitea.api("POST", "/users/owner/tokens", { name: "packs", scopes: ["write:repository"] });
  let runs = 0;
  const runJob = async () => {
    source.git("clone", "-q", gitea.urlOf("shop"), join(folder, `job-${++runs}`));
    new Repo(join(folder, `job-${runs}`), undefined, {
      TOKEN: data.sha1,
      GITHUB_SERVER_URL: server,
      GITHUB_API_URL: `${server}/api/v1`,
      GITHUB_REPOSITORY: "owner/shop",
      GITHUB_REF_NAME: "main",
    }).sh(RECIPE.jobs.update.steps.at(-1).run);
    return (await gitea.api("GET", "/repos/owner/shop/pulls")).data;
  };
  expect(await runJob()).toEqual([]);
  publish({ [RULE]: (text) => text.replace("DROP TABLE", "TRUNCATE") });
  expect(await runJob()).toMatchObject([{ head: { ref: "update-packs" }, body: "Ledger: none" }]);
  expect(await runJob()).toHaveLength(1);

  repo.git("fetch", "-q", gitea.urlOf("shop"), "update-packs:update-packs");
  expect(repo.tryCli("report", "main..update-packs")).toExit(0, "changed the rule `org/no-drop`");
});
