import { expect, test } from "vitest";
import { readEntry, writeEntry } from "../../../../src/core/model/ledger/entry.ts";
import { fieldsFrom, hasFields, splitField } from "../../../../src/core/model/ledger/fields.ts";
import { knownIndex, patchIndex, writeIndex } from "../../../../src/core/model/ledger/ledger-index.ts";
import { withStatus } from "../../../../src/core/model/ledger/status.ts";

const BASE = {
  date: "2026-01-01",
  title: "Correction of INC-A",
  paths: [],
  tags: [],
  relations: {},
  extra: {},
  path: "",
};
const TYPO = { ...BASE, id: "INC-A", title: "Teh cache", tags: ["a"], extra: { owner: "ops", severity: "low" } };
const correction = (id, more, earlier = []) => ({
  ...BASE,
  id,
  relations: { corrects: ["INC-A", ...earlier] },
  ...more,
});
const RETITLED = correction("INC-Z", { title: "The cache" });
const WITHDRAWAL = { ...BASE, id: "INC-W", relations: { withdraws: ["INC-Z"] } };

test.for([
  ["a title", [RETITLED], { title: "The cache" }],
  ["tags, which it replaces", [correction("INC-Z", { tags: ["b"] })], { tags: ["b"] }],
  [
    "one field, and takes another away",
    [correction("INC-Z", { extra: { severity: "high", owner: "" } })],
    { extra: { severity: "high" } },
  ],
  [
    "after the one that it names",
    [RETITLED, correction("INC-B", { title: "A cache" }, ["INC-Z"])],
    { title: "A cache" },
  ],
  [
    "beside one from another branch",
    [RETITLED, correction("INC-ZZ", { tags: ["b"] })],
    { title: "The cache", tags: ["b"] },
  ],
  ["nothing once it is withdrawn", [RETITLED, WITHDRAWAL], {}],
  ["no rule, paths or date", [correction("INC-Z", { rule: "R", paths: ["x"], date: "2027-01-01" })], {}],
])("a correction changes %s", ([, later, changes]) => {
  expect(withStatus([TYPO, ...later])[0]).toEqual({ ...TYPO, status: "pending", ...changes });
});

test.for([
  ["a copy of the first title and tags", { title: "Teh cache", tags: ["a"] }, { title: "A cache", tags: ["b"] }],
  ["a copy of an earlier correction", { title: "The cache" }, { title: "A cache", tags: [] }],
  ["nothing of its own", { title: "Keys", tags: ["c"] }, { title: "Keys", tags: ["c"] }],
])("in the entry that promotes it, a correction changes %s", ([, own, shown]) => {
  const promotion = { ...BASE, id: "INC-P", rule: "R", relations: { promotes: ["INC-A"] }, ...own };
  const all = [TYPO, RETITLED, correction("INC-B", { title: "A cache", tags: ["b"] }, ["INC-Z"])];
  expect(withStatus([...all, promotion]).find(({ id }) => id === "INC-P")).toMatchObject(shown);
  expect([undefined, writeIndex([...all, promotion])]).toContain(patchIndex(knownIndex(all), [], [promotion])?.text);
});

test("the index is never patched past a correction", () => {
  const all = [TYPO, RETITLED, WITHDRAWAL];
  for (const one of all) {
    const others = all.filter((entry) => entry !== one);
    expect([undefined, writeIndex(all)]).toContain(patchIndex(knownIndex(others), [], [one])?.text);
    expect([undefined, writeIndex(others)]).toContain(patchIndex(knownIndex(all), [one], [])?.text);
  }
  expect(writeIndex([TYPO, RETITLED])).not.toContain("Teh");
});

test('an old entry whose "corrects" is prose keeps it as a field, and an emptied field survives its file', () => {
  const text = writeEntry({ ...TYPO, extra: { corrects: "the wiki", owner: "" }, body: "" });
  const { relations, extra } = readEntry("2026-01/INC-A.md", text).value;
  expect([relations, extra]).toEqual([{}, { corrects: "the wiki", owner: "" }]);
});

test.for([
  [["Severity=HIGH"], true],
  [["severity=low", "severity=high"], true],
  [["severity=high", "owner=web"], false],
  [["owner=db", "link=https://example.com/?a=b"], true],
  [["owner="], true],
  [["ticket="], false],
])("the filter %s", ([typed, passes]) => {
  const extra = fieldsFrom(["severity=high", "owner=ops", "owner=db", "link=https://example.com/?a=b"], {
    mayBeEmpty: false,
  });
  expect(hasFields(extra, typed.map(splitField))).toBe(passes);
});

test.for(["severity", "=high", "rule=x", "Tags=x", "corrects=INC-A", "owner="])("--field %s is refused", (typed) => {
  expect(() => fieldsFrom([typed], { mayBeEmpty: false })).toThrow(/field/);
});
