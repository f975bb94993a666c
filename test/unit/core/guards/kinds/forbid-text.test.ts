import { expect, test } from "vitest";
import { guarded, ruleState, ruleText } from "../../../../support/change.ts";
import { guardTable } from "../../../../support/check-table.ts";

const code = "rule-violated";
const edit = (pattern, before, after) => guarded([`forbid-text: '${pattern}'`], { "db/1.sql": [before, after] });

guardTable({
  valid: {
    "a line that does not match": edit("DROP", "", "drop"),
    "a line that was there": edit("DROP", "DROP\n", "DROP\nmore\n"),
    "a line that only moved": edit("DROP", "DROP\nmore\n", "more\nDROP\n"),
    "a deletion": edit("DROP", "DROP\n", undefined),
  },
  invalid: {
    "an added line": [
      edit("DROP", "a\n", "a\n  DROP it\n"),
      { code, line: 2, message: "forbids this line: DROP it", fix: "Take the line out, and stage the file again" },
    ],
    "a second copy of an old line": [edit("DROP", "DROP\n", "DROP\nDROP\n"), { code, line: 2 }],
    "another case, under (?i)": [edit("(?i)DROP", "", "drop"), { code }],
  },
});

test.each([
  ["forbid-text: '('", "is no pattern"],
  ["forbid-text: /drop/i", "start it with (?i)"],
  ['forbid-text: "\\bx"', "single quotes"],
  ["forbid-text: ' '", "needs a value"],
  ["forbid-text: a\n    level: loud", "level"],
  ["level: warn", "belongs to a guard"],
])("%s is not read as a guard", (guard, cause) => {
  const { unreadable } = ruleState({ ".agents/rules/data.md": ruleText([guard]) }).book;
  expect(unreadable).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});
