import { expect, test } from "../support/fixtures.ts";
import { CONFIG, editInvariant, entryPath, entryText, INDEX } from "../support/repo.ts";

test("a row that was stale before the change blocks nobody", ({ repo }) => {
  repo.unhooked.commit("No index", { [entryPath("INC-A")]: entryText("INC-A") });
  repo.stage({ "ledger/notes.txt": "Not an entry." });
  expect(repo.tryCli("check")).toPass();
  repo.stage({ [entryPath("INC-B")]: entryText("INC-B") });
  expect(repo.tryCli("check")).toExit(1, "(INC-B)");
});

test("a branch that makes the very change that has landed changes nothing", ({ repo }) => {
  repo.unhooked.branchWithCommit("topic", editInvariant());
  repo.unhooked.commit("The same", editInvariant());
  expect(repo.tryCli("check", "main..topic").errors).toEqual([]);
});

test("an entry that a merge drops from its own first parent is named once", ({ repo }) => {
  repo.branchWithCommit("topic");
  repo.commitEntry("INC-A");
  repo.sh(`git merge -q --no-ff --no-commit topic; git rm -q ${entryPath("INC-A")}`);
  expect(repo.tryGit("commit", "-m", "Merge\n\nLedger: none")).toFailWith("entry-removed");
});

test("an audit names what was already wrong at the adoption, and what no step alone did", ({ fresh }) => {
  const twins = { [entryPath("INC-A")]: entryText("INC-A"), "ledger/2026-11/INC-A.md": entryText("INC-A") };
  const faults = {
    "ledger/2026-11/INC-B.md": "No front matter.",
    [entryPath("INC-C")]: entryText("INC-C", { recurs: "[INC-GONE]" }),
  };
  fresh.commit("Before", { ...twins, ...faults });
  fresh.commit("Adopt", { [CONFIG]: "" });
  expect(fresh.has(INDEX)).toBe(false);
  expect(fresh.tryCli("audit")).toFailWith("entry-duplicate-id", "entry-invalid", "entry-invalid", "index-stale");
});
