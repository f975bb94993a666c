import { expect, test } from "vitest";
import { followsRenames } from "../../../../src/core/model/rules/command-paths.ts";

const REMOVED = new Map([
  ["test/a.js", "tests/a.js"],
  ["test/b.js", "tests/b.js"],
  ["spec/a.js", "specs/a.js"],
  ["spec/b.js", undefined],
  ["half/a.js", "whole/a.js"],
]);

test.each([
  ["node test/a.js", "node tests/a.js", true],
  ["npm test -- ./test/", "npm test -- tests", true],
  ["tape 'test/**/*.js'", "tape 'tests/**/*.js'", true],
  ["node test/a.js", "node tests/b.js", false],
  ["node test/a.js", "node tests/a.js || true", false],
  ["node test/a.js", "echo tests/a.js", false],
  ["tape test/*.js", "tape tests/*.none", false],
  ["tape spec", "tape specs", false],
  ["tape half", "tape whole", false],
])("%s → %s only follows the renames: %s", (old, now, expected) =>
  expect(followsRenames(old, now, "", REMOVED, (path) => path === "half")).toBe(expected),
);
