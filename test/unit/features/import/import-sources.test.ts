import fc from "fast-check";
import { expect, test } from "vitest";
import { dayIn, dayInField } from "../../../../src/features/import/lessons/dates/dates.ts";
import { readSource } from "../../../../src/features/import/lessons/read-source.ts";
import { toEntries } from "../../../../src/features/import/lessons/to-entries.ts";
import { holds } from "../../../support/properties.ts";

const read = (path, text, choices = {}) => readSource(new Map([[path, text]]), choices);
const lines = (result) =>
  result.value.lessons.map(({ id, date, title }) => [id, date, title].filter(Boolean).join(" "));
function entriesOf({ lessons }) {
  let count = 0;
  const idFor = () => `INC-A${++count}`;
  return toEntries(lessons, { existing: new Map(), idFor, firstSeen: () => undefined, today: "2026-12-25" });
}

test.each([
  ["March 3rd, 2026", "2026-03-03"],
  ["Tuesday the 3rd of March 2026", "2026-03-03"],
  ["03/Mar/26 9:15 AM", "2026-03-03"],
  ["2026年3月4日", "2026-03-04"],
  ["2026-03-04T23:00:00-08:00", "2026-03-04"],
  ["version 1.2.26", undefined],
  ["Marketing 3, 2026", undefined],
  ["0202-01-16", undefined],
])("the date in %s", (text, day) => expect(dayIn(text)).toBe(day));

test("a date's own field may be short", () => expect(dayInField("20260304")).toBe("2026-03-04"));

test.each([
  [
    "prose under headings",
    "# Gotchas\n## Flush first\nIt hung.\n## Quote paths\nIt split.",
    ["Flush first", "Quote paths"],
  ],
  ["one flat list", "# Notes\n## Lessons\n- Lock late\n- Set a timeout", ["Lock late", "Set a timeout"]],
  ["labels in any language", "## Db\n### Stau\nUrsache: A.\n- a\n## Web\n### Leck\nUrsache: B.", ["Stau", "Leck"]],
  [
    "repeated parts",
    "## Stau\n### Ursache\nA.\n### Folge\nB.\n## Leck\n### Ursache\nC.\n### Folge\nD.",
    ["Stau", "Leck"],
  ],
  ["labelled bullets", "## Hang\n- **Cause:** a lock\n- **Fix:** none\n## Leak\n- **Cause:** a map", ["Hang", "Leak"]],
  [
    "dates in stories",
    "## Hang\n*4 May 2026.* A.\n## Leak\nB.\n\n- Found: May 9, 2026",
    ["2026-05-04 Hang", "2026-05-09 Leak"],
  ],
  ["a template", "# Lessons\n## Format\n- Cause: why\n## Hang\nA.", ["Hang"]],
  [
    "a place for later entries",
    "## 2026-05-01: Hang\nA.\n## [More to come]\nAdd one when it hurts.",
    ["2026-05-01 Hang"],
  ],
  ["advice on adding one", "## Hang\nA.\n## Adding a new entry\nPut it first.", ["Hang"]],
  [
    "a link as a title",
    "## [Cache hang](a.md)\nA.\n## [auth] Token leak\nB.",
    ["[Cache hang](a.md)", "[auth] Token leak"],
  ],
  [
    "a category and a summary",
    "## [ERR-7] tooling\nLogged: 2026-05-01\n### Summary\nIt hung.",
    ["ERR-7 2026-05-01 It hung."],
  ],
  ["names like IDs", "- `node-18` lacks it\n- python-3.9: slow", ["`node-18` lacks it", "python-3.9: slow"]],
  ["wrapped bold", "- **Stop the\n  DNS cache.** (1 May 2026, outage) It hung.", ["2026-05-01 Stop the DNS cache"]],
  ["a postmortem", "# Hang\nDate: 1 May 2026\n## Timeline\n- 2026-05-02: seen\n## Root cause\nA.", ["2026-05-01 Hang"]],
  ["full-width brackets", "## 停止（2026-05-01）\nA.", ["2026-05-01 停止"]],
  ["no-break spaces", "##\u00a0Hang\nA.\n## Leak\nB.", ["Hang", "Leak"]],
  ["a day over 12", "- 04/05/2026: Hang\n- 04/25/2026: Leak", ["2026-04-05 Hang", "2026-04-25 Leak"]],
  ["a decision", "# Use queues\n## Context\nA.\n## Decision\n- B", []],
])("Markdown with %s", (_, text, expected) => expect(lines(read("a.md", text))).toEqual(expected));

