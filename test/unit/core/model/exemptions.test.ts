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
])("%s", ([, commit, expected, unlisted]) => {
  expect([isExempt(merges, commit), unlistedAuthors(merges, commit)]).toEqual([expected, unlisted]);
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
