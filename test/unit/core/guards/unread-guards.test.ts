import { expect, test } from "vitest";
import { guardProblems } from "../../../../src/core/guards/guard-problems.ts";
import { readConfig } from "../../../../src/core/model/config/read-config.ts";
import { readAgentDocument } from "../../../../src/core/model/rules/document.ts";

const read = (text) => readAgentDocument("a.md", { kind: "rule", project: "", name: "a" }, text).value;
const GUARD = "enforce:\n  - forbid-text: DROP\n";
const front = (yaml, body = "Keep the data.\n") => `---\n${yaml}---\n${body}`;
const NO_FRONT = "the file has no front matter";
const BELOW = "below the `---` that closes";
const ELSEWHERE = 'listed under "enforce:"';

test.for([
  ["a licence comment above", `<!-- SPDX-License-Identifier: MIT -->\n${front(GUARD)}`, 4, NO_FRONT],
  ["a licence of several lines", `<!--\nCopyright\n-->\n\n${front("enforce:\n  - verify: make\n")}`, 7, NO_FRONT],
  ["a heading above", `# Data\n\n${front("enforce:\n  - forbid: [edit]\n")}`, 5, NO_FRONT],
  ["a comment above a rule with only paths", `<!-- MIT -->\n${front("title: A\npaths: [db]\n")}`, 4, NO_FRONT],
  ...["—", "–", "—-", "--", "----", "***", "\u200b---"].map((line) => [
    `${line} for ---`,
    `${line}\n${GUARD}${line}\n`.replace(/\n----\n$/, "\n"),
    3,
    NO_FRONT,
  ]),
  ["no delimiters", `${GUARD}\nKeep the data.\n`, 2, NO_FRONT],
  ["TOML", '+++\n[[enforce]]\nforbid-text = "DROP"\n+++\n', 3, NO_FRONT],
  ["a fence around the file", `\`\`\`markdown\n${front(GUARD)}\`\`\`\n`, 4, NO_FRONT],
  ["a doubled ---", `---\n${front(GUARD)}`, 4, BELOW],
  ["a second block", front("title: A\n", front(GUARD)), 6, BELOW],
  ["a list on one line, in the body", front("title: A\n", "enforce: [{ verify: make }]\n"), 4, BELOW],
  ["no-break spaces", front("enforce:\n\u00a0\u00a0- forbid-text: DROP\n"), 3, "no-break spaces"],
  ["no-break spaces before a setting", front(`${GUARD}\u00a0\u00a0\u00a0\u00a0in: db\n`), 4, "no-break spaces"],
  ["an ideographic space", front("enforce:\n\u3000- verify: make\n"), 3, "no-break spaces"],
  ...["guards", "guard", "enforcement", "checks"].map((key) => [
    `${key}: for enforce:`,
    front(`title: A\n${key}:\n  - verify: make\n`),
    3,
    ELSEWHERE,
  ]),
  ["a map under guards:", front("guards:\n  forbid: [edit, delete]\n"), 2, ELSEWHERE],
  ["enforce: under another key", front("metadata:\n  enforce:\n    - require-text: KEEP\n"), 2, ELSEWHERE],
  ["a guard at the top, in another spelling", front("forbid_text: DROP\n"), 2, ELSEWHERE],
  ["a text that swallows it", front("trigger: |\n  Always\n  enforce:\n    - forbid-text: DROP\n"), 2, ELSEWHERE],
])("%s: the rule opens, and the lost line is named", ([, text, line, words]) => {
  expect(read(text).unread).toEqual([{ line, cause: expect.stringContaining(words) }]);
});

test.for([
  ["a plain rule", front(GUARD)],
  ["a licence inside the front matter, and below it", front(`# MIT\n${GUARD}`, "<!-- MIT -->\n")],
  ["a guard that is commented out", front("# enforce:\n#   - forbid-text: DROP\n", `<!--\n${GUARD}-->\n`)],
  ["a guard that is quoted", `Write:\n\n\`\`\`yaml\n${front(GUARD)}\`\`\`\n\n- \`forbid-text: DROP\` refuses it.\n`],
  ["labels in prose", "Enforcement:\n\n- Verify: the tests pass\n- verify: by hand\n- Forbid: edit wars\n\n---\n"],
  ["an anchor", front("shared: &all\n  - forbid-text: DROP\n  - verify: make\nenforce: *all\n")],
  ["JSON", front('{ "enforce": [{ "forbid-text": "DROP" }] }\n')],
  ["another tool's keys", front("alwaysApply: true\nmetadata:\n  verify: true\n")],
])("%s loses nothing", ([, text]) => {
  expect(read(text).unread).toBeUndefined();
});

test("a no-break space in a pattern is named, unless it is what the pattern looks for", () => {
  const problems = (item) => guardProblems(read(front(`enforce:\n  - ${item}\n`)).guards).map(({ cause }) => cause);
  for (const kind of ["forbid-text", "forbid-match", "forbid-command"])
    expect(problems(`${kind}: DROP\u00a0TABLE`)).toEqual([expect.stringContaining("no-break space")]);
  for (const pattern of ["\u00a0+", "a[\u00a0]b", "a\\xa0b"]) expect(problems(`forbid-text: '${pattern}'`)).toEqual([]);
});

test("a no-break space in the config is named on its own line", () => {
  expect(readConfig("format:\u00a01\n\n# A trial\nmode: warn\n").problem).toEqual({
    line: 1,
    cause: expect.stringContaining("no-break space"),
  });
});
