import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CLI } from "../../../support/repo.ts";

const RULE = ".agents/rules/key.md";

/** Lands a rule whose command guards src/. */
function landCommand(repo, command, files = {}, settings = "") {
  const rule = `---\npaths: [src]\nenforce:\n  - verify: ${JSON.stringify(command)}\n${settings}---\n\nKey by locale.\n`;
  repo.write({ [RULE]: rule, ".gitignore": "dist\n.env\n", "src/key": "fixed\n", ...files }).cli("index");
  repo.unhooked.commit("Guard the key");
  repo.unhooked.git("push", "-q");
  return repo.switch("-c", "topic");
}

const push = (repo, refspec = "topic") => repo.tryGit("push", "-q", "origin", refspec);

test("an unrelated uncommitted edit changes no verdict, where the test reads build output", ({ repo, origin: _ }) => {
  landCommand(repo, "cat dist/key src/key | grep -c fixed | grep -qx 2").write({ "dist/key": "fixed\n" });
  repo.unhooked.commit("Honest work", { "src/other": "a\n" });
  repo.write({ "README.md": "Edited.\n" });
  expect(repo.tryCli("verify", "main..topic")).toExit(0, /Passed: 1 command.*scratch checkout/s);
  repo.unhooked.commit("Bug", { "src/key": "bug\n" });
  expect(repo.tryCli("verify", "main..topic")).toFailWith("rule-violated");
  expect(push(repo.write({ "README.md": "Edited again.\n" }))).toFailWith("rule-violated");
});

test("a command that fails on the target too refuses, until a person excuses it", ({ repo, origin: _ }) => {
  landCommand(repo, "echo 'make: *** Error 1'; ! grep -rq bug src", { "src/old": "bug 1\n" });
  repo.unhooked.commit("A second bug", { "src/new": "bug 2\n" });
  const refused = push(repo);
  expect(refused).toFailWith("rule-violated");
  expect(refused.output).toMatch(/It fails on \w+ too[\s\S]*Ledger-Allow: key <reason>/);
  const excusing = "Go on\n\nLedger-Allow: key it is broken on main";
  expect(repo.with({ GEMINI_CLI: "1" }).tryCommit(excusing)).toFailWith("human-only");
  repo.commit(excusing);
  expect(push(repo)).toPass("rule-violated");
});

test("a command that could not start is exit 3, and only a person can push past it", ({ repo, origin, folder }) => {
  landCommand(repo, "no-such-runner src").unhooked.commit("Work", { "src/key": "bug\n" });
  expect(repo.tryCli("verify")).toExit(3, "was not found (exit 127)");
  const skipping = repo.with({ LEDGERLINE_SKIP: "verify" });
  expect(push(skipping.with({ GEMINI_CLI: "1" }))).toExit(1, "ask a person to push");
  expect(push(skipping)).toExit(0, "not run, by LEDGERLINE_SKIP: no-such-runner src");
  expect(origin.git("rev-parse", "topic")).toBe(repo.head);

  mkdirSync(join(folder, "bin"));
  symlinkSync(repo.sh("command -v git"), join(folder, "bin/git"));
  expect(repo.with({ PATH: join(folder, "bin") }).tryCli("verify")).toExit(3, "there is no sh on the PATH");
  expect(repo.tryCli("verify", "scr")).toExit(2, "There is no file or folder scr");
  expect(repo.tryCli("verify", "main")).toExit(2, "one range, such as main..HEAD");

  repo.unhooked.commit("Edit the kernel", { "kernel/invariants.md": (text) => `${text}\nMore.\n` });
  expect(push(skipping).errors).toContain("kernel-no-marker");
});

test("a branch that began before a command landed doesn't run it, and one that drops it does", ({
  repo,
  origin: _,
}) => {
  repo.branchWithCommit("old", { "src/work": "a\n" });
  landCommand(repo, "grep -q fixed src/key").unhooked.commit("Drop the rule", { [RULE]: null, "src/key": "bug\n" });
  expect(repo.tryCli("verify", "main..topic")).toFailWith("rule-violated");
  expect(push(repo.switch("old"), "old")).toExit(0, "not run, since it landed after this branch began");
  expect(repo.tryCli("verify")).toExit(0, "No verify command applies");
});

