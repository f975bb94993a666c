import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { INDEX } from "../../../support/repo.ts";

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

test.runIf(THOROUGH)("nothing lands past a landed guard that can't be read, but its repair", ({ repo }) => {
  repo.unhooked.commit("Past the hooks", { [DATA]: UNREADABLE, [LOGS]: UNREADABLE });
  expect(repo.switch("-c", "topic").tryCommit("Work", { "a.txt": "DROP\n" })).toPass();
  repo.switch("main");
  expect(repo.tryCli("check", "main..topic")).toFailWith("rule-invalid", "rule-invalid");
  expect(repo.tryCommit("Repair one", { [DATA]: RULE })).toPass();
  expect(repo.tryCommit("Remove the other", { [LOGS]: null })).toPass();
  expect(repo.tryCli("check", "main..topic")).toFailWith("rule-violated");
});

test.runIf(THOROUGH)(
  "a conflict marker in an index is reported on its line, and the printed fix takes it out",
  ({ repo }) => {
    repo.commitEntry("INC-A");
    repo.commit("Add", { [DATA]: RULE });
    const indexes = [INDEX, ".agents/rules.md"];
    const places = indexes.map((path) => `${path}:${repo.read(path).split("\n").length}\n  The index holds a conflict`);
    const expectPlaces = (...command) => {
      const run = repo.tryCli(...command);
      for (const place of places) expect(run).toExit(1, place);
      return run;
    };
    for (const path of indexes) repo.stage({ [path]: (text) => `${text}<<<<<<< HEAD\n=======\n>>>>>>> topic\n` });
    expectPlaces("check");
    expectPlaces("index", "--check");
    repo.unhooked.commit("Past the hooks");
    repo.sh(expectPlaces("audit").fix);
    expect(repo.tryCli("audit")).toPass();
  },
);
