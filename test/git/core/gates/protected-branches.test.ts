import { describe } from "vitest";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { pullRequest } from "../../../support/forge-events.ts";
import { amendment, CONFIG, editInvariant, entryPath, entryText } from "../../../support/repo.ts";

const A = entryPath("INC-A");

describe("a second protected branch", () => {
  const twoBranches = (repo) => repo.configure("branches: [main, stable]");

  test("excuses no altered backport", ({ repo }) => {
    twoBranches(repo);
    repo.git("branch", "stable");
    repo.commitEntry("INC-A");
    repo.switch("stable").unhooked.commit("Backport", { [A]: entryText("INC-A", {}, "Another story.") });
    repo.commit("Refresh", { "ledger/RULES.md": repo.git("show", "main:ledger/RULES.md") });
    repo.branchWithCommit("topic");
    repo.switch("main");
    expect(repo.tryCli("check", "main..topic")).toFailWith("entry-edited");
    expect(pullRequest(repo, "Ledger: none")).toFailWith("entry-edited");
    const refused = repo.merge("-Xtheirs", "stable");
    expect(refused).toFailWith("entry-edited");
    repo.sh(refused.fix);
    expect(repo.tryCli("audit")).toPass();
  });

  test.runIf(IN_CI)("excuses the line of a sync merge, and no other merge's", ({ repo, origin: _ }) => {
    twoBranches(repo);
    repo.branchWithCommit("stable", { [A]: entryText("INC-A") });
    repo.unhooked.git("push", "-q", "origin", "main", "stable");
    expect(repo.merge("stable", "-m", "Merge\n\nLedger: none")).toFailWith("line-uncited-entry");
    repo.git("merge", "--abort");
    expect(repo.tryCli("merge", "stable", "--none").stdout).toBe("Ledger: none - sync\n");
    expect(repo.tryGit("push", "-q")).toPass();

    repo.unhooked.switch("stable").branchWithCommit("fix");
    repo.unhooked.merge("fix");
    repo.unhooked.git("push", "-q", "origin", "stable");
    const refused = repo.switch("main").merge("stable");
    expect(refused).toFailWith("line-missing");
    repo.sh(refused.fix);
    expect(repo.tryCli("audit")).toPass("line-uncited-entry");
  });

  test("a button's merge of it passes, and says what the audit will want", ({ repo, origin: _ }) => {
    twoBranches(repo);
    repo.branchWithCommit("stable");
    repo.unhooked.git("push", "-q", "origin", "main", "stable");
    repo.unhooked.merge("stable");
    const passed = repo.tryGit("push", "-q");
    expect(passed).toPass("line-missing");
    repo.sh(passed.fix);
    expect(repo.tryCli("audit")).toPass();
  });

  test.runIf(THOROUGH)("whose kernel was amended too needs a MAJOR above both", ({ repo }) => {
    twoBranches(repo);
    repo.branchWithCommit("stable", amendment({ invariant: "I9", rfc: "0002" }), "Amend\n\nRFC: 2");
    repo.commit("Amend\n\nRFC: 1", amendment());
    const refused = repo.merge("stable");
    expect(refused).toFailWith("kernel-version");
    repo.sh(refused.fix);
    expect(repo.tryCli("audit")).toPass();
  });

  test.runIf(THOROUGH)(
    "that takes main in and is fast-forwarded to is judged at once, and its damage can be undone",
    ({ fresh: repo, folder }) => {
      repo.git("branch", "old");
      repo.write({ [CONFIG]: "branches: [main, old]\n" }).install();
      repo.commit("Adopt");
      repo.sh(
        `git init -q --bare '${folder}/origin.git'; git remote add origin '${folder}/origin.git'; git push -q origin main old`,
      );
      repo.unhooked.switch("old").git("merge", "--no-ff", "--no-commit", "main");
      repo.commit("Merge\n\nLedger: none", editInvariant());
      const landed = repo.switch("main").tryGit("merge", "old");
      expect(landed).toPass("kernel-no-marker", "kernel-version");
      expect(landed.output).toContain("git reset --keep ORIG_HEAD");
      const refused = repo.tryGit("push", "origin", "main");
      expect(refused).toFailWith("kernel-no-marker", "kernel-version");
      repo.sh(`${/To drop the change instead: (.*)/.exec(refused.output)[1]}; git commit -m Drop`);
      expect(repo.tryGit("push", "origin", "main").status).toBe(0);
    },
  );

  test.runIf(THOROUGH)("brings a backport's spent marker back harmlessly", ({ repo }) => {
    twoBranches(repo);
    repo.git("branch", "stable");
    const hotfix = repo.commit("Amend\n\nRFC: 1", amendment());
    repo.switch("stable").git("cherry-pick", "-x", hotfix);
    repo.commit("Amend again\n\nRFC: 2", amendment({ invariant: "I9", rfc: "0002", major: 3 }));
    expect(repo.switch("main").merge("-Xtheirs", "stable")).toPass();
    expect(repo.tryCli("audit")).toPass();
  });
});

