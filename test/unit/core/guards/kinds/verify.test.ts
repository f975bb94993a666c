import { expect, test } from "vitest";
import { rulesEnforced } from "../../../../../src/core/checks/rules/rules-enforced.ts";
import { guarded, ruleState, ruleText } from "../../../../support/change.ts";
import { findingsOf, wordedFor } from "../../../../support/check-table.ts";

const change = guarded(["verify: npm test"], { "db/1.sql": ["a", "b"] });

test("a command refuses no file", () => {
  expect(findingsOf(rulesEnforced, change)).toEqual([]);
});

test("a command that failed is named, with the way to try it again", () => {
  const [rule] = change.enforcement.rules;
  const finding = { code: "rule-violated", rule, guard: rule.guards[0], how: "verify", quoted: "npm test" };
  const [{ message, fix }] = wordedFor([finding]);
  expect(message).toContain("needs this to pass, and it failed: npm test");
  expect(fix).toContain("try it again with: ledgerline verify");
});

test.each([
  ["verify: ''", "needs a value"],
  ["verify: [[a]]", "needs a value"],
])("%s is not read as a guard", (guard, cause) => {
  const { unreadable } = ruleState({ ".agents/rules/data.md": ruleText([guard]) }).book;
  expect(unreadable).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});