test.each([
  [
    "a list in a story",
    "# Gotchas\n## Flush first\nIt hung:\n- a\n- b\n## Quote paths\nIt split.",
    "heading",
    ["Flush first", "Quote paths"],
  ],
  [
    "headings under topics",
    "# Lessons\n## Db\n### Lock late\nIt hung.\n## Web\n### Set a timeout\nIt hung.",
    "heading",
    ["Lock late", "Set a timeout"],
  ],
  [
    "lists under topics",
    "# Lessons\n## Db\n- Lock late\n## Web\n- Set a timeout",
    "item",
    ["Lock late", "Set a timeout"],
  ],
  ["one heading with no date", "## 2026-05-01 Hang\nA.\n## Leak\nB.", "heading", ["2026-05-01 Hang", "Leak"]],
  [
    "a day over lessons",
    "## 2026-05-01\n### Hang\nA.\n### Leak\nB.",
    "heading",
    ["2026-05-01 Hang", "2026-05-01 Leak"],
  ],
  ["a label that a section repeats", "## Db\nFix: A.\n- a\n\nFix: B.\n## Web\nFix: C.", "heading", ["Db", "Web"]],
  ["a table in a story", "## Hang\nA.\n\n|a|b|\n|-|-|\n|1|2|\n## Leak\nB.", "heading", ["Hang", "Leak"]],
])("Markdown with %s marks no lessons, so the likeliest reading is only offered first", (_, text, each, expected) => {
  const [, first, command] = read("a.md", text, { command: "import a.md" }).problem.cause.split("\n");
  expect(first).toMatch(new RegExp(`--each ${each} +2 entries`));
  expect(command.trim()).toBe(`import a.md --each ${each}`);
  expect(lines(read("a.md", text, { each }))).toEqual(expected);
});

test.each([
  ["a.csv", 'Tickets\n\nIssue key;Summary;Created\nT-1;"Hang; twice";14.05.2026\n;;\n', "T-1 2026-05-14 Hang; twice"],
  ["a.csv", "id,title\nT-1,\u001b[31mHang\u001b[0m", "T-1 Hang"],
  ["a.tsv", "title\tdate\nHang\t1 May 2026", "2026-05-01 Hang"],
  ["a.json", '[{"number":7,"title":"Hang","createdAt":"2026-05-01T09:00:00Z"}]', "2026-05-01 Hang"],
  ["a.json", '{"total":1,"issues":[{"key":"T-1","fields":{"summary":"Hang"}}]}', "T-1 Hang"],
  ["a.jsonl", '{"title":"Hang","date":null}\n', "Hang"],
  ["a.yaml", "incidents:\n  - title: Hang\n    date: 2026-05-01", "2026-05-01 Hang"],
  ["a.yaml", "id: hang\ntitle: Hang\nticket: OPS-7\nupdated: 2026-05-04", "Hang"],
  ["a.yaml", "id: OPS-7\ntitle: Hang", "OPS-7 Hang"],
  ["a.csv", "title,advisory,date\nHang,CVE-2026-1234,2026-05-01", "2026-05-01 Hang"],
  ["a.csv", "title,ticket\nHang,OPS-7", "OPS-7 Hang"],
])("the export %s: %j", (path, text, line) => expect(lines(read(path, text))).toEqual([line]));

