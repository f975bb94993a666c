import { expect, test } from "vitest";
import { pytestSelection } from "../../../../../src/core/verify/runners/pytest.ts";
import { findTestSetup } from "../../../../../src/core/verify/runners/registry.ts";

const FILE = "packages/cache/tests/key.test.ts";
const TYPES = 'import type { Key } from "cache";\n\nconst key: Key = { path: "a" };\n';
const DECLARED = 'it("keeps the locale", () => {});\n';

test.each([
  ["of types, beside a script for other files", TYPES, 'mocha "tests/*.test.js"', undefined],
  ["of types, where only the workspace has a runner", TYPES, "tsc -p tests", undefined],
  ["made by a helper, that the script names", "checkKeys();\n", 'mocha "tests/*.test.ts"', "mocha"],
  ["made by a helper, where the runner finds its own files", "checkKeys();\n", "jest", "jest"],
  ["that declares a test, beside a script for other files", DECLARED, 'mocha "tests/*.test.js"', "mocha"],
  ["that declares a test, where only the workspace has a runner", DECLARED, "tsc -p tests", "mocha"],
])("the runner of a TypeScript test %s", async (_, text, script, runner) => {
  const files = {
    [FILE]: text,
    "packages/cache/package.json": JSON.stringify({ scripts: { test: script } }),
    "package.json": JSON.stringify({ devDependencies: { mocha: "11" } }),
  };
  expect((await findTestSetup([], FILE, async (path) => files[path]))?.runner).toBe(runner);
});

test.each([
  [undefined, []],
  [[], []],
  [["test_locale"], ["-k", "(test_locale)"]],
  [
    ["KeyTests > test_locale", "test_path"],
    ["-k", "(KeyTests and test_locale) or (test_path)"],
  ],
  [["test_path", "keeps the locale"], []],
  [["not > test_path"], []],
])("pytest is asked for %j with %j", (names, words) => {
  expect(pytestSelection(names)).toEqual(words);
});
