import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { pullRequest, pushed } from "../../../support/forge-events.ts";
import { commitGuardedFix } from "../../../support/guarded-fix.ts";
import { amendment, CONFIG, entryPath, entryText } from "../../../support/repo.ts";

const A = entryPath("INC-A");
const code = (first, last) => `${first}\n${"same\n".repeat(9)}${last}\n`;

/** Lands a merge of these files and an entry, and then a later edit of the same source file. */
function land(repo, files = {}) {
  repo.configure("ledger: { index: protected }");
  repo.unhooked.commit("Start", { "app.txt": code("old", "old") });
  repo.branchWithCommit("fix", { "app.txt": code("new", "old"), [A]: entryText("INC-A"), ...files });
  repo.unhooked.merge("fix", "-m", "Merge #1\n\nLedger: INC-A");
  const step = repo.head;
  repo.commit("Go on", { "app.txt": code("new", "later") });
  return step;
}

function revertOnTopic(repo, step, edits) {
  repo.unhooked
    .switch("-C", "topic", "main")
    .git("revert", "--no-commit", ...(repo.parentsOf(step)[1] ? ["-m1"] : []), step);
  repo.unhooked.commit("Any words", edits);
  repo.switch("main");
}

test("a rollback passes both jobs, is named until the refresh, and the refresh puts its entry back", ({ repo }) => {
  const step = land(repo);
  revertOnTopic(repo, step, { "app.txt": code("old", "sneaked in") });
  expect(pullRequest(repo, `This reverts commit ${step}.\n\nLedger: none`)).toExit(1, "error entry-removed");

  revertOnTopic(repo, step);
  expect(pullRequest(repo, "Reverts team/app#1")).toExit(0, "the next refresh puts the entry back");
  expect(repo.tryCli("check", "main..topic")).toExit(1, "restore INC-A");
  const before = repo.head;
  repo.unhooked.merge("topic", "-m", "Merge #2\n\nReverts team/app#1");
  expect(pushed(repo, before)).toExit(0, "warning line-missing");
  expect(repo.tryCli("audit")).toFailWith("entry-removed");
  for (const command of ["list", "stats"]) expect(repo.tryCli(command)).toExit(0, "took INC-A (Incident INC-A)");

  repo.commit("Anything", { "b.txt": "b" });
  expect([repo.read(A), repo.read("app.txt"), repo.status]).toEqual([entryText("INC-A"), code("old", "later"), ""]);
  expect(repo.tryCli("audit")).toExit(0);
});

test.runIf(THOROUGH)(
  "the server takes a rollback, but not in two commits, by force, or of its entry alone",
  ({ repo, folder }) => {
    const step = land(repo);
    repo.git("clone", "-q", "--bare", ".", `${folder}/server.git`);
    repo.cli("hooks", "install", "--server", `${folder}/server.git`);
    repo.git("remote", "add", "origin", `${folder}/server.git`);
    repo.git("fetch", "-q", "origin");
    const push = (...args) => repo.tryGit("push", "--no-verify", "origin", ...args);

    repo.unhooked.switch("-c", "halves").git("rm", "-q", A);
    repo.unhooked.commit("Drop the entry");
    expect(push("halves:main")).toExit(1, "error entry-removed");
    repo.unhooked.commit("Drop the code", { "app.txt": code("old", "later") });
    expect(push("halves:main")).toExit(1, "error entry-removed");
    expect(push("--force", `${step}^:main`)).toExit(1, "error entry-removed");

    revertOnTopic(repo, step);
    expect(repo.tryGit("push", "origin", "topic:main")).toExit(1, "restore INC-A");
    expect(push("topic:main")).toExit(0, "warning entry-removed");
    repo.unhooked.switch("--detach", "topic");
    expect(repo.tryCli("index", "--stage")).toExit(0, "Put back INC-A");
    repo.unhooked.commit("Refresh");
    expect(push("HEAD:main")).toPass();
  },
);

