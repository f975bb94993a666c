import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { readRfc, withAcceptedStatus } from "../../../../src/core/model/kernel/rfc.ts";
import {
  appendToField,
  readDocument,
  withFields,
  writeDocument,
} from "../../../../src/lib/formats/markdown/front-matter.ts";
import { withListItems } from "../../../../src/lib/formats/marked-block.ts";
import { readSimpleYaml } from "../../../../src/lib/formats/yaml/fast-reader.ts";
import { writeYaml } from "../../../../src/lib/formats/yaml/write-yaml.ts";
import { awkwardText, holds } from "../../../support/properties.ts";

const file = (yaml) => `---\n${yaml}\n---\n\nThe story.\n`;
const LONG = ["a", "b", "c"].map((name) => `packages/${name}/source/folder/**`);

test.each([
  [
    { id: "INC-1", date: "2026-12-25", always: true, tags: [], rule: undefined },
    "id: INC-1\ndate: 2026-12-25\nalways: true",
  ],
  [{ a: "no", b: "1.0", c: "0x1F", d: "", f: "Fix #12" }, 'a: "no"\nb: "1.0"\nc: "0x1F"\nd: ""\nf: "Fix #12"'],
  [{ title: `It's "on": twice` }, `title: 'It''s "on": twice'`],
  [{ title: "word ".repeat(30).trim() }, `title: ${"word ".repeat(30).trim()}`],
  [{ paths: ["src/**", "a"], from: ["INC-1"] }, 'paths: ["src/**", "a"]\nfrom: [INC-1]'],
  [{ paths: LONG }, `paths:\n${LONG.map((path) => `  - "${path}"`).join("\n")}`],
  [
    { enforce: [{ forbid: ["edit"] }, { "forbid-text": "[a]\\.b" }] },
    `enforce:\n  - forbid: ["edit"]\n  - forbid-text: '[a]\\.b'`,
  ],
])("%j is written for the fast reader and for Prettier", async (fields, yaml) => {
  expect(writeDocument(fields, "The story.")).toBe(file(yaml));
  expect(readSimpleYaml(yaml)).toBeDefined();
  expect(await format(file(yaml), { parser: "markdown" })).toBe(file(yaml));
});

test("whatever is written, set or appended reads back", () => {
  const text = awkwardText([..."\"'\\#:,[]{}\n\t -&*!|\u0085\u2028", "---", "no", "a"], 8);
  holds(
    fc.property(text, text, (a, b) => {
      const fields = { title: a, paths: [a, b], deep: [{ one: b, two: [a] }] };
      const written = writeDocument(fields, "");
      expect(readDocument(written).value.fields).toEqual(fields);
      const edited = appendToField(withFields(written, { title: b }), "deep", [{ three: a }]);
      expect(readDocument(edited).value.fields).toEqual({ ...fields, title: b, deep: [...fields.deep, { three: a }] });
    }),
    300,
  );
  expect(writeYaml({})).toBe("");
});

test.each([
  ["# top\na: 1\n\n# about b\nb:   [ x ]", { a: "z" }, "# top\na: z\n\n# about b\nb:   [ x ]"],
  ['a: "x" # why\nb: >\n    y\n    z', { a: "z", c: true }, 'a: "z" # why\nb: >\n    y\n    z\nc: true'],
  ["a:\n- x # why\n# more\n- y\nb: 1", { a: ["z"] }, '# why\n# more\na: ["z"]\nb: 1'],
  ["a: 1\n# about b\nb: 2", { a: undefined }, "# about b\nb: 2"],
  ['"Title" : x', { title: "y" }, "title: y"],
  ["title: Fix #12", { title: "y" }, "title: y"],
  ["title: a: b\nc: d", { title: "a: b" }, 'title: "a: b"\nc: d'],
  ["paths: **/*.ts\nc: d", { paths: ["**/*.ts"] }, 'paths: ["**/*.ts"]\nc: d'],
  ["{ a: x, b: y }", { a: "z" }, "a: z\nb: y"],
  ["  a: x\n  b: y", { a: "z" }, "a: z\nb: y"],
])("setting keys in %j", (before, fields, after) => {
  expect(withFields(file(before), fields)).toBe(file(after));
  expect(withFields(file(before).replaceAll("\n", "\r\n"), fields)).toBe(file(after).replaceAll("\n", "\r\n"));
});

test.each([
  ["b: 1", ["x"], 'b: 1\na: ["x"]'],
  ["a:\nb: 1", ["x"], 'a: ["x"]\nb: 1'],
  ["a: [x] # why\nb: c: d", ["x", "y"], 'a: [x, "y"] # why\nb: c: d'],
  ["a: [ x ]", ["x"], "a: [ x ]"],
  ["a: INC-1, INC-2 # why", ["INC-3"], "a: [INC-1, INC-2, INC-3] # why"],
  [
    "# top\na:\n  # one\n  - v: x # two\n# next\nb: 1",
    [{ v: "y" }],
    "# top\na:\n  # one\n  - v: x # two\n  - v: y\n# next\nb: 1",
  ],
  ["a:\n  # one\n  v: x # two", [{ v: "y" }], "a:\n  # one\n  - v: x # two\n  - v: y"],
])("appending to %j", (before, items, after) => {
  expect(appendToField(file(before), "a", items)).toBe(file(after));
});

test("what can't be edited is refused, and a body is never run or changed", () => {
  expect(() => appendToField(file("a: [x"), "a", ["y"])).toThrow(/Can't add to "a"/);
  expect(() => appendToField(file("b: &b [x]\na: *b"), "a", ["y"])).toThrow(/Can't add to "a"/);
  expect(() => withFields("---\na: 1\n", { a: "x" })).toThrow(/never closes/);
  expect(withFields("One\ntwo\r\n", { a: "x" })).toBe("---\na: x\n---\n\nOne\ntwo\r\n");
  expect(writeDocument({ a: "x" }, "---js\nthrow 1\n---")).toBe("---\na: x\n---\n\n---js\nthrow 1\n---\n");
  const gap = "\n".repeat(40);
  expect(readDocument(`---\na: |\n  x${gap}  y\n---\n${gap}z`).value).toMatchObject({
    fields: { a: `x${gap}y\n` },
    body: `${gap}z`,
  });
});

test.each([
  [
    '"repos": # why\n  # first\n  - a\n',
    '"repos": # why\n  # >>> ledgerline\n  - ours\n  # <<< ledgerline\n  # first\n  - a\n',
  ],
  ["spec: 1\n---\nrepos:\n- a\n", "spec: 1\n---\nrepos:\n# >>> ledgerline\n- ours\n# <<< ledgerline\n- a\n"],
  ["a: 1\n", "a: 1\n\n# >>> ledgerline\nrepos:\n  - ours\n# <<< ledgerline\n"],
  ["repos: [a]\n", undefined],
  ["{ repos: [a] }\n", undefined],
])("our block in the list of %j", (before, after) => {
  expect(withListItems(before, "repos", "- ours")).toBe(after);
});

test.each([
  [file("status: draft # for now\na: 1"), file('status: "accepted" # for now\na: 1')],
  [file("status:\n  draft"), file("status: accepted")],
  ["# Title\r\n\r\n- Status: draft\r\n", "# Title\r\n\r\n- Status: accepted\r\n"],
  ["# Title\n", "---\nstatus: accepted\n---\n\n# Title\n"],
])("accepting the RFC %j", (before, after) => {
  expect(withAcceptedStatus(readRfc(1, "0001-a.md", before), before)).toBe(after);
});
