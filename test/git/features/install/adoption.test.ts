import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { CHECKOUT, CONFIG, editInvariant, entryPath, entryText, KERNEL, Repo } from "../../../support/repo.ts";

const INSTALL = join(CHECKOUT, "install.sh");

test("install.sh stages, and touches nothing else", ({ fresh }) => {
  const gitFolder = () => fresh.sh("find .git -type f | sort | xargs cksum");
  const before = gitFolder();
  expect(fresh.run(INSTALL, [fresh.dir])).toExit(0, "Staged");
  expect(gitFolder()).toBe(before);
  expect(
    fresh
      .git("ls-files", "--others")
      .split("\n")
      .every((path) => path.startsWith(".ledgerline/releases/")),
  ).toBe(true);
});

test("a merge is refused before anything is committed", ({ fresh }) => {
  fresh.branchWithCommit("topic");
  fresh.must(INSTALL, ["--apply", "."]);
  expect(fresh.merge("topic")).toFailWith("line-missing");
});

test("a repository with no commit yet, of type module and with an unusual branch, is governed from its first commit", ({
  folder,
}) => {
  const repo = Repo.create(join(folder, "new"), "-b", "prod").write({ "package.json": '{"type":"module"}' });
  repo.install();
  expect(repo.read(CONFIG)).toContain("branches: [prod]");
  expect(repo.tryCommit("Adopt", { [KERNEL]: "---\nversion: 1\n---\n\n## I3. Our own\n\nText.\n" })).toPass();
  expect(repo.switch("-c", "topic").tryCommit("Edit", editInvariant())).toFailWith(
    "kernel-no-marker",
    "kernel-version",
  );
});

test.runIf(THOROUGH)("on an adopting branch the kernel is a draft, and merges from before owe no line", ({ fresh }) => {
  fresh.branchWithCommit("older");
  fresh.switch("-c", "old").merge("older");
  fresh.switch("-c", "adopt", "main").install();
  fresh.commit("Adopt");
  expect(fresh.tryCommit("Draft", editInvariant())).toPass();
  expect(fresh.switch("main").merge("adopt", "-m", "Merge\n\nLedger: none")).toPass();
  expect(fresh.merge("old", "-m", "Merge\n\nLedger: none")).toPass();
});

test("a branch from before the adoption is still gated, by the copy in git's folder", ({ repo }) => {
  repo.switch("-c", "old", "HEAD~1").branchWithCommit("other");
  expect(repo.has(".ledgerline")).toBe(false);
  expect(repo.tryCommit("Plain")).toPass();
  expect(repo.merge("other")).toFailWith("line-missing");
});

test.runIf(THOROUGH)("install keeps a config, a kernel, entries and a hook that are already there", ({ fresh }) => {
  const mine = {
    [CONFIG]: "ledger: { prefix: OPS }\n",
    [KERNEL]: "# Mine\n",
    [entryPath("OPS-1")]: entryText("OPS-1"),
  };
  fresh.write(mine).write({ ".git/hooks/commit-msg": '#!/bin/sh\n! grep -q WIP "$1"\n' }, 0o755);
  fresh.install();
  for (const [path, text] of Object.entries(mine)) expect(fresh.read(path)).toBe(text);
  expect(fresh.tryCommit("WIP").status).toBe(1);
  expect(fresh.tryCommit("Adopt")).toPass();
  expect(fresh.cli("add", "--title", "It broke")).toMatch(/^OPS-\w{6}$/);
});

test("the demo plays the whole loop, whoever runs it", ({ fresh, folder }) => {
  const demo = fresh.with({ AI_AGENT: "1", GIT_DIR: "/nowhere", TMPDIR: folder }).run(INSTALL, ["--demo"]);
  expect(demo.status).toBe(0);
  expect(demo.stdout.match(/(?<=^ {2}error )\S+/gm)).toEqual([
    "line-missing",
    "rule-violated",
    "entry-edited",
    "kernel-no-marker",
    "kernel-version",
  ]);
  expect(demo.stdout).toMatch(/Proved against.*keeps the test "each locale has its own key".*guarded by cache-key/s);
  const left = fresh.at(/explore: (.*)/.exec(demo.stdout)[1]);
  expect(left.message()).toContain("RFC: 0001");
  rmSync(left.dir, { recursive: true });
});
