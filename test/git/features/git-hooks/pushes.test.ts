import { describe } from "vitest";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { amendment, CONFIG, editInvariant, entryPath, entryText, INDEX, Repo } from "../../../support/repo.ts";

const A = entryPath("INC-A");

/** Each door gives a clone whose pushes only that door judges. */
const doors = {
  "pre-push":
    (repo) =>
    (...args) =>
      repo.tryGit("push", "-q", "origin", ...args),
  "pre-receive": (repo, origin) => {
    repo.cli("hooks", "install", "--server", origin.dir);
    return (...args) => repo.tryGit("push", "-q", "--no-verify", "origin", ...args);
  },
};

describe.for(THOROUGH ? Object.keys(doors) : ["pre-push"])("%s", (door) => {
  test.runIf(THOROUGH)("a branch older than the install answers only for what is newly pushed", ({ repo, origin }) => {
    const push = doors[door](repo, origin);
    repo.switch("-c", "stable", "HEAD~1").commit("Old work", { "src/old.js": "eval(old)\n", "db/1.sql": "one\n" });
    repo.git("push", "-q", "origin", "stable");
    const rule = (path, guard) => `---\npaths: [${path}]\nenforce:\n  - ${guard}\n---\n`;
    const rules = {
      ".agents/rules/eval.md": rule("src", "forbid-text: eval"),
      ".agents/rules/db.md": rule("db", "forbid: edit"),
    };
    repo.switch("main").commit("Add rules", rules);
    repo.git("push", "-q", "origin", "main");

    expect(repo.switch("stable").tryCommit("Backport", { "db/1.sql": "two\n" }), "the file has not landed").toPass();
    expect(push("stable")).toPass();
    const bad = { "src/new.js": "eval(fresh)\n" };
    expect(repo.tryCommit("Bad", bad)).toFailWith("rule-violated");
    repo.unhooked.commit("Bad", bad);
    const refused = push("stable");
    expect(refused).toExit(1, "src/new.js");
    expect(refused.output).not.toContain("src/old.js");
    expect(repo.tryCli("check", "main..stable"), "all of it is judged when it lands").toExit(1, "src/old.js");
  });

  test("refuses a merge that lost its line in an amend, and settle fixes it", ({ repo, origin }) => {
    const push = doors[door](repo, origin);
    repo.branchWithCommit("topic");
    repo.merge("topic", "-m", "Merge\n\nLedger: none");
    expect(repo.tryGit("commit", "--amend", "-m", "Reworded")).toPass("line-missing");
    const refused = push("main");
    expect(refused).toFailWith("line-missing");

    repo.stage({ "unfinished.txt": "staged" }).sh(refused.fix);
    expect(repo.status).toBe("A  unfinished.txt");
    expect(repo.message()).toMatch(/^Ledger-For: \w{40,} none\nLedger: none - settle$/m);
    expect(push("main")).toPass();
  });

  test.runIf(IN_CI)("catches a kernel edit that came by fast-forward", ({ repo, origin }) => {
    const push = doors[door](repo, origin);
    const culprit = repo.branchWithCommit("topic", amendment());
    repo.unhooked.git("merge", "topic");
    repo.unhooked.commit("Later");
    const refused = push("main", "topic");
    expect(refused).toFailWith("kernel-no-marker");
    expect(refused.output).toContain(`in ${culprit.slice(0, 10)}`);
    repo.sh(refused.fix);
    // The marker is now in a later step than the edit, so the audit wants a waiver, and the push says which.
    const passed = push("main");
    expect(passed).toPass("kernel-no-marker");
    expect(repo.tryCli("audit")).toFailWith("kernel-no-marker");
    repo.sh(/settle it: (.*)/.exec(passed.output)[1]);
    expect(repo.tryCli("audit")).toPass("kernel-no-marker");
  });

  test.runIf(IN_CI)("guards a default branch that was renamed, and says so", ({ repo, origin }) => {
    repo.commitEntry("INC-A");
    const push = doors[door](repo, origin);
    expect(push("main")).toPass();
    repo.git("branch", "-m", "production");
    expect(push("production")).toPass();
    origin.git("symbolic-ref", "HEAD", "refs/heads/production");
    expect(push(":main")).toPass();
    expect(repo.tryCommit("Remove", { [A]: null })).toFailWith("entry-removed");
    repo.unhooked.commit("Remove");
    const refused = push("production");
    expect(refused).toFailWith("entry-removed");
    expect(refused.output).toContain("The default branch, production, is guarded in its place");
    repo.sh(refused.fix);
    repo.commit("Follow the rename", { [CONFIG]: "branches: [main, production]" });
    expect(push("production")).toPass();
  });

  // A server takes it, as rollback.test.ts shows.
  test.runIf(IN_CI && door === "pre-push")(
    "refuses the revert of a merge, and one printed command puts its entry back",
    ({ repo, origin }) => {
      const push = doors[door](repo, origin);
      repo.branchWithCommit("topic", { [A]: entryText("INC-A"), "a.txt": "a" });
      repo.merge("topic");
      expect(push("main")).toPass();
      expect(repo.tryGit("revert", "--no-edit", "-m1", "HEAD")).toPass("entry-removed");
      const refused = push("main");
      expect(refused).toFailWith("entry-removed");
      expect(refused.fix).toMatch(/^\S+ restore INC-A@\w+ --commit\n$/);
      repo.stage({ "unfinished.txt": "staged" }).sh(refused.fix);
      expect(repo.status).toBe("A  unfinished.txt");
      expect(push("main")).toPass();
      expect(origin.git("show", `main:${INDEX}`)).toContain("INC-A");
      expect(repo.has("a.txt")).toBe(false);
    },
  );

  test.runIf(IN_CI)(
    "lets no force push drop an entry, and lets topics, tags and other histories through",
    ({ repo, origin }) => {
      const push = doors[door](repo, origin);
      repo.branchWithCommit("behind");
      repo.commitEntry("INC-A");
      repo.git("tag", "-am", "Old", "old", "HEAD~1");
      repo.git("tag", "blob", "HEAD:README.md");
      repo.git("notes", "add", "-m", "A note");
      repo.git("branch", "pages", repo.git("commit-tree", "-m", "Pages", "HEAD:kernel"));
      expect(push("main")).toPass();
      expect(push("behind", "old", "blob", "pages", "refs/notes/commits")).toPass();
      expect(push("--force", "main~1:main")).toFailWith("entry-removed");
      expect(push("--force", "behind:main")).toFailWith("entry-removed");
      expect(push("--force", "main:behind", ":pages")).toPass();
    },
  );

  test("judges a new branch and a tag against the nearest protected branch", ({ repo, origin }) => {
    const push = doors[door](repo, origin);
    repo.branchWithCommit("topic", { ...editInvariant(), [CONFIG]: "mode: warn\nbranches: [topic]" });
    expect(push("topic")).toFailWith("kernel-no-marker", "kernel-version");
    expect(push("topic:refs/tags/v1")).toFailWith("kernel-no-marker", "kernel-version");
  });

  test("deletes a protected branch only if another holds its entries", ({ repo, origin }) => {
    repo.configure("branches: [main, 'release/*']");
    const push = doors[door](repo, origin);
    repo.branchWithCommit("release/1", { [A]: entryText("INC-A") });
    expect(push("main")).toPass();
    expect(push("release/1")).toPass();
    expect(push(":release/1")).toFailWith("entry-removed");
    repo.merge("release/1");
    expect(push("main", ":release/1")).toPass();
  });
});

