import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";

const [CODE, TEST, RULE] = ["src/key.mjs", "test/key.test.mjs", ".agents/rules/keep-the-locale.md"];
const BUG = "export function key(path, locale) {\n  return path;\n}\n";
const FIXED = BUG.replace("return path", 'return path + "-" + locale');
const testsWith = (check, name = "key") => `import assert from "node:assert";
import { test } from "node:test";
import { ${name} } from "../${CODE}";

test("has the locale", () => {
  ${check};
});
test("passes anyway", () => {});
`;
const TESTS = testsWith('assert.equal(key("a", "de"), "a-de")');

function commitFix(repo, files = { [CODE]: FIXED, [TEST]: TESTS }, branch = undefined) {
  repo.unhooked.commit("Add the key", { [CODE]: BUG });
  if (branch) repo.switch("-c", branch);
  return repo.unhooked.commit("fix: keep the locale", files);
}

test("add --fix writes one entry and a rule that keeps the test which shows the bug", ({ repo }) => {
  const fix = commitFix(repo, { [CODE]: FIXED, [TEST]: TESTS, "CHANGELOG.md": "Fixed.\n" });
  const added = repo.tryCli("add", "--fix", "HEAD");
  expect(added).toExit(0, /without the fix: node.*'a' == 'a-de'.*Proved against \w+: 1 test fails/s);
  const id = added.stdout.trim();
  // YAML quotes an id that looks like a number.
  expect(repo.read(RULE).replaceAll('"', "")).toBe(`---
title: Keep the locale
paths: [${CODE}]
from: [${id}]
enforce:
  - keep-test: has the locale
    in: [${TEST}]
  - keep-fix: ${fix.slice(0, 12)}
---
`);
  expect(repo.cli("add", "--fix", "HEAD")).toBe(id);
  expect(repo.tryCommit("Guard it")).toPass();
  expect(repo.tryCli("rule", "prove", "keep-the-locale")).toExit(0, "holds today: 1 kept test passed");
  repo.write({ [CODE]: BUG, [TEST]: TESTS.replace("equal", "notEqual") });
  expect(repo.tryCli("rule", "prove", "keep-the-locale")).toExit(1, "does not hold today");
});

test.runIf(THOROUGH).for([
  ["no test", { [CODE]: FIXED }, "changes no test"],
  ["a test that passes anyway", { [CODE]: FIXED, [TEST]: testsWith("assert.ok(key)") }, "fails without the fix"],
  [
    "a test that merely didn't load",
    { [CODE]: `${FIXED}export const more = 1;\n`, [TEST]: testsWith("assert.ok(more)", "more") },
    "does not compile or load without the fix",
  ],
])("a fix with %s gets keep-fix alone, and is told why", ([, files, why], { repo }) => {
  commitFix(repo, files);
  const added = repo.tryCli("add", "--fix", "HEAD");
  expect(added).toExit(0, why);
  expect(added.output + repo.cli("show", added.stdout.trim())).not.toContain("Proved");
  expect(repo.read(RULE)).toMatch(/enforce:\n {2}- keep-fix: \S+\n---/);
  expect(repo.tryCli("rule", "prove", "keep-the-locale")).toExit(1, "refuses nothing");
});

test.runIf(THOROUGH)("where nothing was learned, nothing is written", ({ repo }) => {
  commitFix(repo, { [CODE]: FIXED, [TEST]: testsWith("assert.fail('always')").replace("() => {}", "assert.fail") });
  expect(repo.tryCli("add", "--fix", "HEAD")).toExit(3, "passes with the fix");
  expect(repo.tryCli("add", "--fix", "HEAD", "--recurs", "INC-7K3QXM").output).not.toContain("with the fix");
  expect(repo.tryCli("add", "--fix", "HEAD", "--forbid-text", "nowhere")).toExit(1, "Nothing was written");
  expect(repo.tryCli("add", "--title", "Key", "--verify", "true")).toExit(2, "--fix COMMIT");
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(repo.tryCli("add", "--fix", "HEAD", "--forbid-text", "return path;")).toExit(0, /Proved: .*Not kept, since/s);
});

