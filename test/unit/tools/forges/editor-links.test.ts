import fc from "fast-check";
import { expect, test } from "vitest";
import { readEntry } from "../../../../src/core/model/ledger/entry.ts";
import { idOfPath } from "../../../../src/core/model/ledger/id.ts";
import { ledgerLineOf, withRecordedTitles } from "../../../../src/core/model/ledger/line.ts";
import { fieldsOf } from "../../../../src/lib/formats/commit-message.ts";
import { newEntryUrl } from "../../../../src/tools/forges/editor-links.ts";

const HEAD = { url: "https://forge.example/fork/app", branch: "fix/#1 (ü)" };
const LEDGER = { dir: "docs/ledger", prefix: "INC" };
const linkFor = (draft, { forge = "github", head = HEAD, taken = [] } = {}) =>
  newEntryUrl(forge, head, LEDGER, new Set(taken), draft);

function entryIn(link) {
  const [path, text] = [...new URL(link).searchParams.values()];
  return readEntry(path.replace("docs/ledger/", ""), text).value;
}

test.for([
  ["github", "new", "filename,value"],
  ["gitea", "_new", "filename,value"],
  ["gitlab", "-/new", "file_name,content"],
])("%s's editor opens on the branch", ([forge, page, keys]) => {
  const url = new URL(linkFor({ title: "It broke" }, { forge }));
  expect(url.pathname).toBe(`/fork/app/${page}/fix/%231%20%28%C3%BC%29`);
  expect([...url.searchParams.keys()].join()).toBe(keys);
});

test("whatever the title, the link is plain, and its entry answers the line", () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom(": ", " #", "&value=", ")", '"', "\u202e", "\t", "null"),
  );
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 5 }), (pieces) => {
    const line = ledgerLineOf(fieldsOf(`Subject\n\nLedger: new ${pieces.join("")}`));
    fc.pre(line.kind === "new");
    const link = linkFor({ title: line.titles[0] });
    expect(link).toMatch(/^https:[\w./%?=&-]+$/);
    expect(withRecordedTitles(line, [entryIn(link)]).kind).toBe("ids");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.for([
  ["another title", ["A crash"], "A leak", ["A crash"]],
  ["one of two titles", ["A crash", "A leak"], "a leak.", ["A crash"]],
  ["the wrapped form of the other title", ["A crash", "A leak"], "A leak at night", ["A crash"]],
])("an entry with %s leaves a title unrecorded", ([, titles, title, left]) => {
  const line = { kind: "new", titles, ids: [], longerTitles: ["A leak at night"] };
  expect(withRecordedTitles(line, [{ id: "INC-A", title }]).titles).toEqual(left);
});

test("the ID stays the same from run to run, until it is taken", () => {
  const { id } = entryIn(linkFor({ title: "It broke" }));
  expect(idOfPath(new URL(linkFor({ title: "It broke" })).searchParams.get("filename"))).toBe(id);
  expect(entryIn(linkFor({ title: "It broke" }, { taken: [id] })).id).not.toBe(id);
});

test("a link too long for a server loses its story first, and then the end of its title", () => {
  expect(entryIn(linkFor({ title: "It broke", body: "語".repeat(900) }))).toMatchObject({
    title: "It broke",
    body: "",
  });
  expect(linkFor({ title: "語".repeat(900) }).length).toBeLessThan(4000);
});

test("a token stays out of the link", () => {
  expect(linkFor({ title: `Leaked ghp_${"a1B2".repeat(9)}` })).not.toMatch(/a1b2/i);
});

test.for([{ branch: "topic" }, { ...HEAD, branch: "refs/pull/1/head" }, { ...HEAD, url: "javascript:alert(1)" }])(
  "there is no link for %j",
  (head) => expect(linkFor({ title: "It broke" }, { head })).toBeUndefined(),
);
