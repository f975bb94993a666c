import { renameSync } from "node:fs";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { expectGate } from "../../../support/gate.ts";
import { PIPELINE } from "../../../support/gitlab-pipelines.ts";
import { CHECKOUT } from "../../../support/repo.ts";

const CONFIG = ".ledgerline/config.yml";
const WORKFLOW = ".github/workflows/ledgerline.yml";

test.runIf(THOROUGH)(
  "a deleted workflow and a protected branch that it lacks each fail, until their fix is run",
  ({ fresh: repo }) => {
    repo.write({ ".github/workflows/test.yml": "on: push\n" }).install();
    const deleted = repo.write({ [WORKFLOW]: null }).tryCli("doctor");
    expect(deleted).toExit(1, `${WORKFLOW} is missing`);
    repo.sh(/Run "(.*?)"/.exec(deleted.output)[1]);
    repo.write({ [CONFIG]: (text) => text.replace("[main]", "[main, stable]") });
    const unlisted = repo.tryCli("doctor");
    expect(unlisted).toExit(1, "doesn't list stable");
    repo.sh(unlisted.fix);
    expect(repo.tryCli("doctor")).toExit(0, "The gate is live");
  },
);

test("under a GitLab workflow with changes, doctor can't verify", ({ fresh: repo }) => {
  repo.write({ [PIPELINE]: "workflow:\n  rules:\n    - changes: [web/**]\nunit:\n  script: [make]\n" }).install();
  expect(repo.tryCli("doctor")).toExit(3, /\? +ci job .*outside web\/\*\*[\s\S]*Can't verify/);
});

test.runIf(IN_CI)("doctor runs neither a line above our block, nor husky's start-up file", ({ repo }) => {
  repo.must(`${CHECKOUT}/node_modules/.bin/husky`, []);
  repo.cli("hooks", "install");
  repo.write({ ".husky/pre-push": (text) => `touch ran\n${text}` });
  expect(repo.tryCli("doctor")).toExit(3, /\.husky\/pre-push may run first: pre-push\./);
  repo.at(repo.home).write({ "config/husky/init.sh": "touch ran\n" });
  expect(repo.with({ XDG_CONFIG_HOME: `${repo.home}/config` }).tryCli("doctor")).toExit(3, "init.sh");
  repo.git("config", "core.hooksPath", ".githooks");
  repo.cli("hooks", "install");
  repo.write({ ".githooks/commit-msg": (text) => text.replace("\n", "\ntouch ran\n") });
  expect(repo.tryCli("doctor")).toExit(3, ".githooks/commit-msg may run first");
  expect(repo.has("ran")).toBe(false);
});

test.runIf(THOROUGH)("under a global core.hooksPath, a checkout keeps its gate at another path", ({ repo, folder }) => {
  const home = repo.at(repo.home).write({ "hooks/pre-commit": '#!/bin/sh\necho shared >>"$HOME/log"\n' }, 0o755);
  repo.git("config", "--global", "core.hooksPath", "~/hooks");
  repo.cli("hooks", "install");
  repo.git("worktree", "add", "-q", "../on-host");

  const HOME = `${folder}/other-home`;
  repo.at(HOME).write({ ".gitconfig": home.read(".gitconfig").replace(/.*hooksPath.*/, "") });
  const inContainer = repo.at("../mount [1]").with({ HOME, GIT_CONFIG_GLOBAL: `${HOME}/.gitconfig` });
  renameSync(repo.dir, inContainer.dir);
  expectGate(inContainer);
  expect(inContainer.tryCli("doctor")).toExit(0, "The gate is live");
  inContainer.git("worktree", "add", "-q", "../in-container");
  expectGate(inContainer.at("../in-container"));
  expect(home.has("log")).toBe(false);

  renameSync(inContainer.dir, repo.dir);
  expect(repo.cli("hooks", "install")).toBe("The hooks are already installed.");
  expectGate(repo.at("../on-host"));
  expect(home.read("log")).toContain("shared");

  repo.git("config", "core.hooksPath", ".githooks");
  repo.cli("hooks", "install");
  expect(repo.at("../on-host").git("config", "core.hooksPath")).toBe(".githooks");
});

test.runIf(THOROUGH)("a workflow lists each choice of a protected branch's braces", ({ fresh }) => {
  fresh.git("remote", "add", "origin", "git@github.com:example/project.git");
  fresh.install();
  fresh.write({ ".ledgerline/config.yml": "branches: [main, 'release/{1,2}.*']\n" });
  fresh.cli("adapt", "--apply");
  expect(fresh.read(".github/workflows/ledgerline.yml")).toMatch(
    /branches: \[main, .release\/1\.\*., .release\/2\.\*.\]/,
  );
  expect(fresh.tryCli("doctor").output).not.toContain('"branches"');
});

test("a config that can't be read is the only failure, whatever it would have said", ({ fresh: repo }) => {
  repo.git("remote", "add", "origin", "git@github.com:example/project.git");
  repo.git("branch", "-m", "master");
  repo.install();
  repo.write({ [CONFIG]: (text) => text.replace("mode: ", "mode:") });
  const { output } = repo.tryCli("doctor");
  expect(output.match(/^FAIL +\w+/gm)).toEqual([expect.stringContaining("config")]);
});