test.runIf(THOROUGH)(
  "a first push judges the whole history, in which merges from before the adoption owe nothing",
  ({ fresh, folder }) => {
    fresh.branchWithCommit("old");
    fresh.merge("old");
    fresh.install();
    fresh.commit("Adopt");
    const origin = Repo.create(`${folder}/empty.git`, "--bare");
    fresh.cli("hooks", "install", "--server", origin.dir);
    fresh.branchWithCommit("new");
    fresh.unhooked.merge("new");
    const refused = fresh.tryGit("push", "--no-verify", origin.dir, "main");
    expect(refused).toFailWith("line-missing");
    fresh.sh(refused.fix);
    expect(fresh.tryGit("push", origin.dir, "main")).toPass();
  },
);

test("a server runs its own copy and its own earlier hook, never pushed code", ({ repo, origin }) => {
  origin.write({ "hooks/pre-receive": "#!/bin/sh\ncat >>seen\n" }, 0o755);
  const push = doors["pre-receive"](repo, origin);
  repo.unhooked.commit("Switch it off", { ".ledgerline/bin/ledgerline": "exit 0\n", ...editInvariant() });
  expect(push("main")).toFailWith("kernel-no-marker", "kernel-version", "release-modified");
  expect(origin.read("seen")).toMatch(/^\w+ \w+ refs\/heads\/main\n$/);
});

