import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesPath } from "../../../../src/lib/formats/globs/glob.ts";
import { shellPatternOfWord, shellPatternsOf } from "../../../../src/lib/formats/globs/shell-pattern.ts";
import { holds } from "../../../support/properties.ts";

/** As `case PATH in PATTERN | PATTERN/*)` does. */
function covers(patterns, path) {
  const sourceOf = (pattern) => pattern.replaceAll(".", "\\.").replaceAll("*", ".*");
  return patterns.some((pattern) => new RegExp(`^${sourceOf(pattern)}(?:/.*)?$`, "s").test(path));
}

test.each([
  ["ledger", ["ledger"]],
  ["./", ["*"]],
  ["src/**", ["src"]],
  ["*.sql", ["*.sql", "*/*.sql"]],
  ["db/**/*.{sql,rb}", ["db/*/*.*sql*rb*", "db/*.sql", "db/*.rb"]],
  ["app/[id]/page.tsx", ["app*"]],
  ["/.[Aa]/[Bb]", [".[Aa]/[Bb]", ".*Aa*/*Bb*"]],
  ["[Ab]", ["*"]],
  ["café", ["caf*"]],
  ["src lib", ["src*lib", "src", "lib"]],
])("%s is watched as %j", (glob, patterns) => {
  expect(shellPatternsOf([glob])).toEqual(patterns);
});

test("many globs are watched as their folders", () => {
  const globs = Array.from({ length: 500 }, (_, at) => `src/part-${at}/**/*.ts`);
  expect(shellPatternsOf([...globs, "**/.agents"])).toEqual(["src", ".agents", "*/.agents"]);
  expect(shellPatternsOf(globs.map((glob) => glob.slice(4)))).toEqual(["*"]);
});

test("a word is matched in any case", () => {
  expect(shellPatternOfWord("a-b:")).toBe("*[Aa]-[Bb]:*");
});

test("the patterns cover every path that the glob covers, and hold nothing that sh could misread", () => {
  const textOf = (pieces) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((all) => all.join(""));
  const names = ["a", "b", "/", "/", "é", "e\u0301", ".", " ", "[a]", "{a,b}"];
  const globs = textOf([...names, "*", "**", "**/", "/**", "?", "[!a]", "@(a|b)", "\\a", "{,a/}", ","]);
  let matched = 0;
  holds(
    fc.property(globs, fc.array(textOf(names), { minLength: 30, maxLength: 30 }), (glob, paths) => {
      const patterns = shellPatternsOf([glob]);
      expect(patterns.join("")).toMatch(/^[\w./*-]+$/);
      const covered = paths.filter((path) => !/(?:^|\/)\.{0,2}(?:\/|$)/.test(path) && matchesPath([glob], path));
      matched += covered.length;
      expect(covered.filter((path) => !covers(patterns, path))).toEqual([]);
    }),
    Number(process.env.RUNS ?? 500),
  );
  expect(matched).toBeGreaterThan(200);
});
