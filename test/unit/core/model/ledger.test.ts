import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { entryPath, readEntry, writeEntry } from "../../../../src/core/model/ledger/entry.ts";
import { mergeIndex, staleRows, writeIndex } from "../../../../src/core/model/ledger/ledger-index.ts";
import { standingText, withStatus } from "../../../../src/core/model/ledger/status.ts";
import { oneLine } from "../../../../src/lib/base/text.ts";
import { sameDocument } from "../../../../src/lib/formats/equivalence/documents.ts";
import { readSimpleYaml } from "../../../../src/lib/formats/yaml/fast-reader.ts";
import { readFullYaml } from "../../../../src/lib/formats/yaml/yaml.ts";
import { awkwardText, holds, MARKUP } from "../../../support/properties.ts";
import { entryText } from "../../../support/repo.ts";

const sentence = awkwardText(MARKUP).map((text) => oneLine(`${text}x`));
const read = (text) => readEntry("2026-12/INC-A.md", text);

describe("reading an entry", () => {
  test.each([
    ["a BOM and blank lines", `\uFEFF\n\n${entryText("INC-A", { rule: "R" })}`, { rule: "R" }],
    ["keys in another case", entryText("inc-a", { Rule: "R" }), { id: "INC-A", rule: "R" }],
    ["paths as one string", entryText("INC-A", { paths: "src/*.{ts,js}, b" }), { paths: ["src/*.{ts,js}", "b"] }],
    [
      "a slip in a key",
      entryText("INC-A", { rules: "R", supercedes: "inc-b" }),
      { rule: "R", relations: { supersedes: ["INC-B"] } },
    ],
    [
      "what looks like a number",
      entryText("INC-A", { title: "1e3", tags: "[007, no]" }),
      { title: "1e3", tags: ["007", "no"] },
    ],
    ["a comment", entryText("INC-A", { rule: "Use C#.   # optional" }), { rule: "Use C#." }],
    [
      "an empty rule, and an unknown key",
      entryText("INC-A", { rule: "", owner: "ops" }),
      { rule: undefined, extra: { owner: "ops" } },
    ],
  ])("takes %s as meant", (_, text, expected) => {
    expect(read(text).value).toMatchObject(expected);
  });

  test.each([
    [entryText("INC-A", { paths: "**/*.ts" }), 5, "Put quotes around"],
    [entryText("INC-A", { paths: "[**/*.ts]" }), 5, "Put quotes around"],
    [entryText("INC-A", { rule: "Never: do it" }), 5, "double quotes"],
    [entryText("INC-A", { rule: "See issue #12 first" }), 5, "drops everything after"],
    [entryText("INC-A", { rule: "!important first" }), 5, "bad YAML"],
    [entryText("INC-A", { rule: "[a, b]" }), 5, "must be text"],
    [entryText("INC-A", { Title: "Twice" }), 4, "given twice"],
    [entryText("INC-A", { date: "01/02/2026" }), 3, "2026-12-25"],
    [entryText("INC-A", { recurs: "INC-A" }), 5, "names itself"],
    [entryText("INC-B"), 2, "must be named INC-B.md"],
    ["---\nid: INC-A\ndate: 2026-12-01\n---\n", 2, '"title" is missing'],
    [entryText("INC-A").replace("date: ", "date:\u00a0"), 3, "no-break space"],
    ['---\nid: INC-A\ntitle: "It broke"\n\n  date: 2026-12-01\n---\n', 5, "bad YAML in `date: 2026-12-01`"],
    ["---\nid: INC-A\ntitle:\nid: INC-A\n---\n", 4, "given twice"],
    ["Only words.", 1, "no front matter"],
  ])("refuses %j at line %i", (text, line, words) => {
    expect(read(text).problem).toEqual({ line, cause: expect.stringContaining(words) });
  });
});

test("an entry survives write then read", () => {
  const entries = fc.record({
    id: fc.constant("INC-7K3QXM"),
    date: fc.constant("2026-12-25"),
    title: sentence,
    rule: fc.option(sentence, { nil: undefined }),
    paths: fc.array(sentence, { maxLength: 3 }),
    tags: fc.array(sentence, { maxLength: 3 }),
    relations: fc.constantFrom({}, { supersedes: ["AST-001", "INC-2"] }),
    extra: fc.oneof(fc.constant({}), fc.record({ owner: fc.oneof(sentence, fc.record({ team: sentence })) })),
    body: awkwardText(MARKUP).map((text) => text.replace(/^\n+/, "").trimEnd()),
  });
  holds(
    fc.property(entries, (entry) => void expect(readEntry(entryPath(entry), writeEntry(entry)).value).toEqual(entry)),
    500,
  );
});