test("a force push over commits that we have never seen can't be verified", ({ repo, colleague }) => {
  colleague.commit("Theirs");
  colleague.git("push", "-q");
  repo.unhooked.commit("Ours");
  expect(repo.tryGit("push", "--force")).toExit(1, /Can't verify.*\n\n +git fetch origin/);
});

test("a force push that drops a landed amendment is told to bring it back", ({ repo, origin: _ }) => {
  repo.unhooked.commit("Amend\n\nRFC: 1", amendment());
  repo.unhooked.git("push", "-q");
  repo.git("reset", "-q", "--hard", "HEAD~1");
  repo.unhooked.commit("Other work", { "a.txt": "a" });
  repo.sh(repo.tryGit("push", "-qf").fix);
  expect(repo.tryGit("push", "-q")).toPass();
});

test("a first push asks no line of commits from before style: squash", ({ repo, folder }) => {
  repo.unhooked.commit("Plain work");
  repo.configure("merges: { style: squash }\n");
  const origin = Repo.create(`${folder}/empty.git`, "--bare");
  const unmarked = repo.unhooked.commit("No line");
  const refused = repo.tryGit("push", origin.dir, "main");
  expect(refused).toFailWith("line-missing");
  expect(refused.output).toContain(unmarked.slice(0, 10));
});

test("a server that runs pre-receive.d gets its hook there, also under safe.bareRepository", ({ repo, origin }) => {
  const dispatcher = '#!/bin/sh\nfor hook in "$0".d/*; do [ ! -x "$hook" ] || "$hook" || exit; done\n';
  origin.write({ "hooks/pre-receive.d/.keep": "" }).write({ "hooks/pre-receive": "#!/bin/sh\n" }, 0o755);
  repo.git("config", "--global", "safe.bareRepository", "explicit");
  repo.cli("hooks", "install", "--server", origin.dir);
  expect(origin.has("hooks/pre-receive.d/ledgerline")).toBe(false);

  origin.write({ "hooks.before-ledgerline/pre-receive": dispatcher });
  repo.cli("hooks", "install", "--server", origin.dir);
  expect(origin.read("hooks/pre-receive")).toBe(dispatcher);
  repo.unhooked.commit("Work\n\nLedger: TODO");
  expect(repo.tryGit("push", "--no-verify")).toFailWith("line-malformed");

  repo.cli("uninstall", "--server", origin.dir);
  expect(origin.read("hooks/pre-receive")).toBe(dispatcher);
  expect(repo.tryGit("push", "--no-verify")).toPass();
});

test("a merge whose description was wrapped passes, with prose that now starts a line", ({ repo, origin: _ }) => {
  const full = "This line of prose is so long that no further word fits on its end, see";
  repo.branchWithCommit("topic", { [entryPath("INC-A")]: entryText("INC-A"), ...amendment() }, "Work\n\nRFC: 1");
  const message = `Land\n\n${full}\nLedger: INC-GONE.\n\n${full}\nRFC: 9110.\n\nLedger: INC-A`;
  expect(repo.unhooked.merge("topic", "-m", message)).toPass();
  expect(repo.tryGit("push")).toPass();
});
