import { expect, test } from "vitest";
import { isTestPath } from "../../../../src/core/model/rules/test-paths.ts";
import { samplesFromFix } from "../../../../src/features/prove/fix-samples.ts";

test.each([
  ["test.js", true],
  ["src/a.spec.tsx", true],
  ["pkg/testdata/a.json", true],
  ["conftest.py", true],
  ["src/latest.js", false],
  ["src/testing.py", false],
  ["contest/a.go", false],
  ["src/ab-test.ts", false],
  ["src/test-runner.js", false],
  ["pkg/test_helpers.go", false],
  ["pkg/key_test.go", true],
  ["src/key.spec.tsx", true],
  ["test.js", true],
])("%s is a test's path: %s", (path, expected) => expect(isTestPath(path)).toBe(expected));

test.each([
  [
    "forbid-text",
    "key\\(id\\)",
    "a();\n  get(key(id));\n",
    "a();\n  get(key(id, locale));\n",
    "get(key(id));",
    "get(key(id, locale));",
  ],
  ["require-text", "locale", "get(id);\n", "get(id, locale);\n", "get(id);", "get(id, locale);"],
  ["forbid-match", "catch \\{\\s*\\}", "catch {\n}\n", "catch (e) {\n}\n", "catch {\n}", "catch (e) {"],
])("%s takes its samples from the fix", (kind, value, before, after, caught, spared) => {
  expect(samplesFromFix({ kind, value }, [{ path: "a", before, after }])).toEqual({
    catches: [caught],
    spares: [spared],
  });
});
