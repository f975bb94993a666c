import { expect, test } from "../../../support/fixtures.ts";

test("the entries that were written for a merge outlive its abort", ({ repo }) => {
  repo.branchWithCommit("topic", { "README.md": "Theirs." });
  repo.unhooked.commit("Clash", { "README.md": "Ours." });
  const stopped = repo.tryCli("merge", "topic", "--title", "Disk full", "--body", "A long story.");
  expect(stopped).toExit(1, "restore ID");
  const [, merged] = /Ledger: (INC-\w+)/.exec(stopped.output);
  const added = repo.cli("add", "--title", "Clock drift");
  repo.cli("add", "--amend", added, "--body", "A second thought.");
  const entries = () => repo.sh("cat ledger/*/INC-*.md");
  const written = entries();

  repo.sh("git update-index -q --refresh || :; git merge --abort");
  expect(repo.status).toBe("");
  expect(repo.tryCli("restore", "INC-FORGOT")).toExit(2, `discarded ${merged}: Disk full`);
  repo.cli("restore", merged, added);
  expect(entries()).toBe(written);
  expect(repo.tryCli("restore", "INC-FORGOT").output).not.toContain("discarded");
  expect(repo.tryGit("commit", "-qm", "Record")).toPass();
  expect(repo.tryCli("index", "--check")).toPass();
});
