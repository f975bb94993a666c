import { expect, test } from "vitest";
import { rulesEnforced } from "../../../../../src/core/checks/rules/rules-enforced.ts";
import { forbidCommand } from "../../../../../src/core/guards/kinds/forbid-command.ts";
import { guarded, ruleState, ruleText } from "../../../../support/change.ts";
import { findingsOf } from "../../../../support/check-table.ts";

const PATTERNS = ["^terraform destroy", "terraform destroy"];

test.for([
  "terraform destroy",
  "terraform   'destroy' -auto-approve",
  "cd infra && terraform destroy",
  "yes | terraform destroy",
  'echo "$(terraform destroy)"',
  "echo `terraform destroy`",
  "bash -lc 'make; terraform destroy'",
  "bash -ce 'terraform destroy'",
  "eval terraform destroy",
  "env -u HOME A=1 terraform destroy",
  "sudo -u deploy timeout -s KILL 5 terraform destroy",
  "TF_LOG=1 /usr/local/bin/terraform destroy",
  "find . -name x -exec terraform destroy ';'",
  "if true; then terraform destroy; fi",
  "cat <<EOF\n$(terraform destroy)\nEOF",
])("%s is refused", (line) => {
  for (const pattern of PATTERNS) expect(forbidCommand.refuses(pattern, line)).toBe(true);
});

test.for([
  "terraform plan",
  "echo 'terraform destroy'",
  'git commit -m "never terraform destroy"',
  "sudo grep 'terraform destroy' notes.md",
  "cat <<EOF\nterraform destroy\nEOF",
  "cat <<'EOF'\n$(terraform destroy)\nEOF",
  "make # terraform destroy",
])("%s is accepted", (line) => {
  for (const pattern of PATTERNS) expect(forbidCommand.refuses(pattern, line)).toBe(false);
});

test.for([
  ["^sudo ", "sudo ls", true],
  ["^terraform", "command -v terraform", false],
  ["^\\./deploy\\.sh", "./deploy.sh now", true],
  ["^psql .*DROP TABLE", "psql -c 'BEGIN;\nDROP TABLE a'", true],
  ["--force", "git push -o 'no --force' --force", true],
  [" --force", "git push -o 'a --force' --force", true],
])("%s on %s", ([pattern, line, refuses]) => expect(forbidCommand.refuses(pattern, line)).toBe(refuses));

test("a command's pattern refuses no file", () => {
  expect(findingsOf(rulesEnforced, guarded(["forbid-command: b"], { "db/1.sql": ["a", "b"] }))).toEqual([]);
});

test.for(["a", "z"])("a command's guard in rule %s hides no file from another rule with the same paths", (name) => {
  const { documents: rules } = ruleState({
    [`.agents/rules/${name}.md`]: ruleText(["forbid-command: ^rm"]),
    ".agents/rules/data.md": ruleText(["forbid-text: DROP"]),
  }).book;
  rules.sort((one, other) => one.name.localeCompare(other.name));
  const change = guarded([], { "db/1.sql": ["a\n", "DROP\n"] }, { rules });
  expect(findingsOf(rulesEnforced, change)).toMatchObject([{ code: "rule-violated", path: "db/1.sql" }]);
});

test.for([
  ["^./deploy", "./deploy now", true],
  ["^./deploy", "./build ./deploy", false],
  ["^git commit", "./build now", false],
  [" --force", "git commit -m 'not --force' --force", true],
  [" --force", "git commit -m 'not --force'", false],
])("%s refuses %s: %s", ([pattern, line, isRefused]) => {
  expect(forbidCommand.refuses(pattern, line)).toBe(isRefused);
});
