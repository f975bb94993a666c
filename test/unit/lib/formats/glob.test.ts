import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { withoutExclusions } from "../../../../src/core/checks/check.ts";
import { rootsOf } from "../../../../src/core/judge/change/roots.ts";
import { governs } from "../../../../src/core/model/rules/reach.ts";
import { liesElsewhere, matchesPath, reachesInto } from "../../../../src/lib/formats/globs/glob.ts";
import { toolRuleEdits } from "../../../../src/tools/clients/files/rule-files.ts";
import { ruleState } from "../../../support/change.ts";

const bookOf = (globs) =>
  ruleState({ ".agents/rules/a.md": `---\npaths: ${JSON.stringify(globs)}\nenforce:\n  - forbid: edit\n---\n` }).book;

const CASES = [
  [["services/*/migrations"], "services/pay/migrations/1.sql", "services/a/b/migrations/1.sql"],
  [["**/migrations/"], "a/b/migrations/1.sql", "a/migrations.md"],
  [["{db,sql}"], "sql/a/1.sql", "src/db/1.sql"],
  [["{db, sql/{a,b}}/"], "sql/b/1.sql", "sql/c/1.sql"],
  [["app/(shop)/**"], "app/(shop)/cart/page.tsx", "app/shop/page.tsx"],
  [["app/[id]/**"], "app/[id]/page.tsx", "app/id/page.tsx"],
  [["app/(shop)/[[...slug]]/*.tsx"], "app/(shop)/[[...slug]]/page.tsx", "app/(shop)/a/page.tsx"],
  [["**/[user-id].tsx"], "pages/[user-id].tsx", "pages/user.tsx"],
  [["app/\\[id\\]"], "app/[id]/page.tsx", "app/i/page.tsx"],
  [["db/[!0-4]*.sql"], "db/5.sql", "db/3.sql"],
  [["test_*.py"], "pkg/tests/test_a.py", "pkg/latest_a.py"],
  [["/test_*.py"], "test_a.py", "pkg/test_a.py"],
  [["Makefile"], "Makefile", "a/Makefile"],
  [["src/**.ts"], "src/a/b.ts", "lib/b.ts"],
  [["src/*/"], "src/a/b.ts", "src/b.ts"],
  [["src", "!**/fixtures"], "src/a.ts", "src/a/fixtures/b.ts"],
  [["“src/**”"], "src/a.ts", "lib/a.ts"],
  [["‘src’ ‘lib’", "“!lib/gen”"], "lib/a.ts", "lib/gen/a.ts"],
  [["src/** lib/** !lib/gen"], "lib/a.ts", "lib/gen/a.ts"],
  [["*.ts, *.js"], "a/b.js", "a/b.css"],
  [["docs/User Guide/**"], "docs/User Guide/a.md", "Guide/a.md"],
  [["docs/My *.md"], "docs/My day.md", "a.md"],
  [["src\\db"], "src/db/a.ts", "src/a.ts"],
  [["**/*.sql"], "a\nb/c\n.sql", "a.sql\n"],
  [["src/*.@(ts|js)"], "src/a.js", "src/a.css"],
  [["db/v{1..3}"], "db/v2/a.sql", "db/v4/a.sql"],
  [["c++/**"], "c++/a.h", "cc/a.h"],
  [["src"], "src/acme.agents/a.ts", "lib/a.ts"],
];

test.for(CASES)("%j covers %j, and not %j", ([globs, covered, spared]) => {
  expect([covered, spared].map((path) => matchesPath(globs, path))).toEqual([true, false]);
  expect([covered, spared].map((path) => governs(bookOf(globs).documents[0], path, []))).toEqual([true, false]);
});

test.for(CASES)("what is derived from %j covers %j too", ([globs, covered]) => {
  const watched = withoutExclusions(globs);
  expect(matchesPath(watched, covered)).toBe(true);
  expect(rootsOf(watched).some((root) => root === "" || `${covered}/`.startsWith(`${root}/`))).toBe(true);
  const [text] = toolRuleEdits(bookOf(globs), ["cursor"], new Map()).values();
  expect(picomatch(/^globs: (.*)/m.exec(text)[1].split(","), { dot: true, flags: "s" })(covered)).toBe(true);
});

test("both Unicode forms of a name are one name", () => {
  expect(matchesPath(["caf\u00e9/*"], "cafe\u0301/a")).toBe(true);
  expect(matchesPath(["cafe\u0301"], "caf\u00e9/a")).toBe(true);
});

test.for([
  ["services/*/migrations", "services/pay", true],
  ["{db,sql}/old", "sql", true],
  ["services/*/migrations", "lib", false],
])("%s reaches into %s: %s", ([glob, folder, expected]) => {
  expect(reachesInto([glob], folder)).toBe(expected);
});

test("a path that lies elsewhere is one that the long way never reaches", () => {
  const joined = (...pieces) =>
    fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((some) => some.join("/"));
  const property = fc.property(
    joined("a", "ab", "b", "*", "**", "*.ts", "..", ""),
    joined("a", "ab", "b", "c.ts"),
    (glob, path) => {
      // A second glob that is not plain, and reaches nothing, makes it take the long way.
      expect(reachesInto([glob], path)).toBe(reachesInto([glob, "z?/z"], path));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(liesElsewhere(["a/b/**"], "a/c.ts")).toBe(true);
});