test.runIf(THOROUGH)("a rollback gets round neither the kernel nor a redaction", ({ repo }) => {
  repo.commitEntry("INC-OLD", {}, "Acme Corp was hit.");
  const step = land(repo, { [A]: entryText("INC-A", {}, "Acme Corp again.") });
  repo.unhooked.commit("Amend\n\nRFC: 1", { ...amendment(), "c.txt": "c" });
  revertOnTopic(repo, repo.head);
  expect(pullRequest(repo, "Reverts #3")).toExit(1, /^(?=.*error kernel-)(?=.*error line-missing)/s);

  revertOnTopic(repo, step);
  repo.unhooked.merge("topic", "-m", "Merge #2");
  repo.cli("add", "--title", "A name was taken out", "--redacts", "INC-OLD", "--remove", "Acme Corp");
  repo.commit("Redact", { "d.txt": "d" });
  const redaction = repo.head;
  expect(repo.tryCli("index", "--stage")).toExit(0, "No refresh puts it back");
  expect(repo.has(A)).toBe(false);
  revertOnTopic(repo, redaction);
  expect(pullRequest(repo, "Ledger: none")).toExit(1, "error entry-removed");
});

test.runIf(THOROUGH)("what only resembles a rollback is judged as any change", ({ repo }) => {
  const NOTE = ".agents/knowledge/a.md";
  repo.unhooked.commit("Prepare", { "b.txt": "old", [NOTE]: "Acme Corp was hit.\n" });
  repo.commitEntry("INC-OLD", {}, "Acme Corp was hit.");
  const step = land(repo, { "b.txt": "new", [NOTE]: null });
  const judged = (options) => pullRequest(repo, "Reverts #1", options);
  const amended = (script) => {
    revertOnTopic(repo, step);
    repo.unhooked.switch("topic").sh(`${script}; git commit -qa --amend --no-edit; git switch -q main`);
    return judged();
  };
  expect(amended(":")).toExit(0);
  repo.unhooked.git("branch", "lower");
  repo.unhooked.switch("lower").commit("Stack", {});
  repo.unhooked.git("rebase", "-q", "lower", "topic");
  expect(judged({ target: "lower" })).toExit(1, "error line-missing");
  for (const script of ["echo other >b.txt", "git checkout main b.txt", "chmod +x app.txt"])
    expect(amended(script), script).toExit(1, "error line-missing");
  revertOnTopic(repo, step);
  repo.unhooked.switch("topic").commit(`Waive\n\nLedger-Waive: ${step} entry-removed For good`);
  repo.switch("main");
  expect(judged()).toExit(1, "error entry-removed");

  repo.cli("add", "--title", "A name was taken out", "--redacts", "INC-OLD", "--remove", "Acme Corp");
  repo.commit("Redact");
  repo.unhooked
    .switch("-C", "topic")
    .commit("Undo", { "app.txt": code("old", "later"), "b.txt": "old", [NOTE]: "Acme Corp was hit.\n" });
  repo.switch("main");
  expect(judged()).toExit(1, "error line-missing");
});

test.runIf(THOROUGH)("a rollback loosens no config, and neither a lost entry nor a force push is one", ({ repo }) => {
  repo.unhooked.commit("Guard", {
    ".agents/rules/a.md": "---\npaths: [db]\nenforce:\n  - forbid: delete\n---\nKeep.\n",
  });
  revertOnTopic(repo, repo.commitEntry("INC-A"));
  expect(pullRequest(repo, "Reverts #1")).toExit(1, "error entry-removed");
  const step = repo.unhooked.commit("Protect", { [CONFIG]: "branches: [main, next]\n", "a.txt": "a" });
  revertOnTopic(repo, step);
  expect(pullRequest(repo, "Reverts #1")).toExit(1, /^(?=.*warning line-missing)(?=.*error kernel-)/s);

  const before = repo.unhooked.commit("Migrate", { "db/1.sql": "a" });
  repo.git("reset", "-q", "--hard", "HEAD^");
  expect(pushed(repo, before, { forced: true })).toExit(1, "error rule-violated");
});

test.runIf(THOROUGH)("the tests job only warns of the guard that a rollback takes", ({ repo }) => {
  repo.unhooked.commit("Start", { "src/key.mjs": "export const key = (path) => path;\n" });
  commitGuardedFix(repo);
  const step = repo.head;
  const verify = () => {
    repo.switch("topic");
    const run = pullRequest(repo, "Reverts #1", { command: "verify" });
    repo.switch("main");
    return run;
  };
  revertOnTopic(repo, step, { "more.txt": "more" });
  expect(verify()).toExit(1, "error rule-violated");
  revertOnTopic(repo, step);
  expect(verify()).toExit(0, "warning rule-violated");
  expect(pullRequest(repo, "Reverts #1")).toExit(0);
});