test.each([
  ["a.md", "- 03/04/2025: Hang", /--dates day-first +2025-04-03\n +--dates month-first +2025-03-04/],
  ["a.md", "- 13/04/2025: Hang\n- 04/13/2025: Leak", /04\/13\/2025 has its month first/],
  ["a.md", "## 2026-01-05: Hang\nFix: A.\n## 2026-02-30: Leak\nFix: B.", /"2026-02-30" can't be read/],
  [
    "a.md",
    "## Db\n- Lock late\n- Index\n## The pool leaked\nA.",
    /--each item +2 entries[\s\S]*--each heading +2 entries/,
  ],
  ["a.md", `${"A long tale. ".repeat(60)}\n\n- Hang`, /--each item +1 entry, 99% of the text left out/],
  ["a.csv", "title,date\nHang,46000", /"46000" can't be read/],
  ["a.csv", "title,date\nHang, twice,2026-05-01", /more cells than the header/],
  ["a.csv", 'title,date\n"Hang,2026-05-01', /not valid CSV/],
  ["a.csv", "a,b\n1,2", /--column title=a +"1"/],
  ["a.json", "[1, 2]", /not one list of objects/],
  ["a.rst", "Hang\n====", /does not read \.rst/],
])("%s with %j is refused", (path, text, cause) => expect(read(path, text).problem.cause).toMatch(cause));

test("an export of nothing is empty, and no mistake", () =>
  expect(read("a.json", "[]").value).toMatchObject({ lessons: [], remarks: [{ message: "It is empty." }] }));

test("a flag settles a doubt", () => {
  expect(lines(read("a.md", "- 03/04/2025: Hang", { dates: "day-first" }))).toEqual(["2025-04-03 Hang"]);
  expect(lines(read("a.md", "## Db\n- Lock\n## It leaked\nA.", { each: "h2" }))).toEqual(["Db", "It leaked"]);
});

test.each([
  [
    "titles in bold",
    "# Gotchas\n\nRead this first.\n\n**Hang**\n\nA.\n\n---\n\n**Leak**\n\n```\n---\n```\n\n---\n\n**Crash.** C.\n\n---\n\n## Format\n\nBe brief.\n\n---\n\n**Stall**\n\nD.\n\n---\n\n**Loop**\n\nE.\n\n---\n\nUpdated often.",
    ["Hang", "Leak", "Crash", "Stall", "Loop"],
  ],
  [
    "no titles",
    "# Notes\n\n---\n\nFlush first.\n\nIt hung.\n\n---\n\nQuote paths.\n",
    ["Flush first.", "Quote paths."],
  ],
])("lessons between rules, with %s, are offered as a reading", (_, text, titles) => {
  expect(read("a.md", text).problem.cause).toContain(`--each block      ${titles.length} entries`);
  expect(lines(read("a.md", text, { each: "block" }))).toEqual(titles);
});

test("a file of rules gives no entry", () => {
  const { lessons, remarks } = read("web/AGENTS.md", "- Be brief").value;
  expect([lessons, remarks[0].message]).toEqual([[], expect.stringContaining("holds rules")]);
});

test("an active incident's title is no rule, and its front matter arrives", () => {
  const text = "---\ntitle: Hang\ndate: 2026-05-01\nstatus: active\ntags: [db]\nowner: ops\n---\nIt hung.";
  expect(entriesOf(read("a.md", text).value).entries).toMatchObject([
    { title: "Hang", date: "2026-05-01", rule: undefined, tags: ["db"], body: "It hung.", extra: { owner: "ops" } },
  ]);
});

test.for([
  [
    "a.csv",
    "Title,Severity,Post-mortem URL,Cause,Paths,Aftermath\nHang,SEV1,https://example.com/1,A lock,src,It took us all of the night to get it back up\n",
    { severity: "SEV1", post_mortem_url: "https://example.com/1" },
    "**Cause:** A lock\n\n**Paths:** src\n\n**Aftermath:** It took us all of the night to get it back up",
  ],
  [
    "a.md",
    "---\ntitle: Hang\ndate: 2026-05-01\nstatus: active\n---\n**Severity:** high · **Owner:** Ops\n\nIt hung.",
    { original_status: "active", severity: "high", owner: "Ops" },
    "**Severity:** high · **Owner:** Ops\n\nIt hung.",
  ],
])("the short facts of %s become fields", ([path, text, extra, body]) => {
  expect(
    entriesOf(read(path, text, path === "a.csv" ? { column: { date: ["none"] } } : {}).value).entries.map((entry) => [
      entry.extra,
      entry.body,
    ]),
  ).toEqual([[extra, body]]);
});

/** Fills each @ with a word that stands nowhere else, reads the text, and looks for each word. */
function expectEveryWord(path, template, choices) {
  const words = [];
  const text = template.replaceAll("@", () => {
    words.push(`w${words.length.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}é`);
    return words.at(-1);
  });
  const result = read(path, text, choices);
  fc.pre(result.ok);
  const { entries, clashes } = entriesOf(result.value);
  fc.pre(clashes.length === 0);
  const kept = JSON.stringify([entries, result.value.remarks.map((remark) => remark.text)]);
  expect(words.filter((word) => !kept.includes(word))).toEqual([]);
}

test("every word of Markdown is in an entry, or in the list of what was left out", () => {
  const block = fc.constantFrom(
    ...["# @", "## @ @", "### @", "## 2026-05-01", "## 2026-05-01: @", "### A-1 — @ · promoted @", "## [B-2] @"],
    ...["### Summary", "## Impact", "## Root cause", "## Format", "**Date:** 1 May 2026 @", "Status: open @"],
    ...["@ @. @", "- @", "- **@\n  @.** (2026-05-01, @) @", "1. C-3: @\n   - @", "**2026-05-02, @.** @", "> @"],
    ...[
      "```\n@\n```",
      "<!-- @ -->",
      "@\n---",
      "\n---\n\n**@**",
      "| ID | Date | Title | @ |\n|-|-|-|-|\n| D-4 @ | 2026-05-01 @ | @ | @ |",
    ],
  );
  const front = fc.constantFrom("", "", "---\ntitle: @\ndate: 2026-05-01\ntags: [@]\nnote: {a: @}\n---\n");
  const each = fc.constantFrom(undefined, undefined, "heading", "h2", "item", "row", "block", "file");
  holds(
    fc.property(
      front,
      fc.array(block, { minLength: 1 }),
      fc.constantFrom("\n", "\n\n"),
      each,
      (top, blocks, gap, unit) => expectEveryWord("a.md", top + blocks.join(gap), { each: unit }),
    ),
  );
});

test("every word of an export is in an entry, or in the list of what was left out", () => {
  const cell = fc.constantFrom("", "@", "@, @", "@\n@");
  const row = fc.record({ id: cell, title: cell, status: cell, rule: cell, tags: cell, more: cell });
  holds(
    fc.property(fc.array(row, { minLength: 1, maxLength: 4 }), (rows) => {
      const csv = rows.map((one) => Object.values(one).map((text) => `"${text}"`));
      expectEveryWord("a.csv", ["@", Object.keys(rows[0]), ...csv].join("\n"));
      expectEveryWord("a.json", JSON.stringify({ note: "@", rows }));
    }),
  );
});

test("in a folder, plain prose is one incident though its title says incidents", () => {
  const text = "---\ntitle: Two DNS incidents\ndate: 2026-05-01\n---\nIt hung twice.";
  expect(lines(read("a.md", text, { isFolder: true }))).toEqual(["2026-05-01 Two DNS incidents"]);
});

const folder = (files, each) => readSource(new Map(Object.entries(files)), { isFolder: true, each }).value;

test.each([
  ["a URL", "# Hang\nSee https://example.com/2019/03/04/eu-2-jun-28-2015", "2026-12-25"],
  ["a name that ends in a date", "# Hang\nSee eu-2-jun-21-2015.", "2015-06-21"],
  ["the future", "# Hang\nThe key runs out on 2031-01-05.", "2026-12-25"],
  ["a day of fetching", "---\ntitle: Hang\npage_fetched_at: 2026-05-04T10:00:00Z\n---\nIt hung.", "2026-12-25"],
  ["a day of publishing", "---\nupdated: 2026-05-04\npage_published_at: 2020-06-08\n---\n# Hang\nA.", "2020-06-08"],
  ["a month in the title", "# Hang in March 2021\nWe wrote it up by 2021-06-08.", "2021-03-01"],
  ["a day in the title's month", "# Hang in March 2021\nBuilt 2020-01-02, it hung 2021-03-09.", "2021-03-09"],
  ["a year in the ID", "# PM2023-004: Hang\nBuilt 2020-01-02, it hung 2023-03-09.", "2023-03-09"],
  ["only a year in the ID", "# PM2023-004: Hang\nIt hung.", "2023-01-01"],
  ["a field for the year", "---\ntitle: Hang\nyear: 2010\n---\nIt hung.", "2010-01-01"],
  ["this year in the ID", "# PM2026-004: Hang\nIt hung.", "2026-12-25"],
])("the guessed date, with %s", (_, text, day) => {
  const files = { "a.md": "# Leak\nDate: 2024-01-01", "b.md": text };
  expect(entriesOf(folder(files, "file")).entries[1].date).toBe(day);
});

test("a rule that a status sets aside is named", () => {
  const { entries, remarks } = entriesOf(read("a.yml", "title: Hang\nstatus: verified\nrule: Lock late.").value);
  expect(entries[0]).toMatchObject({ rule: undefined, body: "**Rule:** Lock late." });
  expect(remarks.at(-1).message).toContain("its rule is only kept in the story");
});

test("a folder may have one YAML or JSON file an incident, beside other data", () => {
  const value = folder({
    "a.yaml": "title: Hang\ndate: 2026-01-02",
    "2026-02-03-leak.json": '{"title": "Leak"}',
    "c.yml": "title: Crash\nroot_cause: A null.",
    "package.json": '{"name": "site"}',
    "all.json": '[{"title": "Hang"}, {"title": "Leak"}]',
    "broken.yml": "title: [",
  });
  expect(lines({ value })).toEqual(["2026-01-02 Hang", "2026-02-03 Leak", "Crash"]);
  expect(value.remarks.map(({ path }) => path)).toEqual(["package.json", "all.json", "broken.yml"]);
});

test("nested values become nested lists", () => {
  const text = "title: Hang\nkinds:\n  - kind: lock\n    part: db\nharm:\n  users:\n    count: 3";
  expect(read("a.yml", text).value.lessons[0].story).toBe(
    "**kinds:**\n\n- kind: lock\n  part: db\n\n**harm:**\n\n- users:\n  - count: 3",
  );
});
