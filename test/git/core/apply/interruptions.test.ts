import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { applyEdits } from "../../../../src/lib/system/edits.ts";
import { test as base, expect, IN_CI, THOROUGH } from "../../../support/fixtures.ts";
import { CLI } from "../../../support/repo.ts";

const LONG = "word ".repeat(400);
const WRITERS = {
  add: ["add", "--title", "Disk full", "--body", LONG],
  promote: ["promote", "INC-OLD", "--rule", "Rotate logs.", "--into", "logs", "--body", LONG],
  "import FILE": ["import", "../lessons.md"],
  remember: ["remember", `Logs grow. ${LONG}`],
  "rfc new": ["rfc", "new", `Change ${LONG}`, "--changes", "I3"],
  merge: ["merge", "topic", "--title", "Disk full", "--body", LONG],
};
// cut-short.test.ts runs each writer again after a fault. Here another command comes next.
const writers = (THOROUGH ? ["add", "merge"] : ["add"]).map((name) => ({ name, args: WRITERS[name] }));

// Each write ends in a rename, and staging is a process, so this dies just before the nth of either.
const KILLER = `let left = Number(process.env.KILL_AT);
for (const [module, name, counts] of [["fs", "renameSync", (_, to) => !to.includes("cache")], ["child_process", "spawn", (_, args) => args.includes("update-index")]]) {
  const original = require(module)[name];
  require(module)[name] = (...args) => counts(...args) && --left < 0 ? process.kill(process.pid, "SIGKILL") : original(...args);
}`;

const test = base.extend({
  used: async ({ repo }, use) => {
    repo.commitEntry("INC-OLD");
    repo.branchWithCommit("topic");
    const lessons = [1, 2, 3, 4].map((number) => `### OPS-${number} — Title · promoted 2026-01-01\n${LONG}\n`);
    await use(repo.write({ "../killer.cjs": KILLER, "../lessons.md": lessons.join("") }));
  },
});

/** What is there can be read, in full, and makes a commit that the hooks accept. */
function expectWhole(repo) {
  const { json, stderr } = repo.tryCli("list", "--format", "json");
  expect(stderr).toBe("");
  expect(json.entries.map(({ id }) => id)).toContain("INC-OLD");
  for (const { id, path } of json.entries)
    expect(repo.read(path)).toContain(id === "INC-OLD" ? "The story." : LONG.trim());
  repo.stage();
  expect(repo.git("diff", "--cached", "--name-only")).not.toContain("tmp");
  expect(repo.tryGit("commit", "-q", "--allow-empty", "-m", "Go on")).toPass();
}

test.runIf(IN_CI).for(writers)(
  "$name, killed at each write, leaves nothing half written for the next command",
  async ({ name, args }, { used, folder }) => {
    let kills = 0;
    for (; ; kills += THOROUGH ? 1 : 2) {
      used.sh("rm -rf ../killed && cp -a . ../killed && git -C ../killed status");
      const killed = used.at("../killed");
      const { status } = killed
        .with({ KILL_AT: String(kills) })
        .run(process.execPath, ["-r", join(folder, "killer.cjs"), CLI, ...args]);
      if (status === 0) break;
      expect(status).toBe(null);
      if (name === "merge") killed.tryGit("merge", "--abort");
      killed.cli("add", "--title", "The next command", "--body", LONG);
      expectWhole(killed);
      await setImmediate();
    }
    expect(kills).toBeGreaterThan(1);
  },
);

test.runIf(THOROUGH)("add changes nothing past a limit on file size, or while git's index is locked", ({ used }) => {
  const limited = used.run("sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", process.execPath, CLI, ...WRITERS.add]);
  expect(limited).toExit(2, "size limit");
  expect(used.status).toBe("");
  expect(used.write({ ".git/index.lock": "" }).tryCli(...WRITERS.add)).toExit(2, "Another git process holds the index");
  expect(used.write({ ".git/index.lock": null }).status).toBe("");
});

test.runIf(THOROUGH)("a merge whose lesson can't be written says how to go on", ({ used }) => {
  const failed = used.run("sh", [
    "-c",
    'ulimit -f 40; exec "$@"',
    "sh",
    process.execPath,
    CLI,
    ...WRITERS.merge.slice(0, -1),
    LONG.repeat(20),
  ]);
  expect(failed).toExit(2, "size limit");
  used.sh(failed.fix);
  expect(used.tryCli(...WRITERS.merge).status).toBe(0);
});

test("a merge that git could not write is never committed, and one that rerere resolved is", ({ used, folder }) => {
  used.unhooked.commit("Move on", { "main.txt": "" });
  // The lock comes just as git starts to merge, and has gone when it returns.
  const real = used.sh("command -v git");
  used.write(
    {
      "../bin/git": `#!/bin/sh\n[ "$2" != --no-ff ] || : >.git/index.lock\n${real} "$@"\nstatus=$?\n[ "$2" != --no-ff ] || rm .git/index.lock\nexit $status\n`,
    },
    0o755,
  );
  expect(used.with({ PATH: `${folder}/bin:${used.env.PATH}` }).tryCli(...WRITERS.merge)).toExit(2, "did not start");
  expect([used.status, used.has(".git/MERGE_HEAD")]).toEqual(["", false]);

  used.unhooked.commit("Clash", { "topic.txt": "Ours." });
  used.unhooked.sh(
    "git config rerere.enabled true; git config rerere.autoUpdate true; git merge topic || echo Both. >topic.txt; git rerere; git reset -q --hard",
  );
  used.cli("merge", "topic", "--none");
  expect([used.parentsOf("HEAD").length, used.read("topic.txt")]).toEqual([2, "Both.\n"]);
});

test.runIf(THOROUGH)("eight different commands at once lose nothing", ({ used }) => {
  const names = ["add", "add", "promote", "import FILE", "import FILE", "remember", "rfc new", "rfc new"];
  // The very same words would be recorded once.
  const wordsOf = (name, at) => WRITERS[name].map((word) => `'${word.replace(LONG, `${LONG} ${at}`)}'`);
  const started = names.map((name, at) => `node ${CLI} ${wordsOf(name, at).join(" ")} & job${at}=$!`);
  used.sh([...started, ...names.map((_, at) => `wait $job${at}`)].join("\n"));
  expect(used.cli("list").split("\n")).toHaveLength(8);
  expect(used.cli("rfc", "list")).toMatch(/^0001.*\n0002/);
  expect(used.tryCli("index", "--check")).toPass();
  expect(used.status).not.toMatch(/^.[^ ]/m);
  expectWhole(used);
});

test("an undo puts the very same files back, so it needs no free space", async ({ fresh }) => {
  fresh.write({ "old/gone.md": "Gone." });
  const inodes = () => ["README.md", "old/gone.md"].map((file) => statSync(fresh.path(file)).ino);
  const before = inodes();
  const edits = new Map([
    ["new/a.md", "New."],
    ["README.md", "Edited."],
    ["old/gone.md", undefined],
  ]);
  await expect(applyEdits(fresh.dir, edits, { next: () => Promise.reject(new Error("Full")) })).rejects.toThrow("Full");
  expect(inodes()).toEqual(before);
  expect(fresh.read("README.md")).toBe("# A project\n");
  expect(readdirSync(fresh.dir, { recursive: true }).filter((name) => /^new|tmp$/.test(name))).toEqual([]);
});
