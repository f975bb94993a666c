import { expect, test } from "../support/fixtures.ts";

const [DATA, LOGS] = [".agents/rules/data.md", ".agents/rules/logs.md"];
const RULE = "---\nenforce:\n  - forbid-text: DROP\n---\nKeep the data.\n";
const LICENSED = `<!-- MIT -->\n${RULE}`;
const UNREADABLE = RULE.replace("  -", "\t-");

test("a guard that is not read is refused; once stored, it opens, fails the audit, and can be repaired", ({ repo }) => {
  const misnamed = `${LOGS}.txt`;
  expect(repo.tryCommit("Add", { [DATA]: LICENSED, [misnamed]: RULE })).toFailWith("rule-invalid", "rule-invalid");
  repo.unhooked.commit("Past the hooks", { [misnamed]: null });
  expect(repo.cli("rule", "show", "data")).toContain("Keep the data.");
  expect(repo.tryCli("audit")).toFailWith("rule-invalid");
  expect(repo.tryCommit("Work", { "a.txt": "Fine.\n" })).toPass();
  expect(repo.tryCommit("Repair", { [DATA]: RULE })).toPass();
  expect(repo.tryCommit("Break it", { "a.txt": "DROP\n" })).toFailWith("rule-violated");
});

test("nothing lands past a landed guard that can't be read, but its repair", ({ repo }) => {
  repo.unhooked.commit("Past the hooks", { [DATA]: UNREADABLE, [LOGS]: UNREADABLE });
  expect(repo.switch("-c", "topic").tryCommit("Work", { "a.txt": "DROP\n" })).toPass();
  repo.switch("main");
  expect(repo.tryCli("check", "main..topic")).toFailWith("rule-invalid", "rule-invalid");
  expect(repo.tryCommit("Repair one", { [DATA]: RULE })).toPass();
  expect(repo.tryCommit("Remove the other", { [LOGS]: null })).toPass();
  expect(repo.tryCli("check", "main..topic")).toFailWith("rule-violated");
});
