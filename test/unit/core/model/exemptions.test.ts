import { expect, test } from "vitest";
import { readConfig } from "../../../../src/core/model/config/read-config.ts";
import { isExempt, unlistedAuthors } from "../../../../src/core/model/ledger/exemptions.ts";
import { Settlements } from "../../../../src/core/model/ledger/settlement.ts";
import { fieldsOf } from "../../../../src/lib/formats/commit-message.ts";

const { merges } = readConfig(
  "merges:\n  style: squash\n  exemptAuthors: ['tidy[bot]']\n  exemptSubjects: '^v\\d{1,3}'",
).value;
const [bot, other, person] = ["tidy[bot]", "other[bot]", "Test"].map((name) => ({ name, email: "" }));
const by = (...authors) => authors.map((author) => ({ author, fields: [] }));
const settle = { author: person, fields: [{ key: "ledger-for" }] };
const plain = { isMerge: false, subject: "Work", author: person, work: [], isEmpty: false };
const merge = { ...plain, isMerge: true };

test.for([
  ["a bot's commit", { ...plain, author: bot }, true, []],
  ["a person's commit", plain, false, []],
  ["an unlisted bot's commit", { ...plain, author: other }, false, ["other[bot]"]],
  ["a merge of a bot's commits", { ...merge, work: by(bot, bot) }, true, []],
  ["a merge in which a person helped a bot", { ...merge, work: by(bot, person) }, false, ["Test"]],
  ["a person's squash of a bot's commits", { ...plain, work: by(bot) }, false, []],
  ["a squash whose author is unknown", { ...plain, author: undefined, work: by(bot) }, true, []],
  ["a release", { ...plain, subject: "v12" }, true, []],
  ["a merge with a release's subject", { ...merge, subject: "v12" }, false, []],
  ["a merge that only settles", { ...merge, work: [settle], isEmpty: true }, true, []],
  ["a merge that settles and changes a file", { ...merge, work: [settle] }, false, []],
  ["a merge of a settlement and more", { ...merge, work: [settle, ...by(person)], isEmpty: true }, false, []],
  [
    "an empty merge with another line",
    { ...merge, work: [{ ...settle, fields: [{ key: "rfc" }] }], isEmpty: true },
    false,
    [],
  ],
  ["a squash that only settles", { ...plain, author: undefined, work: [settle], isEmpty: true }, false, []],
  ["a name that holds a bot's", { ...plain, author: { name: "untidy[bot]", email: "" } }, false, ["untidy[bot]"]],
  [
    "a bot's login on a forge",
    { ...plain, author: { ...person, email: "1+tidy[bot]@users.noreply.example.com" } },
    true,
    [],
  ],
  ["a bot's login elsewhere", { ...plain, author: { ...person, email: "tidy[bot]@example.com" } }, false, []],
])("%s", ([, commit, expected, unlisted]) => {
  expect([isExempt(merges, commit), unlistedAuthors(merges, commit)]).toEqual([expected, unlisted]);
});

test("a subject excuses nothing under style: merge", () => {
  expect(isExempt({ ...merges, style: "merge" }, { ...plain, subject: "v12" })).toBe(false);
});

test("a subject that is no pattern makes the config invalid, at its line", () => {
  expect(readConfig("merges:\n  exemptSubjects: ['chore(release']").problem).toMatchObject({ line: 2 });
});

test("a waiver counts after a forge has wrapped it before its reason", () => {
  const commit = "a".repeat(40);
  const fields = fieldsOf(`Settle\n\nLedger-Waive: ${commit} entry-edited\nReviewed, and it stands\n`);
  expect(new Settlements([{ id: "b", fields }]).waiversFor(commit, "entry-edited")).toMatchObject([
    { why: "Reviewed, and it stands" },
  ]);
});

test("a settlement answers only for its own commit, and a waiver only for its own code", () => {
  const [commit, twin] = ["a".repeat(40), `${"a".repeat(9)}${"b".repeat(31)}`];
  const fields = fieldsOf("Settle\n\nLedger-For: aaaaaaaaaa none\nLedger-Waive: aaaaaaaaaa entry-edited Reviewed\n");
  const settlements = new Settlements([{ id: "b", fields }]);
  expect([commit, twin].map((id) => settlements.lineFor(id)?.line.kind)).toEqual(["none", undefined]);
  expect(["entry-edited", "entry-removed"].map((code) => settlements.waiversFor(commit, code).length)).toEqual([1, 0]);
});
