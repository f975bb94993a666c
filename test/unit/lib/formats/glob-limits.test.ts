import fc from "fast-check";
import { expect, test } from "vitest";
import { rootsOf } from "../../../../src/core/judge/change/roots.ts";
import { matchesPath } from "../../../../src/lib/formats/globs/glob.ts";
import { expandChoices } from "../../../../src/lib/formats/globs/glob-choices.ts";
import { globLimitCauses, widened } from "../../../../src/lib/formats/globs/glob-limits.ts";
import { shellPatternsOf } from "../../../../src/lib/formats/globs/shell-pattern.ts";
import { holds } from "../../../support/properties.ts";

const many = (count, item) => Array.from({ length: count }, (_, at) => item(at));

test.for([
  ["{a,b}/{c,d}", ["a/c", "a/d", "b/c", "b/d"]],
  ["{a, b/{c,d}}.ts", ["a.ts", "b/c.ts", "b/d.ts"]],
  ["a{,b}", ["a", "ab"]],
  ["{a}/\\{b,c}/{d,e", ["{a}/\\{b,c}/{d,e"]],
  ["{{a,b}}", ["{a}", "{b}"]],
])("%s chooses among %j", ([glob, globs]) => {
  expect(expandChoices(glob, 4)).toEqual(globs);
});

test.for([
  ["1,024 choices", `db/{${many(1024, (at) => `v${at}/up`)}}`, "db/v1023/up/a.sql"],
  ["ten pairs", `db/${"{a,b}".repeat(10)}`, "db/ababababab"],
  ["choices side by side inside one", `db/{${many(31, (at) => `v${at}/{up,down}`)}}`, "db/v30/down/a.sql"],
  ["16 groups", `db/${"@(a|b)".repeat(16)}`, `db/${"ab".repeat(8)}`],
  ["a repeated group", "db/+(a|b).sql", "db/abba.sql"],
  ["a star before a name's parenthesis", "db/*(copy)", "db/a (copy)"],
])("a glob with %s is read exactly", ([, glob, covered]) => {
  expect(globLimitCauses([glob])).toEqual([]);
  expect([covered, "db/other"].map((path) => matchesPath([glob], path))).toEqual([true, false]);
  expect([covered, "db/other"].map((path) => matchesPath(["db", `!${glob}`], path))).toEqual([false, true]);
});

test.for([
  ["over 1,024 ways", `db/{${many(1025, (at) => `v${at}/up`)}}/*.sql`, "db/v7/up/a.sql"],
  ["over 1,024 ways", `db/${"{a,b/}".repeat(11)}c/*.sql`, `db/${"b/".repeat(11)}c/a.sql`],
  ["over 32 pairs", `db/{${many(32, (at) => `v${at}/{up,down}`)}}/*.sql`, "db/v7/up/a.sql"],
  ["over 16 groups", `db/${"@(a|b)".repeat(17)}/*.sql`, `db/${"a".repeat(17)}/a.sql`],
  ["over 4,096 characters", `db/@(${many(900, (at) => `v${at}00`).join("|")})/*.sql`, "db/v700/a.sql"],
  ["choices that overlap", "db/+(a|aa)/*.sql", "db/aaa/a.sql"],
  ["an end of several characters", "db/v{1..12}/*.sql", "db/v7/a.sql"],
])("a glob with %s is named, and makes no list miss a file", ([limit, glob, covered]) => {
  expect(globLimitCauses([glob, `!${glob}`])).toEqual([
    expect.stringMatching(`${limit}.*covers all of \`db/\\*\\*/\\*.sql\``),
    expect.stringMatching(`${limit}.*takes nothing out`),
  ]);
  expect([covered, "db/a.md", "src/a.sql"].map((path) => matchesPath([glob], path))).toEqual([true, false, false]);
  expect(matchesPath(["db", `!${glob}`], "db/other/a.sql")).toBe(true);
  expect(rootsOf([glob])).toEqual(["db"]);
  expect(shellPatternsOf([glob])).toContain("db/*.sql");
});

test("a widened glob covers every path that the glob covers", () => {
  const textOf = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((all) => all.join(""));
  const around = textOf(["a", "b", "/", "/", "*", "**/", "?", "{a,b}"]);
  const group = fc.constantFrom("{a,b/a}", "{,a/}", "{*,b}", "@(a|b)", "{a,{b,*/b}}");
  const paths = ["a", "b", "ab"].flatMap((a) => ["", "/a", "/b", "/b/a", "/a/ab/b"].map((rest) => a + rest));
  let matched = 0;
  holds(
    fc.property(around, group, around, (...parts) => {
      const glob = parts.join("");
      // With a group, picomatch takes a glob for folders to cover a file of that name too.
      fc.pre(!/\(.*\/\**$/.test(glob.replace(/\*\*\/$/, "")));
      const covered = paths.filter((path) => matchesPath([glob], path));
      matched += covered.length;
      expect(covered.filter((path) => !matchesPath([widened(glob)], path))).toEqual([]);
    }),
    1000,
  );
  expect(matched).toBeGreaterThan(500);
});
