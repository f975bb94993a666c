import fc from "fast-check";
import { expect, test } from "vitest";
import { findUndoneHunks, hunksOf } from "../../../../src/core/guards/fix-hunks.ts";
import { mentionsTest } from "../../../../src/core/guards/test-names.ts";
import { holds } from "../../../support/properties.ts";

const around = (...lines) => ["function key(path, locale) {", ...lines, "}", ""].join("\n");
const BUG = around("  return path;");
const FIXED = around("  return path + '-' + locale;");
const GUARDED = around("  if (!path) throw empty();", "  log(path);", "  return path;");

test.each([
  ["the old line comes back", BUG, FIXED, [BUG], [1]],
  ["it is formatted anew", BUG, FIXED, [around("\treturn path +", '\t\t"-" + locale')], []],
  ["the fix is edited", BUG, FIXED, [around("  return [path, locale].join('-');")], []],
  ["it moves to another file", BUG, FIXED, ["", FIXED], []],
  ["added lines go", BUG, GUARDED, [BUG], [1]],
  ["half of the added lines go", BUG, GUARDED, [around("  log(path);", "  return path;")], [0.5]],
  ["removed lines come back", GUARDED, BUG, [GUARDED], [1]],
  ["the fix only wrapped a line", FIXED, around("  return path +", "    '-' + locale;"), [FIXED], []],
])("the share of a hunk that is undone when %s", (_, broken, fixed, after, shares) => {
  expect(findUndoneHunks(hunksOf("a.js", broken, fixed), [fixed], after).map(({ share }) => share)).toEqual(shares);
});

test("a change that leaves a text as it is undoes nothing, and a revert undoes each added line", () => {
  const lines = fc.uniqueArray(
    fc.integer({ min: 100, max: 999 }).map((number) => `call${number}()`),
    { minLength: 1 },
  );
  const property = fc.property(lines, fc.nat(), (all, at) => {
    const [fixed, broken] = [all.join("\n"), all.toSpliced(at % all.length, 1).join("\n")];
    const hunks = hunksOf("a.js", broken, fixed);
    expect(findUndoneHunks(hunks, [fixed], [fixed])).toEqual([]);
    expect(findUndoneHunks(hunks, [fixed], [broken])).toMatchObject([
      { share: 1, hunk: { line: (at % all.length) + 1 } },
    ]);
  });
  holds(property, 100);
});

test.each([
  ["cache > keeps the locale", 'it("keeps the locale")', true],
  ["cache > won't drop it", "it('won\\'t drop it')", true],
  ["cache > keeps the locale", 'describe("cache")', false],
  ["TestKey", undefined, false],
])("%s is spelt in %j: %s", (name, text, expected) => expect(mentionsTest(text, name)).toBe(expected));
