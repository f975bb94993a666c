import { expect, test } from "vitest";
import { patternDoubt } from "../../../../src/core/guards/patterns/pattern.ts";
import { commentedOutAdvice, pastedCodeAdvice } from "../../../../src/core/guards/patterns/pattern-advice.ts";

const FILES = [{ path: "a.js", text: "// Keep this.\nif (flags[key]) {\n  isFlag(key);\n}\n" }];

test.each([
  ["isFlag(key)", "isFlag\\(key\\)"],
  ["if (flags[key]) {", "if \\(flags\\[key\\]\\) \\{"],
  ["isFlag", undefined],
  ["other(key)", undefined],
])("%s as pasted code is written %s", (value, escaped) => {
  for (const kind of ["forbid-text", "require-text"])
    expect(pastedCodeAdvice({ kind, value }, FILES)?.split("write: ")[1]).toBe(escaped);
});

test.each([
  ["isFlag", true],
  ["(?<!//.*)isFlag", false],
  ["^\\s*isFlag", false],
  ["Keep this", false],
])("%s misses its line being commented out: %s", (value, expected) =>
  expect(commentedOutAdvice({ kind: "require-text", value }, FILES) !== undefined).toBe(expected),
);

test.each([
  ["a || b", true],
  ["if (a || b)", true],
  ["a|", true],
  ["|a", true],
  ["a \\|\\| b", false],
  ["colo(u|)r|[||]", false],
])("%s has an empty choice: %s", (pattern, expected) =>
  expect(patternDoubt(pattern)?.includes("empty choice") ?? false).toBe(expected),
);
