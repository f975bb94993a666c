import { expect, IN_CI, test } from "../../../support/fixtures.ts";
import { amendment, entryPath, entryText } from "../../../support/repo.ts";

const SQUASH = "merges:\n  style: squash\n";

test("merge lands a branch as one commit under style: squash, and only once", ({ repo }) => {
  const start = repo.configure(SQUASH);
  repo.git("config", "merge.ff", "false");
  repo.switch("-c", "topic").commit("Amend\n\nRFC: 0001", amendment());
  repo.commit("Record", { [entryPath("INC-A")]: entryText("INC-A") });
  repo.switch("main");

  const merge = () => repo.unhooked.tryCli("merge", "topic", "--title", "Disk full", "-m", "Land the topic");
  expect(merge()).toPass();
  expect(repo.parentsOf("HEAD")).toEqual([start]);
  expect(repo.message()).toMatch(/^Land the topic\n[\s\S]*\nRFC: 0001\nLedger: INC-\w+, INC-\w+$/);
  expect(repo.tryCli("check", `${start}..HEAD`)).toPass();
  expect(merge()).toExit(2, "already merged");
  expect(repo.status).toBe("");
});

test.runIf(IN_CI)("a squash in conflict finishes with its printed fix, and a sync keeps two parents", ({ repo }) => {
  repo.configure(SQUASH);
  repo.branchWithCommit("topic", { "a.txt": "theirs\n" });
  repo.branchWithCommit("other");
  const start = repo.commit("Clash\n\nLedger: none", { "a.txt": "ours\n" });

  const stopped = repo.tryCli("merge", "topic", "--none");
  expect(stopped).toExit(1, "Resolve the conflicts");
  expect(repo.tryCli("merge", "other", "--none")).toExit(2, "git reset --merge");
  repo.stage({ "a.txt": "both\n" }).sh(stopped.fix);
  expect(repo.parentsOf("HEAD")).toEqual([start]);
  expect(repo.message()).toMatch(/^Merge branch 'topic' \(squashed\)\n[\s\S]*^Ledger: none$/m);

  repo.switch("other").cli("merge", "main", "--none");
  expect(repo.parentsOf("HEAD")).toHaveLength(2);
});
