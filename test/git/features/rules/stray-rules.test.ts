import { expect, test } from "../../../support/fixtures.ts";

const RULE = "---\nenforce:\n  - forbid-text: DROP\n---\nKeep the data.\n";

test("a rule with a guard that is saved as YAML is refused, and a script beside the rules is not", ({ repo }) => {
  expect(repo.tryCommit("Script", { ".agents/rules/check.sh": "exit 0\n" })).toPass();
  expect(repo.tryCommit("Guard", { ".agents/rules/ty.yml": RULE })).toExit(1, "its name must end in .md");
});
