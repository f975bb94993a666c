import { expect, test } from "vitest";
import { guarded, ruleState, ruleText } from "../../../../support/change.ts";
import { guardTable } from "../../../../support/check-table.ts";

const code = "rule-violated";

guardTable({
  valid: {
    "an act that is not listed": guarded(["forbid: [edit, delete]"], { "db/1.sql": [undefined, "a"] }),
  },
  invalid: {
    adding: [
      guarded(["forbid: add"], { "db/1.sql": [undefined, "a"] }),
      { code, message: "forbids adding this file", fix: "git rm -q --cached -- db/1.sql" },
    ],
    editing: [
      guarded(["forbid: Edit, delete"], { "db/1.sql": ["a", "b"] }),
      {
        code,
        message: "forbids editing this file",
        advice: "first copy out",
        fix: "git checkout 1111111111 -- db/1.sql",
      },
    ],
    deleting: [
      guarded(["forbid: [edit, delete]"], { "db/1.sql": ["a"] }),
      { code, message: "forbids deleting this file", advice: "remove the new copy" },
    ],
  },
});

test.each([
  ["forbid: [rename]", 'not "rename"'],
  ["forbid: []", "needs a value"],
  ['forbid: ","', "needs a value"],
  ["forbid: { edit: yes }", "needs a value"],
  ["forbod: [edit]", 'Did you mean "forbid"'],
])("%s is not read as a guard", (guard, cause) => {
  const { unreadable } = ruleState({ ".agents/rules/data.md": ruleText([guard]) }).book;
  expect(unreadable).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});