test.runIf(THOROUGH)(
  "a pull's merge and its push say what an audit will find on the second parent",
  ({ repo, colleague }) => {
    colleague.commit("Drop it", { "db/1.sql": "DROP TABLE a;\n" });
    colleague.git("push", "-q");
    repo.cli("rule", "add", "tables", "--path", "db", "--forbid-text", "DROP");
    repo.commit("Add the rule");
    expect(repo.tryGit("pull", "-q", "--no-rebase", "--no-edit")).toPass("rule-violated");
    expect(repo.tryGit("push", "-q")).toPass("rule-violated");
    expect(repo.tryCli("audit")).toFailWith("rule-violated");
  },
);

test.runIf(IN_CI)(
  "a renamed default branch is guarded while the old name lingers on the remote",
  ({ repo, origin: _ }) => {
    repo.sh("git branch -m trunk; git push -q --no-verify origin trunk");
    expect(repo.tryCli("doctor")).toExit(1, "main is renamed or gone");
    repo.commitEntry("INC-A");
    expect(repo.tryGit("push", "-q", "origin", "trunk")).toPass("branch-missing");
    repo.unhooked.commit("Remove", { [A]: null });
    expect(repo.tryGit("push", "-q", "origin", "trunk").errors).toContain("entry-removed");
  },
);

test("a default branch that was never protected stays a topic beside the protected one", ({ repo, origin: _ }) => {
  repo.sh("git switch -qc develop; git push -q --no-verify origin develop; git remote set-head origin develop");
  repo.commitEntry("INC-A");
  expect(repo.tryGit("push", "-q", "origin", "develop")).toPass();
  expect(repo.tryCommit("Drop the draft", { [A]: null })).toPass();
});

describe("where git runs no hooks", () => {
  test("merge judges by itself, and its fix finishes the merge", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.unhooked.branchWithCommit("topic", { [A]: entryText("INC-A", {}, "Softened.") });
    const before = repo.head;
    const refused = repo.unhooked.tryCli("merge", "topic", "--none");
    expect(refused).toFailWith("entry-edited");
    expect(repo.head).toBe(before);
    repo.unhooked.sh(refused.fix);
    expect([repo.parentsOf("HEAD").length, repo.read(A)]).toEqual([2, entryText("INC-A")]);
  });

  test("restore judges its own commit", ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.unhooked.branchWithCommit("topic", { [A]: entryText("INC-A", {}, "Softened.") });
    expect(repo.unhooked.tryCli("restore", "INC-A@topic", "--commit")).toFailWith("entry-edited");
    expect(repo.tryCli("restore", "inc-a")).toExit(0, "Restored and staged INC-A");
    expect(repo.status).toBe("");
    expect(repo.tryCli("restore", "INC-B")).toExit(2, "INC-B has never landed");
  });
});

test.runIf(THOROUGH)("a fix covers every finding, shown or not, and a path with a line feed", ({ repo }) => {
  const names = Array.from({ length: 60 }, (_, at) => `db/${at}.sql`).concat("db/a\nb'%s\\.sql", "db/end\n");
  const filled = (text) => Object.fromEntries(names.map((name) => [name, text]));
  repo.cli("rule", "add", "migrations", "--path", "db", "--forbid", "edit");
  repo.commit("Add the rule", filled("one\n"));
  const refused = repo.tryCommit("Edit", filled("two\n"));
  expect(refused.output).toContain("and 12 more findings");
  repo.sh(refused.fix);
  expect(repo.status).toBe("");
});

test("an unknown base says how to fetch it", ({ repo, origin, folder }) => {
  repo.branchWithCommit("topic");
  repo.unhooked.git("push", "-q", "origin", "topic");
  repo.git("clone", "-q", "--single-branch", "-b", "topic", origin.dir, `${folder}/job`);
  const job = repo.at("../job");
  for (const base of ["origin/main", "main"]) {
    const unknown = job.tryCli("check", `${base}..HEAD`);
    expect(unknown).toExit(2, "Unknown revision");
    job.sh(unknown.fix);
    expect(job.tryCli("check", `${base}..HEAD`)).toPass();
  }
});

test.runIf(THOROUGH)(
  "settle takes a message, and keeps every line within commitlint's 100 characters",
  ({ repo, origin }) => {
    const culprit = repo.unhooked.commit("Edit", editInvariant());
    repo.unhooked.git("push", "-q", "origin", "main");
    expect(origin.head).toBe(culprit);
    const why = `${"The wording was agreed at the review. ".repeat(6)}Ledger: none`;
    repo.cli("settle", culprit, "--waive", "kernel-no-marker", "--why", why);
    expect(repo.message()).toMatch(/^chore: waive kernel-no-marker in \w+\n/);
    expect(repo.message()).not.toMatch(/.{101}/);
    expect(repo.message().replace(/\s+/g, " ")).toContain(why);
    repo.cli(
      "settle",
      culprit,
      "--waive",
      "kernel-version",
      "--why",
      "Agreed",
      "--message",
      "docs(kernel): let it stand",
    );
    expect(repo.message()).toMatch(/^docs\(kernel\): let it stand\n\nLedger-Waive/);
    expect(repo.tryCli("audit")).toPass("kernel-no-marker", "kernel-version");
  },
);
