import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { pullRequest, pushed } from "../../../support/forge-events.ts";

test("a contributor with only a browser answers for an inner merge, and records an incident by the link", ({
  repo,
}) => {
  const before = repo.head;
  repo.branchWithCommit("theirs");
  repo.branchWithCommit("topic");
  repo.unhooked.switch("topic").merge("theirs");
  const inner = repo.head.slice(0, 10);
  repo.switch("main");

  const first = pullRequest(repo, "Ledger: TODO");
  expect(first).toExit(1, "This project keeps a ledger");
  expect(first.summary).toContain("(https://forge.example/team/app/blob/main/ledger/RULES.md)");
  for (const text of [first.stdout, first.summary]) {
    expect(text).toContain(`\nLedger: none\nLedger-For: ${inner} none\n`);
    expect(text).not.toContain("settle");
  }

  const [start, end] = ["Ledger: new Crash on empty input: the parser & its #1 caller (both) read", "past the end"];
  const answer = `\n\nLedger-For: ${inner} none`;
  const asked = pullRequest(repo, `${start} ${end}${answer}`);
  expect(asked).toFailWith("line-unrecorded");
  expect(asked.summary).not.toContain("Ledger: none");
  const linkIn = ({ summary }) => new URL(/\]\((https:[^)]*)\)/.exec(summary)[1]);
  // Typing a name into Gitea's empty box makes a folder of the path, which the next link must then avoid.
  const folder = linkIn(asked).searchParams.get("filename");
  repo.unhooked.switch("topic").commit("Misname", { [`${folder}/crash`]: "A story." });
  const url = linkIn(pullRequest(repo.switch("main"), `${start} ${end}${answer}`));
  expect(url.searchParams.get("filename")).not.toBe(folder);
  expect(url.pathname).toBe("/fork/app/new/topic");
  repo.unhooked.switch("topic").commit("Add", { [url.searchParams.get("filename")]: url.searchParams.get("value") });
  repo.switch("main");
  expect(pullRequest(repo, `${start} ${end}${answer}`)).toPass("index-stale");

  repo.unhooked.merge("topic", "-m", `Merge #1\n\n${start}\n${end}${answer}`);
  expect(pushed(repo, before)).toPass("index-stale");
  expect(JSON.parse(repo.tryCli("audit", "--format=json").stdout).findings.map(({ code }) => code)).toEqual([
    "index-stale",
  ]);
});

test.runIf(THOROUGH)("an entry that had landed doesn't record a new incident with its title", ({ repo }) => {
  repo.commitEntry("INC-A", { title: "A crash" });
  repo.branchWithCommit("topic");
  expect(pullRequest(repo, "Ledger: new A crash")).toFailWith("line-unrecorded");
});