test.runIf(IN_CI)("merge --fix lands a branch with its entry and its guard", ({ repo }) => {
  commitFix(repo, undefined, "topic");
  const merged = repo.switch("main").tryCli("merge", "topic", "--fix", "main..topic", "--rule", "Key by locale.");
  expect(merged).toExit(0, /Proved against.*Ledger: INC-|Ledger: INC-.*Proved against/s);
  expect(repo.git("show", `HEAD:${RULE}`)).toMatch(/keep-test: has the locale.*with-this-rule.*Key by locale/s);
  expect(repo.write({ [CODE]: BUG }).tryCli("verify")).toFailWith("rule-violated");
});

test.runIf(THOROUGH)("a merge and a range are fixes, and an agent's guard is a proposal", ({ repo }) => {
  commitFix(repo, undefined, "topic");
  repo.unhooked.commit("Answer the review", { [CODE]: `${FIXED}// Reviewed.\n` });
  repo.unhooked.switch("main").git("merge", "-q", "--no-ff", "-m", "Merge\n\nLedger: none", "topic");
  const [before, merge] = ["HEAD^", "HEAD"].map((name) => repo.git("rev-parse", name).slice(0, 12));
  const { json } = repo.with({ CLAUDE_CODE_CHILD_SESSION: "1" }).tryCli("add", "--fix", "HEAD", "--format", "json");
  expect(json.rule).toBe(".agents/proposals/keep-the-locale.md");
  expect(repo.read(json.rule)).toMatch(new RegExp(`keep-test: has the locale.*keep-fix: "?${merge}`, "s"));
  expect(repo.has(RULE)).toBe(false);
  expect(repo.tryCli("rule", "prove", "keep-the-locale", "--fix", "HEAD")).toExit(0, "Proved: ");
  repo.git("reset", "-q", "--hard");

  const id = repo.cli("add", "--title", "Keep the locale");
  expect(repo.cli("promote", id, "--fix", "HEAD^..HEAD", "--no-exceptions")).toBe(id);
  expect(repo.read(RULE)).toMatch(new RegExp(`${id}.*exceptions: false.*keep-fix: ${before}\\.\\.${merge}`, "s"));
});

test.runIf(THOROUGH)("an old fix is guarded where its code and its test are today", ({ repo }) => {
  const fix = commitFix(repo);
  const [code, moved] = ["lib/key.mjs", "test/locale.test.mjs"];
  repo.unhooked.commit("Move", { [CODE]: null, [TEST]: null, [code]: FIXED, [moved]: TESTS.replace(CODE, code) });
  repo.cli("add", "--fix", fix);
  expect(repo.read(RULE)).toContain(`paths: ["${code}"]`);
  expect(repo.read(RULE)).toContain(`in: ["${moved}"]`);
  // The entry would be the same, but its rule is gone.
  expect(repo.write({ [RULE]: null }).tryCli("add", "--fix", fix)).toExit(0, "Wrote the rule");
});

test.runIf(THOROUGH)("of many tests that fail without a fix, ten are kept, its own first", ({ repo }) => {
  const old = Array.from(
    { length: 11 },
    (_, at) => `test("row ${at}", () => assert.equal(key("a", "${at}"), "a-${at}"));\n`,
  );
  const [start, own] = TESTS.split(/(?=test\("has)/);
  repo.unhooked.commit("Add failing tests", { [TEST]: start + old.join("") });
  commitFix(repo, { [CODE]: FIXED, [TEST]: start + old.join("") + own, ".eslintrc.yml": "root: true\n" });
  expect(repo.tryCli("add", "--fix", "HEAD")).toExit(0, "12 tests fail without the fix, and 10 of them are kept");
  expect(repo.read(RULE)).not.toContain(".eslintrc");
  expect(repo.read(RULE).match(/keep-test: .*/g)).toHaveLength(10);
  expect(repo.read(RULE)).toContain("enforce:\n  - keep-test: has the locale");
});
