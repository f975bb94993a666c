import { expect, test } from "vitest";
import { readRulebook, textsAfter } from "../../../../src/core/model/rules/rulebook.ts";

const GUARDS = "enforce:\n  - forbid-text: TODO\n";
const RULE = `---\n${GUARDS}---\n\nMind it.\n`;
const unreadableIn = (path, text) => readRulebook(textsAfter(new Map(), [[path, text]])).unreadable;

test.for([
  ...["ty.yml", "ty.txt", "ty", "ty.", "ty.md ", "ty.mdx", "web/ty.rst", "ty.MD"].map((name) => [name, RULE, true]),
  ["ty.yaml", `title: Types\n${GUARDS}`, true],
  ["ty.yaml", "enforce:\n  - verify: make\n", true],
  ["ty.json", '{\n  "enforce": [\n    { "forbid-text": "TODO" }\n  ]\n}\n', true],
  ["ty.txt", "---\ntrigger: Typing\n---\n\nMind it.\n", false],
])("a rule that is saved as %j is reported (%#)", ([name, text, hasGuards]) => {
  for (const folder of ["", "app/"])
    expect(unreadableIn(`${folder}.agents/rules/${name}`, text)).toMatchObject([
      { kind: "rule", project: folder.slice(0, -1), cause: "its name must end in .md.", hasGuards },
    ]);
});

test.for([
  ...["ty.md~", "ty.md.orig", "ty.md.off", ".ty.md.swp", "#ty.md#"].map((name) => [name, RULE]),
  [".gitkeep", ""],
  ["check.py", "forbid_text = 'TODO'\n"],
  ["semgrep.yml", "---\nrules:\n  - paths: [src]\n"],
  ["link", undefined],
])("%j among the rules is left alone", ([name, text]) => {
  expect(unreadableIn(`.agents/rules/${name}`, text)).toEqual([]);
});
