import { describe, expect, test } from "vitest";
import { guardSummary, keptCodeOf } from "../../../../src/core/guards/guard-text.ts";
import { backtrackingProblem, hasMatch } from "../../../../src/core/guards/matches.ts";
import { isTestPath } from "../../../../src/core/model/rules/test-paths.ts";
import { withNewInlineTests } from "../../../../src/core/verify/test-languages.ts";
import { samplesFromFix } from "../../../../src/features/prove/fix-samples.ts";
import { keptTestsOf } from "../../../../src/features/prove/kept-tests.ts";

const patternsOf = (path, before, after) => keptTestsOf([{ path, before, after }]).flatMap(({ patterns }) => patterns);

/** A path, the file with the fix's test, and edits as [from, to]: those that switch it off, then harmless ones. */
const CASES = [
  [
    "test/a.test.ts",
    'describe("cache", () => {\n  it("keeps the user’s (locale)", () => {\n    run();\n  });\n});\n',
    [
      ["it(", "it.skip("],
      ["it(", "xit("],
      ["it(", "// it("],
      ["  it(", "  /*\n  it("],
      ["describe(", "describe.skip("],
      ["  it(", '  it.only("above", run);\n  it('],
      [/$/, 'test.only("below", run);\n'],
      ["  it(", '  setUp("a/b"); /*\n  it('],
      ['e)", ', 'e)", { skip: true }, '],
      ["run()", "this.skip()"],
    ],
    [
      [/"/g, "'"],
      ["it(", "it(\n    "],
      ["  it(", "  /* why */\n  it("],
      ["  it(", "  find(\"src/*\", 'a /* b'); // or /*\n  it("],
      ["run()", "walk()"],
    ],
  ],
  ["a.spec.js", "test(\n  'wrapped',\n  run,\n);\n", [["test(", "test.todo("]], [["(\n  ", "("]]],
  [
    "tests/test_a.py",
    'class TestCache:\n    @mark.parametrize(\n        "a", [1],\n    )\n    def test_locale(self, a):\n        run()\n',
    [
      ["    @mark", "    @pytest.mark.skip\n    @mark"],
      ["    def", '    @unittest.skipIf(\n        X, "")\n    def'],
      ["class", "@pytest.mark.xfail\nclass"],
      ["def", "# def"],
      ["run()", "pytest.skip()"],
      ["test_locale", "test_locale2"],
    ],
    [
      ["class", "@pytest.mark.skip\ndef test_other(): pass\n\nclass"],
      ["self, a", "self, a, b"],
    ],
  ],
  [
    "a_test.go",
    "func TestLocale(t *testing.T) {\n\trun()\n}\n",
    [
      ["run()", "t.Skip()"],
      ["func", "// func"],
    ],
    [["run", "walk"]],
  ],
  [
    "src/lib.rs",
    "#[cfg(test)]\nmod tests {\n    #[test]\n    fn locale() {}\n}\n",
    [
      ["    fn", "    #[ignore]\n    fn"],
      ["#[test]", "// #[test]"],
    ],
    [["#[test]", "#[tokio::test]"]],
  ],
  [
    "spec/a_spec.rb",
    'RSpec.describe Cache do\n  it "keeps it" do\n    run\n  end\nend\n',
    [
      ["it ", "xit "],
      ["run", "skip"],
      ['" do', '", :skip do'],
      [".describe", ".xdescribe"],
    ],
    [["run", "walk"]],
  ],
  [
    "src/test/ATest.java",
    "class ATest {\n  @Test\n  public void locale() {}\n}\n",
    [
      ["@Test", "@Disabled\n  @Test"],
      ["@Test", "//@Test"],
      ["class", "@Ignore\nclass"],
    ],
    [["@Test", "@ParameterizedTest"]],
  ],
  [
    "src/test/ATest.kt",
    "@Test fun `keeps it`() {}\n",
    [
      ["@Test", "@Disabled @Test"],
      ["@Test ", ""],
    ],
    [["{}", "{ run() }"]],
  ],
  [
    "A.Tests/A.cs",
    "[Fact]\npublic async Task Locale()\n{\n}\n",
    [
      ["[Fact]", '[Fact(Skip = "later")]'],
      ["[Fact]", ""],
    ],
    [["Fact", "Theory"]],
  ],
  [
    "tests/ATest.php",
    "public function testLocale(): void\n{\n    run();\n}\n",
    [
      ["run()", "$this->markTestSkipped()"],
      ["public", "# public"],
    ],
    [["run", "walk"]],
  ],
  [
    "test/a.bats",
    '@test "keeps it" {\n  run a\n}\n',
    [
      ["run a", "skip"],
      ["@test", "# @test"],
    ],
    [["run a", "run b"]],
  ],
];

describe.each(CASES)("%s", (path, text, breaking, harmless) => {
  const patterns = patternsOf(path, "", text);
  const holds = (edited) => patterns.every((pattern) => hasMatch(pattern, edited));

  test("is kept by usable patterns", () => {
    expect(patterns).not.toEqual([]);
    expect(patterns.flatMap((pattern) => backtrackingProblem(pattern) ?? [])).toEqual([]);
    expect(holds(text)).toBe(true);
    expect(patternsOf(path, "", text.replaceAll("\n", "\r\n"))).toEqual(patterns);
  });
  test.each(breaking)("%j → %j breaks one", (from, to) => expect(holds(text.replace(from, () => to))).toBe(false));
  test.each(harmless)("%j → %j breaks none", (from, to) => expect(holds(text.replace(from, () => to))).toBe(true));
});

test.each([
  ["an assertion", "  // why\n  expect(key('de')).toBe(2);\n", "expect(key('de'))"],
  ["a row with a comment", "  [1, 2], // why\n", "[1, 2]"],
  ["a table's row", "  { input: 'de', want: 2 },\n", "{ input: 'de'"],
])("%s added to an old test is kept, with that test", (_, added, code) => {
  const file = (middle) => `test("old", () => {\n  expect(1).toBe(1);\n${middle}});\n\ntest("other", run);\n`;
  const patterns = patternsOf("a.test.js", file(""), file(added));
  const holding = (text) => patterns.map((pattern) => hasMatch(pattern, text));
  expect(holding(file(added.replace("why", "because")))).toEqual([true, true]);
  expect(holding(file(added.replace(code, `// ${code}`)))).toEqual([false, true]);
  expect(holding(file(added).replace("test(", "test.skip("))).toEqual([true, false]);
});

test("an assertion over several lines is kept whole, and tests with a like first line are not", () => {
  const assertion = (name) => `  t.deepEqual(\n    ${name},\n    { a: 1 }\n  );\n`;
  const file = (added) => `test("other", (t) => {\n${assertion("x")}});\ntest("old", (t) => {\n${added}});\n`;
  const patterns = patternsOf("a.test.js", file(""), file(assertion("z")));
  expect(patterns.map((value) => guardSummary({ kind: "require-text", value }))).toEqual([
    "keeps t.deepEqual(z, { a: 1 })",
    'keeps test("old")',
  ]);
  expect(patterns.map((pattern) => hasMatch(pattern, file("")))).toEqual([false, true]);
  expect(keptCodeOf({ kind: "require-text", value: "^\\s*test\\(" })).toBeUndefined();
});

test("code, and a test that only moved, are not kept", () => {
  expect(patternsOf("src/a.js", "", 'test("a", run);\n')).toEqual([]);
  expect(patternsOf("src/a.rs", "", "fn a() {}\n")).toEqual([]);
  expect(patternsOf("a.test.js", 'it("a");\nit("b");\n', '  it("b");\n  it("a");\n')).toEqual([]);
});

test.each([
  ["test.js", true],
  ["src/a.spec.tsx", true],
  ["pkg/testdata/a.json", true],
  ["conftest.py", true],
  ["src/latest.js", false],
  ["src/testing.py", false],
  ["contest/a.go", false],
])("%s is a test's path: %s", (path, expected) => expect(isTestPath(path)).toBe(expected));

test("Rust's code is undone under its new tests", () => {
  const tests = (name) => `#[cfg(test)]\nmod tests {\n    ${name}\n}\n`;
  expect(withNewInlineTests("a.rs", `old\n${tests("a")}`, `new\n${tests("b")}`)).toBe(`old\n${tests("b")}`);
  expect(withNewInlineTests("a.rs", "old", "new")).toBeUndefined();
});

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