test("the quick YAML reader agrees with the full one, whenever it answers", () => {
  const line = fc.tuple(
    fc.constantFrom(
      "a: ",
      "b: ",
      "  c: ",
      "  d: [",
      "e:",
      "e:\n- ",
      "e:\n  - ",
      "  - ",
      "  - c: ",
      "- d:",
      "f: [",
      "# ",
      "g: '",
      'h: "',
    ),
    awkwardText(MARKUP, 4),
    fc.constantFrom("", "", "]", "'", '"'),
  );
  let answered = 0;
  holds(
    fc.property(fc.array(line, { maxLength: 3 }), (lines) => {
      const text = lines.map((parts) => parts.join("")).join("\n");
      const quick = readSimpleYaml(text);
      if (!quick) return;
      answered++;
      expect(readFullYaml(text)).toEqual({ ok: true, value: quick });
    }),
    6000,
  );
  expect(answered).toBeGreaterThan(500);
});

test.each([
  ["not safe", "safe"],
  ["a b", "ab"],
  ["x > 1", "x < 1"],
  ["`a`", "a"],
  ["[a](one)", "[a](two)"],
  ["<!-- one -->", "<!-- two -->"],
  ["[unused]: one", "[unused]: two"],
  ["```js\nf(1)\n```", "```js\nf(-1)\n```"],
  ["```sh\na; b\n```", "```sh\na b\n```"],
])("%j to %j is an edit", (before, after) => {
  expect(sameDocument(entryText("INC-A", {}, before), entryText("INC-A", {}, after))).toBe(false);
});

const placed = (id, rule, relations = {}) => ({ id, title: `Title ${id}`, rule, relations, path: `2026-12/${id}.md` });

test("status goes by rank, and names the lowest successor", () => {
  const entries = [
    placed("INC-1", undefined),
    placed("INC-2", "Rule"),
    placed("INC-5", "Rule", { supersedes: ["INC-2"], promotes: ["INC-1"] }),
    placed("INC-4", undefined, { supersedes: ["INC-2", "INC-3"], recurs: ["INC-5"] }),
    placed("INC-3", "Rule"),
    placed("INC-6", undefined, { withdraws: ["INC-3", "INC-4"] }),
  ];
  expect(withStatus(entries).map(standingText)).toEqual([
    "promoted by INC-5",
    "superseded by INC-4",
    "withdrawn by INC-6",
    "withdrawn by INC-6",
    "active",
    "pending",
  ]);
});

/** Entries that each belong to the base or to one side, and relate only to entries that their side can see. */
const sidedEntries = fc
  .uniqueArray(
    fc.record({
      number: fc.nat(99),
      side: fc.constantFrom("base", "ours", "theirs"),
      rule: fc.option(sentence, { nil: undefined }),
      relation: fc.constantFrom("promotes", "supersedes", "withdraws", "recurs"),
      pick: fc.nat(),
    }),
    { selector: ({ number }) => number, maxLength: 14 },
  )
  .map((drafts) =>
    drafts.map(({ number, side, rule, relation, pick }, at) => {
      const seen = drafts.slice(0, at).filter((other) => other.side === "base" || other.side === side);
      const earlier = seen[pick % (seen.length + 1)];
      return { ...placed(`INC-${number}`, rule, earlier ? { [relation]: [`INC-${earlier.number}`] } : {}), side };
    }),
  );

test("the index doesn't depend on file order", () => {
  const shuffled = sidedEntries.chain((entries) =>
    fc.tuple(fc.constant(entries), fc.shuffledSubarray(entries, { minLength: entries.length })),
  );
  holds(fc.property(shuffled, ([entries, others]) => writeIndex(entries) === writeIndex(others)));
});

test("the merge driver's result equals a rebuilt index", () => {
  holds(
    fc.property(sidedEntries, (entries) => {
      const indexOf = (side) => writeIndex(entries.filter((entry) => entry.side === "base" || entry.side === side));
      expect(mergeIndex(indexOf("base"), indexOf("ours"), indexOf("theirs"))).toBe(writeIndex(entries));
    }),
    500,
  );
});

test("padding is no difference, and a changed row, order or header is", () => {
  const index = writeIndex([placed("INC-1", "One"), placed("INC-2", "Two")]);
  expect(staleRows(index.replaceAll(" | ", "    |   ").replaceAll("\n", "\r\n"), index)).toEqual([]);
  expect(staleRows(index.replace("Two", "Three"), index)).toEqual(["INC-2"]);
  expect(staleRows(index.replace(/(.*One.*\n)(.*\n)/, "$2$1"), index)).toEqual([""]);
  expect(staleRows(`${index}\nA rule of my own.\n`, index)).toEqual([""]);
});
