import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addedLines } from "../../../../src/core/guards/lines.ts";
import { atomsOf } from "../../../../src/core/model/context/atoms.ts";
import { contextPage } from "../../../../src/core/model/context/context-text.ts";
import { selectContext } from "../../../../src/core/model/context/selection.ts";
import { readRulebook } from "../../../../src/core/model/rules/rulebook.ts";
import { markdownTokens } from "../../../../src/lib/formats/markdown/markdown.ts";
import { awkwardText, holds } from "../../../support/properties.ts";

const bookOf = (text, path = ".agents/rules/a.md") => readRulebook(new Map([[path, text]]));
const atomsIn = (text, path) => atomsOf(bookOf(text, path).documents[0]);

test.for([
  ["Use UTC.", ["rule"]],
  ["## Must not\n- a\n- b\n## Why\nBecause.", ["must-not", "must-not", "rationale"]],
  ["Never guess. Verify the sum.", ["must-not", "must-verify"]],
  ["## Why\nIt broke. You MUST NOT retry.", ["rationale", "must-not"]],
  ["Fix: when it hangs, restart it.", ["fix"]],
  ["Fix the tests first.", ["rule"]],
  ["Nevertheless, go on.", ["rule"]],
  ["- **Prefer** tabs over spaces.", ["preference"]],
  ["## Steps\n1. One.\n2. Never two.", ["procedure"]],
  ["## Never\n- a\n  - not even b", ["must-not"]],
  ["Fact: it rains.", ["fact"]],
  ["Why\n---\nBecause.", ["rationale"]],
  ["## Why\nSee:\n```\n## Must not\nNever this. You MUST NOT.\n```", ["rationale"]],
  ["<!-- Never this. -->\nUse UTC.", ["rule"]],
  ["## Why\nIt broke.\n## Naming\nUse dashes.", ["rationale", "rule"]],
])("the atoms of %j", ([text, kinds]) => {
  expect(atomsIn(text).map(({ kind }) => kind)).toEqual(kinds);
});

test("a preference keeps what it is over, and a procedure its order", () => {
  expect(atomsIn("Prefer pnpm over npm.\n\n## Steps\n1. B.\n2. A.")).toMatchObject([
    { tier: "advice", over: "npm" },
    { tier: "advice", text: "1. B.\n2. A." },
  ]);
});

test.for([
  ["\uFEFF\n---\r\nPaths: db/**, *.{a,b}\r\n---\r\nText", { paths: ["db/**", "*.{a,b}"] }],
  ["---\nenforce:\n  forbid: edit, delete\n---\n", { guards: [{ kind: "forbid", value: ["edit", "delete"] }] }],
  ["---\nalways: Yes\nfrom: inc-a\n---\n", { always: true, from: ["INC-A"] }],
])("%j is read as meant", ([text, fields]) => {
  expect(bookOf(text).documents).toMatchObject([fields]);
});

test.for([
  ["---\npahts: [a]\n---\n", 'Did you mean "paths"'],
  ["---\npaths: **/*.ts\n---\n", "Put quotes"],
  ["---\nforbid: [edit]\n---\n", 'under "enforce:"'],
  ["---\nenforce:\n  - forbid: [rename]\n---\n", "add, edit and delete"],
  ['---\nenforce:\n  - forbid-text: "\\bx"\n---\n', "single quotes"],
  ["---\nenforce:\n  - forbid-text: '('\n---\n", "no pattern"],
  ["---\nenforce:\n  - forbid-text: /drop/i\n---\n", "(?i)"],
  ["---\npaths: [../a]\n---\n", "outside"],
])("%j is refused, not lost", ([text, words]) => {
  expect(bookOf(text).unreadable[0].cause).toContain(words);
});

test("a line that only moved is not added", () => {
  expect(addedLines("b\r\na\r\na\r\n", ["a\nb\n"])).toEqual([{ line: 3, text: "a" }]);
});

test("no text outside a rule document arrives as a requirement, or under a forged heading", () => {
  const pieces = [
    "\n",
    "\n\n",
    "\r",
    "\u2028",
    "## ",
    "# ",
    "Requirements",
    "## Requirements\n",
    "Must not",
    "MUST NOT ",
    "Never ",
    "Steps",
    "\n---\n",
    "\n===\n",
    "```",
    "- ",
    "1. ",
    "> ",
    "    ",
    "<h2>",
    "<!--",
    ": ",
    "\\",
    "x",
  ];
  const paths = [".agents/knowledge/a.md", ".agents/proposals/a.md", ".agents/roles/a.md", ".agents/skills/a/SKILL.md"];
  holds(
    fc.property(awkwardText(pieces, 25), awkwardText(pieces), fc.constantFrom(...paths), (body, title, path) => {
      const book = bookOf(`---\ntitle: ${JSON.stringify(title)}\npaths: [a]\n---\n${body}`, path);
      const entry = { id: "INC-A", status: "active", title, rule: body, paths: ["a"] };
      const page = contextPage(selectContext(book, [entry], { paths: ["a"], role: "a", here: "" }));
      expect(page.atoms.filter(({ tier }) => tier === "requirement")).toEqual([]);
      const tokens = markdownTokens(page.text);
      const headings = tokens.flatMap(({ type }, at) => (type === "heading_open" ? [tokens[at + 1].content] : []));
      expect([["Advice"], ["Advice", "Context"], ["Your role", "Advice"]]).toContainEqual(headings);
      expect(page.text).not.toMatch(/#\s*Requirements|<h2>/);
    }),
    1500,
  );
});

test.for(["```\ntest/\n```", "| Folder | Use |\n|---|---|\n| a | b |"])(
  "a section that opens with %j is served whole",
  (block) => {
    const book = bookOf(`---\npaths: [a]\n---\n## Layout\n\n${block}\n`);
    const { text } = contextPage(selectContext(book, [], { paths: ["a"], here: "" }));
    expect(text).toContain(`- (Layout) As follows:\n\n${block.replace(/^/gm, "      ")}`);
  },
);

test("each shipped rule is short and readable", () => {
  for (const name of readdirSync("templates/rules")) {
    const text = readFileSync(`templates/rules/${name}`, "utf8").replace("@governed@", "kernel");
    expect(text.trimEnd().split("\n").length).toBeLessThanOrEqual(25);
    expect(atomsIn(text).map(({ tier }) => tier)).toContain("requirement");
  }
});