test.runIf(THOROUGH)("no line excuses what the change itself broke", ({ repo, origin: _ }) => {
  landCommand(repo, "grep -q fixed src/key").commit("Bug\n\nLedger-Allow: key in a hurry", { "src/key": "bug\n" });
  expect(push(repo)).toFailWith("rule-violated");
});

test.runIf(THOROUGH)("a file that was never added gives no pass", ({ repo, origin: _ }) => {
  landCommand(repo, "! grep -q helper src/key || test -f helper").commit("Use a helper", { "src/key": "helper\n" });
  expect(push(repo.write({ helper: "" }))).toFailWith("rule-violated");
});

test.runIf(THOROUGH)("a pushed branch is verified where it is not checked out", ({ repo, origin: _, folder }) => {
  landCommand(repo, `touch ${folder}/ran; grep -q fixed src/key`);
  const bug = repo.commit("Bug", { "src/key": "bug\n" });
  expect(push(repo.switch("main"))).toFailWith("rule-violated");
  repo.write({ "../ran": null }).git("branch", "-qD", "topic");
  expect(push(repo, `${bug}:refs/heads/fetched`)).toExit(1, "is on no local branch, so its code is not run");
  expect(repo.has("../ran")).toBe(false);
});

test.runIf(THOROUGH)("make builds the commit's sources, not the working tree's", ({ repo, origin: _ }) => {
  const makefile = "test: dist/key\n\tgrep -q fixed dist/key\ndist/key: src/key\n\tmkdir -p dist; cp src/key dist\n";
  landCommand(repo, "make test", { Makefile: makefile }).commit("Bug", { "src/key": "bug\n" });
  repo.write({ "src/key": "fixed\n" }).sh("make test; touch -d 2020-01-01 dist/key");
  expect(push(repo)).toFailWith("rule-violated");
  expect(repo.read("dist/key")).toBe("fixed\n");
});

test.runIf(THOROUGH)(
  "a failure without an ignored folder that is too large to copy is exit 3",
  ({ repo, origin: _ }) => {
    landCommand(repo, "test -f dist/large").commit("Work", { "src/other": "a\n" });
    truncateSync(repo.write({ "dist/large": "", "README.md": "Edited.\n" }).path("dist/large"), 513 * 1024 * 1024);
    expect(repo.tryCli("verify", "main..topic")).toExit(3, "without dist, which git ignores");
  },
);

test.runIf(THOROUGH)("a guard that only warns stops no push when it can't start", ({ repo, origin: _ }) => {
  landCommand(repo, "no-such-runner", {}, "    level: warn\n").commit("Work", { "src/other": "a\n" });
  expect(push(repo)).toExit(0, "Nothing is known of it");
});

test("a killed verify leaves no copy of .env", async ({ repo: plain, origin: _, folder }) => {
  mkdirSync(join(folder, "tmp"));
  const repo = plain.with({ TMPDIR: join(folder, "tmp") });
  landCommand(repo, `cp .env ${folder}/seen; exec sleep 600`).unhooked.commit("Work", { "src/other": "a\n" });
  repo.write({ ".env": "PASSWORD=a\n", "README.md": "Edited.\n" });
  const options = { cwd: repo.dir, env: repo.env, detached: true, stdio: "ignore" };
  const child = spawn(process.execPath, [CLI, "verify", "main..topic"], options);
  await expect.poll(() => repo.has("../seen"), { timeout: 60_000 }).toBe(true);
  process.kill(-child.pid, "SIGKILL");
  await once(child, "exit");
  await expect.poll(() => readdirSync(join(folder, "tmp")), { timeout: 60_000 }).toEqual([]);
});

test.runIf(THOROUGH)("one branch's build output gives no other branch its verdict", ({ repo, origin: _ }) => {
  landCommand(repo, "grep -q fixed dist/key").commit("Bug", { "src/key": "bug\n" });
  repo.switch("main").write({ "dist/key": "fixed\n" });
  expect(repo.tryCli("verify", "main..topic")).toExit(3, "without dist, which git ignores");
});
