import fc from "fast-check";
import { expect, test } from "vitest";
import { rulesEnforced } from "../../../../src/core/checks/rules/rules-enforced.ts";
import { searchInWindows, searchText } from "../../../../src/core/guards/search-text.ts";
import { guarded } from "../../../support/change.ts";
import { findingsOf } from "../../../support/check-table.ts";
import { holds } from "../../../support/properties.ts";

const GUARDS = ["forbid-text: DROP", "forbid-match: 'catch\\s*\\{\\s*\\}'", "require-text: '^\\s*test\\('"];
const lines = fc.array(fc.constantFrom("DROP a", "DROP b", "catch {", "}", "test(1)", "x", ""), { maxLength: 8 });
const files = fc.array(lines, { minLength: 1, maxLength: 12 });
const indent = fc.constantFrom("", "  ", "\t");
const textOf = (some, start = "") => some.map((line) => `${start}${line}\n`).join("");
const found = (guards, entries) => findingsOf(rulesEnforced, guarded(guards, Object.fromEntries(entries)));

test("moving or re-indenting files never gives a finding", () => {
  const place = fc.constantFrom(
    (at) => `db/${at}/index.js`,
    (at) => `db/new/${at}/index.js`,
    (at) => `db/renamed-${at}.js`,
  );
  holds(
    fc.property(files, indent, place, (all, start, placeOf) => {
      const entries = all.flatMap((one, at) => {
        const [from, before, after] = [`db/${at}/index.js`, textOf(one), textOf(one, start)];
        if (placeOf(at) === from) return [[from, [before, after]]];
        return [
          [from, [before]],
          [placeOf(at), [undefined, after]],
        ];
      });
      expect(found(GUARDS, entries)).toEqual([]);
    }),
  );
});

test("lines that move between files are not added, and one more always is", () => {
  holds(
    fc.property(files, indent, (all, start) => {
      const moved = all.map((one, at) => [`db/${at}.sql`, [textOf(one), textOf(all.at(at - 1).toReversed(), start)]]);
      expect(found([GUARDS[0]], moved)).toEqual([]);
      expect(found([GUARDS[0]], [...moved, ["db/new.sql", [undefined, "DROP a\n"]]])).toHaveLength(1);
    }),
  );
});

test("a search in windows counts what a plain one does", () => {
  const text = fc.array(fc.constantFrom("word ".repeat(99), "aDROP ", "\nDROP", "DROP\n", "\n"), { maxLength: 20 });
  const expression = fc.constantFrom(/\w+DROP/g, /^DROP/gm, /DROP$/gm, /^wor/gm, /\bord/g, /wo$/gm);
  holds(
    fc.property(text, expression, (parts, one) => {
      expect(searchInWindows(one, parts.join(""))).toEqual(searchText(one, parts.join("")));
    }),
  );
});
