import fc from "fast-check";
import { expect, test } from "vitest";
import { rulebookValid } from "../../../../src/core/checks/rules/rulebook-valid.ts";
import { compilePattern, patternDoubt, patternsSchema } from "../../../../src/core/guards/patterns/pattern.ts";
import { ruleState, ruleText } from "../../../support/change.ts";
import { findingsOf } from "../../../support/check-table.ts";
import { holds } from "../../../support/properties.ts";

const raw = String.raw;

test.for([
  ["DROP\\s+TABLE\n", "DROP TABLE a", "DROP"],
  ["DROP|\nTRUNCATE\n", "TRUNCATE a", "a"],
  ["(?x) DROP \\s+  # the verb\n TABLE\n", "DROP TABLE", "DROPTABLE"],
  ["/DROP TABLE/", "DROP TABLE a", "DROP"],
  [raw`/^a\/b/s`, "a/b", " a/b"],
  ["[/]api/", "GET /api/a", "rapid"],
  ["/usr/local/", "/usr/local/bin", "usr/local"],
  ["a[[:space:]]+b", "a \tb", "as]b"],
  ["a[^[:digit:][:upper:]-]", "ab", "a1 aB a-"],
  ["a[:space:]b", "a b", "asb"],
  ["[[:<:]]a[[:>:]]", "b a", "ba"],
  [raw`\Aimport`, "import a", "Aimport"],
  [raw`end\z`, "the end", "endz"],
  [raw`\p{Lu}\-\"{`, 'É-"{', 'é-"{'],
  [raw`[\pL\w-.]\p{^L}`, "é1", "éé"],
  [raw`\p{Greek}`, "λ", "l"],
  [raw`\x{1F600}`, "😀", "x"],
  ["[😀-🙏]", "😁", "𝒳"],
  [raw`a\hb`, "a\tb", "ahb"],
  [raw`\Qa.b(\E`, "a.b(", "axb("],
  [raw`(?P<q>['"])a(?P=q)(?#quoted)`, "'a'", "'a\""],
  ["^a{,2}b", "aab", "aaab"],
  ["(?is)drop", "DROP", "dro"],
  ["^(?i)drop", "DROP", " DROP"],
  [raw`debugger;\n`, "debugger;", "debugger; a"],
  [raw`\nimport a\r?\n`, "import a", " import a"],
  [raw`a[^\n]*b(\n|$)\n?`, "a b", "a b c"],
  ["rm $HOME", "rm $HOME", "rm HOME"],
  ['"^1', '"^1.0"', '"1.0"'],
  ["“.*”", "“a”", '"a"'],
  [raw`C:\\path`, raw`C:\path`, "C:path"],
])("%j matches %j, and not %j", ([pattern, caught, spared]) => {
  expect([caught, spared].map((line) => compilePattern(pattern).test(line))).toEqual([true, false]);
  expect(patternDoubt(pattern)).toBeUndefined();
});

test.for([
  [raw`\Aa`, "a\na\n", 1],
  [raw`a\Z`, "a\na\n", 1],
  [raw`a\z`, "a\na\n", 0],
  [raw`a\nb`, "a\nb a\r\nb", 2],
  ["a\nb\n", "a\nb", 1],
  [".*a", "a a\nb\nba", 2],
  ["(?s)a.b", "a\nb", 1],
])("in a whole file, %j matches %j %i times", ([pattern, text, count]) => {
  expect([...text.matchAll(compilePattern(pattern, { wholeFile: true }))]).toHaveLength(count);
});

test.for([
  ["/api/", "[/]api/"],
  ["‘DROP TABLE’", "curly quote"],
  ["require\\(“fs”\\)", "curly quote"],
  [raw`catch\s*\{\n\}`, "forbid-match"],
  [raw`c|a(\r?\n)+b`, "forbid-match"],
  ["DROP\nTRUNCATE\n", "make a list"],
  [raw`foo\|bar`, "grep's"],
  [raw`\<foo\>`, raw`write \b`],
  [raw`a\\s+b`, "write only one"],
  [raw`C:\Users`, raw`has \U`],
  [raw`C:\Apps`, raw`has \A`],
  ["any[]", "matches nothing"],
  ["[[:spaces:]]", "no such class"],
  [raw`\p{Uppercased}`, "can't be read"],
  ['r"a"', "Python"],
])("%j still opens, and its fault is named", ([pattern, cause]) => {
  expect(patternsSchema("forbid-text").safeParse(pattern).success).toBe(true);
  expect(patternDoubt(pattern)).toContain(cause);
});

test.for([
  ["/x/i", "(?i)"],
  ["a(?i)b", "goes at the start"],
  ["a++", "possessive"],
  ["*.only", "not a glob"],
  ["log(", "put a backslash"],
  ["/api/", "slashes"],
])("%j is refused for a whole file", ([pattern, cause]) => {
  expect(patternsSchema("forbid-match", { wholeFile: true }).safeParse(pattern).error.issues[0].message).toContain(
    cause,
  );
});

test("a doubtful pattern that has landed matches what it did, and an audit only warns", () => {
  expect(["/api/a", "rapid"].map((line) => compilePattern("/api/").test(line))).toEqual([true, false]);
  const rules = ruleState({ ".agents/rules/a.md": ruleText(["forbid-text: /api/", "forbid: edit"]) });
  expect(rules.book.documents[0].guards).toHaveLength(2);
  const found = findingsOf(rulebookValid, { tip: { rules } }).filter(({ code }) => code === "rule-invalid");
  expect(found).toMatchObject([{ severity: "warning" }]);
});

test.for([
  [".*DROP.*", "DROP.*"],
  [raw`(?i).*?a|\s*b|\w+c`, raw`a|b|\wc`],
  ["(.*)DROP", "()DROP"],
])("%j starts with no repeat, which a long line would make slow", ([pattern, source]) => {
  expect(compilePattern(pattern).source).toBe(source);
});

test("a pattern in JavaScript's own syntax matches the lines that it always did", () => {
  const pieces = [
    ..."ab.*+?|(){}]-",
    ...raw`.* .+ \s \w \. \\ \1 \b [ab] [^a] [\w-.] (?: (?! (?<= {2} ($) (^)`.split(" "),
  ];
  const text = (from, maxLength) => fc.array(fc.constantFrom(...from), { maxLength }).map((parts) => parts.join(""));
  holds(
    fc.property(text(pieces, 6), fc.array(text([..."ab .-{}\\"], 5), { minLength: 8 }), (pattern, lines) => {
      let plain: RegExp;
      try {
        plain = new RegExp(pattern);
      } catch {
        return fc.pre(false);
      }
      expect(lines.filter((line) => compilePattern(pattern).test(line))).toEqual(
        lines.filter((line) => plain.test(line)),
      );
    }),
    1500,
  );
});
