import { expect, test } from "../support/fixtures.ts";
import { expectGate } from "../support/gate.ts";
import { editInvariant } from "../support/repo.ts";
import { installFromNpm, pathWith } from "./support/programs.ts";

const program = await installFromNpm(["simple-git-hooks@2.14.0"]);

const HOOKS = { "commit-msg": 'echo "message $1" >>"$HOME/log"', "pre-push": 'echo "push $(wc -l)" >>"$HOME/log"' };
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const log = (repo) => repo.at(repo.home).read("log");

test.for([
  ["package.json", json({ name: "app", "simple-git-hooks": HOOKS })],
  [".simple-git-hooks.json", json(HOOKS)],
  [".simple-git-hooks.cjs", `module.exports = ${json(HOOKS)}`],
  ["simple-git-hooks.mjs", `export default ${json(HOOKS)}`],
])("with its config in %s, both the gate and the project's hooks outlast its runs", ([path, config], { fresh }) => {
  const repo = fresh.with({ PATH: pathWith(program.bin) });
  repo.write({ "package.json": "{}\n", [path]: config }).sh("simple-git-hooks");
  repo.install();
  repo.commit("Adopt");
  expectGate(repo);
  repo.at(repo.home).write({ log: "" });

  repo.sh("simple-git-hooks");
  expect(repo.install()).toContain("Nothing to do");
  expect(repo.tryCli("doctor")).toExit(0, "The gate is live");
  repo.commit("Work");
  repo.sh("git init -q --bare -b main ../origin.git && git push -q ../origin.git main");
  expect(log(repo)).toBe("message .git/COMMIT_EDITMSG\npush 1\n");
  expectGate(repo);

  repo.git("clone", "-q", "../origin.git", "../clone");
  const clone = repo.at("../clone");
  clone.sh("simple-git-hooks");
  expectGate(clone);
  clone.unhooked.commit("Edit", editInvariant());
  expect(clone.tryGit("push")).toExit(1, "kernel-no-marker");

  repo.cli("uninstall");
  expect(repo.read(path)).toBe(config);
  repo.at(repo.home).write({ log: "" });
  repo.commit("Leave");
  expect(log(repo)).toBe("message .git/COMMIT_EDITMSG\n");
});

test("a hand-written hook that it preserves goes on running, and doctor runs no start-up file", ({ fresh }) => {
  const repo = fresh.with({ PATH: pathWith(program.bin) });
  repo.write({ "package.json": json({ "simple-git-hooks": { ...HOOKS, preserveUnused: ["pre-commit"] } }) });
  repo.write({ ".git/hooks/pre-commit": '#!/bin/sh\necho hand >>"$HOME/log"\n' }, 0o755).install();
  repo.sh("simple-git-hooks");
  repo.commit("Adopt");
  expect(log(repo)).toBe("hand\nmessage .git/COMMIT_EDITMSG\n");
  expectGate(repo);
  repo.write({ "rc.sh": "touch ran\n" });
  expect(repo.with({ SIMPLE_GIT_HOOKS_RC: "./rc.sh" }).tryCli("doctor")).toExit(3, "./rc.sh");
  expect(repo.has("ran")).toBe(false);
});

test("a config that only its command line names leaves doctor unable to verify", ({ fresh }) => {
  const repo = fresh.with({ PATH: pathWith(program.bin) });
  repo.write({ "tools/hooks.json": json(HOOKS) }).sh("simple-git-hooks tools/hooks.json");
  expect(repo.install()).toContain("its next run will delete");
  expect(repo.tryCli("doctor")).toExit(3, "its next run will delete");
});

test("under a global core.hooksPath, its run removes neither the gate nor the shared hooks", ({ fresh }) => {
  const repo = fresh.with({ PATH: pathWith(program.bin) });
  repo.at(repo.home).write({ "hooks/pre-commit": '#!/bin/sh\necho shared >>"$HOME/log"\n' }, 0o755);
  repo.git("config", "--global", "core.hooksPath", "~/hooks");
  repo.write({ "package.json": json({ "simple-git-hooks": HOOKS }) }).install();
  repo.sh("simple-git-hooks");
  repo.commit("Adopt");
  expect(log(repo)).toBe("shared\n");
  expectGate(repo);
  expect(repo.tryCli("doctor")).toExit(0, "The gate is live");
  repo.cli("uninstall");
  expect(repo.git("config", "core.hooksPath")).toBe("~/hooks");
});
