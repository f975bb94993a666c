import { expect, test } from "vitest";
import { rulesEnforced } from "../../../../../src/core/checks/rules/rules-enforced.ts";
import { guardText } from "../../../../../src/core/guards/guard-text.ts";
import { canRefuse } from "../../../../../src/core/guards/registry.ts";
import { hasRequirement, passageOf } from "../../../../../src/core/model/context/selection.ts";
import { takesIndexRow } from "../../../../../src/core/model/rules/trigger-index.ts";
import { guarded, ruleState, ruleText } from "../../../../support/change.ts";
import { findingsOf } from "../../../../support/check-table.ts";

const bookOf = (text) => ruleState({ ".agents/rules/data.md": text }).book;
const ruleOf = (guard, body = "") => bookOf(`---\nenforce:\n  - ${guard}\n---\n\n${body}\n`).documents[0];

test("no gate finds anything by a kept fix", () => {
  expect(findingsOf(rulesEnforced, guarded(["keep-fix: 1a2b3c4d"], { "db/1.sql": ["a", "b"] }))).toEqual([]);
});

test.each([
  ["keep-fix: 1a2b3c4d", "keep-fix: the fix 1a2b3c4d  (only warns)", false],
  ["keep-fix: with-this-rule", "keep-fix: the fix that came with this rule  (only warns)", false],
  ["{ keep-test: a > b, in: [a.test.ts] }", "keep-test: a > b  (in a.test.ts)", true],
  ["{ forbid-text: a, level: warn }", "forbid-text: a  (only warns)", false],
])("%s reads as %s", (written, text, refuses) => {
  const [guard] = ruleOf(written).guards;
  expect([guardText(guard), canRefuse(guard)]).toEqual([text, refuses]);
});

test.each([
  ["keep-fix: HEAD", "takes a commit's id"],
  ["keep-fix: 1a2b3c4d...5e6f7a8b", "takes a commit's id"],
  ["{ keep-fix: 1a2b3c4d, in: [src] }", '"in" means nothing'],
  ["{ keep-fix: 1a2b3c4d, level: error }", "only ever warns"],
  ["{ keep-fix: 1a2b3c4d, exceptions: true }", "refuses nothing"],
  ["{ keep-fix: 1a2b3c4d, spares: [a] }", "only a pattern"],
])("%s is not read as a guard", (guard, cause) => {
  expect(bookOf(ruleText([guard])).unreadable).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});

test.each([
  ["keep-fix: with-this-rule", "", { row: false, waits: false }],
  ["keep-fix: with-this-rule", "# Key by locale", { row: false, waits: false }],
  ["keep-fix: with-this-rule", "Key by locale.", { row: true, waits: true }],
  // 0.2.0 stored this rule with a row.
  ["forbid-text: a", "", { row: true, waits: false }],
])("a rule with %s and the text %j: %j", (guard, body, expected) => {
  const rule = ruleOf(guard, body);
  expect({ row: takesIndexRow(rule), waits: hasRequirement(passageOf(rule)) }).toEqual(expected);
});
