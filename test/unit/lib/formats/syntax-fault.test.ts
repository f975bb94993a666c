import { expect, test } from "vitest";
import { readYaml } from "../../../../src/lib/formats/yaml/yaml.ts";

const CLEAN = `mode: enforce

branches: [main]

merges:
  # How work lands.
  style: merge
  # Who is asked.
  sync: auto
  exemptAuthors: []
paths: ["db"]
enforce:
  - forbid-text: DROP\\s+TABLE
    in: [db]
`;

test.each([
  ["mode: enforce", "mode:enforce", 'space after the ":"'],
  ["mode: enforce", "mode enforce", "indent and colon"],
  ["mode: enforce", "mode: this: that", "double quotes"],
  ["branches: [main]", "branches: [main", "Close the quote or bracket"],
  ["merges:", "merges", "indent and colon"],
  ["  style: merge", "style: merge", "indent and colon"],
  ["  style: merge", "   style: merge", "indent and colon"],
  ["  sync: auto", "    sync: auto", "indent and colon"],
  ["  sync: auto", "\tsync: auto", "not tabs"],
  ['paths: ["db"]', 'paths: ["db]', "Close the quote or bracket"],
  ["  - forbid-text: DROP", "  -forbid-text: DROP", 'space after the "-"'],
  ["  - forbid-text: DROP", "  - forbid-text:DROP", 'space after the ":"'],
])("%j typed as %j is named by its own line, with its fix", (right, typed, fix) => {
  const line = CLEAN.slice(0, CLEAN.indexOf(right)).split("\n").length;
  const { problem } = readYaml(CLEAN.replace(right, typed));
  expect(problem).toEqual({ line, cause: expect.stringContaining(`\`${typed.trim()}`) });
  expect(problem.cause).toContain(fix);
});

test("with two slips, the place where the parser gave up is named", () => {
  expect(readYaml("a: b: c\nd: e\nf: g: h\n").problem).toEqual({
    line: 1,
    cause: expect.stringContaining("`a: b: c`"),
  });
});
