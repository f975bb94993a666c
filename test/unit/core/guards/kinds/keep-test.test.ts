import { expect, test } from "vitest";
import { rulesEnforced } from "../../../../../src/core/checks/rules/rules-enforced.ts";
import { pathsInUse } from "../../../../../src/core/model/rules/dead-paths.ts";
import { guarded, ruleState, ruleText } from "../../../../support/change.ts";
import { wordedFor } from "../../../../support/check-table.ts";

const KEPT = "{ keep-test: a > b, in: [test/a.test.ts] }";
const bookOf = (...guards) => ruleState({ ".agents/rules/data.md": ruleText(guards) }).book;

function losing({ guard: written = KEPT, undoneIn, isHistory = false, ...enforcement }) {
  const change = guarded([written], {});
  const [rule] = change.enforcement.rules;
  const lostTests = [{ rule, guard: rule.guards[0], path: "test/a.test.ts", undoneIn }];
  return rulesEnforced.run({ ...change, isHistory, enforcement: { ...change.enforcement, lostTests, ...enforcement } });
}

const undoneIn = "src/a.ts";
const allowances = [{ value: "data on purpose" }];

test.each([
  ["a lost name", {}, ["warning"]],
  ["a lost name in a past step", { isHistory: true }, []],
  ["a name that leaves with its guard", { rulesAfter: [] }, []],
  ["an undone fix too", { undoneIn }, ["error"]],
  ["an undone fix in a past step", { undoneIn, isHistory: true }, ["error"]],
  ["an undone fix, with the guard taken out", { undoneIn, rulesAfter: [] }, ["error"]],
  ["a guard that only warns", { undoneIn, guard: KEPT.replace(" }", ", level: warn }") }, ["warning"]],
  ["a person's line", { undoneIn, allowances }, []],
  ["a merge queue, which has no description", { undoneIn, areAllowancesAssumed: true }, []],
  ["an agent's line", { undoneIn, allowances: [{ ...allowances[0], isByAgent: true }] }, ["error"]],
  ["a line with no reason", { undoneIn, allowances: [{ value: "data" }] }, ["error"]],
  ["a line for another rule", { undoneIn, allowances: [{ value: "other on purpose" }] }, ["error"]],
  ["a guard that takes none", { undoneIn, allowances, guard: KEPT.replace(" }", ", exceptions: false }") }, ["error"]],
])("%s", (_, facts, severities) => {
  expect(losing(facts).map(({ severity }) => severity)).toEqual(severities);
});

test("only a refusal offers the line that accepts it, since that line makes the test's count start again", () => {
  const [[warned], [refused]] = [losing({}), losing({ undoneIn })].map((findings) => wordedFor(findings));
  expect(warned.message).toContain('keeps the test "a > b"');
  expect(warned.advice).not.toContain("Ledger-Allow");
  expect(refused.message).toContain("undoes lines of the fix, in src/a.ts");
  expect(refused.advice).toContain("Ledger-Allow: data <reason>");
});

test.each([
  ["keep-test: a", "needs the one file"],
  ["{ keep-test: a, in: [] }", "needs the one file"],
  ["{ keep-test: a, in: [a.test.ts, b.test.ts] }", "needs the one file"],
  ["{ keep-test: a, in: ['test/*.ts'] }", "needs the one file"],
  ["{ keep-test: a, in: ['test/{a,b}.ts'] }", "needs the one file"],
  ["{ keep-test: a, in: ['!a.ts'] }", "needs the one file"],
  ["{ keep-test: a, in: [test/] }", "needs the one file"],
  ["{ keep-test: '', in: [a.test.ts] }", "needs a value"],
  ["{ keep-test: a, in: [a.test.ts], exceptions: true }", "counts without it"],
  ["{ keep-test: a, in: [a.test.ts], catches: [b] }", "only a pattern"],
])("%s is not read as a guard", (guard, cause) => {
  expect(bookOf(guard).unreadable).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});

test("a file's name may hold brackets", () => {
  expect(bookOf("{ keep-test: a, in: ['app/[id]/a.test.ts'] }").unreadable).toEqual([]);
});

test("only the paths that another guard needs can be dead", () => {
  const globsOf = (...guards) => pathsInUse(bookOf(...guards).documents).map(({ glob }) => glob);
  expect(globsOf(KEPT, "keep-fix: with-this-rule")).toEqual([]);
  expect(globsOf(KEPT, "{ forbid-text: a, in: [lib] }")).toEqual(["lib"]);
  expect(globsOf(KEPT, "forbid-text: a")).toEqual(bookOf(KEPT).documents[0].paths);
});
