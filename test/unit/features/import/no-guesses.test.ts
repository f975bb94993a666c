import { expect, test } from "vitest";
import { dayInField } from "../../../../src/features/import/lessons/dates/dates.ts";
import { readSource } from "../../../../src/features/import/lessons/read-source.ts";
import { toEntries } from "../../../../src/features/import/lessons/to-entries.ts";
import { planRuleImport } from "../../../../src/features/import/rules/plan-rules.ts";
import { readDocument } from "../../../../src/lib/formats/markdown/front-matter.ts";

const read = (path, text, choices = {}) => readSource(new Map([[path, text]]), choices);
function imported(path, text, choices = {}, existing = new Map()) {
  const file = read(path, text, choices);
  expect(file.problem).toBeUndefined();
  let count = 0;
  const context = { existing, idFor: () => `INC-A${++count}`, firstSeen: () => undefined, today: "2026-12-25" };
  const result = toEntries(file.value.lessons, context);
  const remarks = [...file.value.remarks, ...result.remarks].map(({ message }) => message).join("\n");
  return { ...result, remarks, titles: result.entries.map(({ title }) => title) };
}

test.each([
  ["09/août/25 9:05 AM", "2025-08-09"],
  ["1er déc. 2025", "2025-12-01"],
  ["3. März 2026", "2026-03-03"],
  ["03/Okt/25", "2025-10-03"],
  ["7 de enero de 2026", "2026-01-07"],
  ["7 февраля 2026 г.", "2026-02-07"],
  ["07/фев/26", "2026-02-07"],
  ["12/paź/25", "2025-10-12"],
  ["Tue Mar 3 09:15:00 2026 +0100", "2026-03-03"],
  ["1767225600", "2026-01-01"],
  ["31 avril 2026", undefined],
  ["3 errors 2026", undefined],
])("the date %s", (text, day) => expect(dayInField(text)).toBe(day));

const GERMAN = "Vorgang;Betreff;Angelegt;Geändert;Description\nWEB-3;Stau;3. März 2026;9. Mai 2026;Es hing lange.";
const TABLE = "| ID | Seen | Description |\n|-|-|-|\n| A-1 | 2026-03-03 | Stau |";
test.each([
  [
    "a.csv",
    GERMAN,
    /title=Betreff +"Stau"[\s\S]*date=Angelegt/,
    { column: { title: ["betreff"], date: ["Angelegt"] } },
  ],
  [
    "a.csv",
    "title,Updated,Seen\nStau,2026-05-09,2026-03-03",
    /date=Updated.*\n.*date=Seen/,
    { column: { date: ["Seen"] } },
  ],
  [
    "a.csv",
    "title,date,Seen at\nStau,week 10,2026-03-03",
    /--column 'date=Seen at'/,
    { column: { date: ["Seen at"] } },
  ],
  ["a.csv", "title,date\nStau,week 10 (see 3/3)", /--skip-bad-dates/, { skipBadDates: true }, "2026-12-25"],
  ["a.csv", "title,date\nStau,3 listopada 2025", /--language pl +2025-11-03/, { language: "hr" }, "2025-10-03"],
  [
    "a.json",
    '[{"description":"Stau","date":"2026-03-03"}]',
    /title=description/,
    { column: { title: ["description"] } },
  ],
  ["a.md", TABLE, /title=Description[\s\S]*date=Seen/, { column: { title: ["Description"], date: ["Seen"] } }],
])("%s with %j is refused with the flag that then works", (path, text, cause, choices, date = "2026-03-03") => {
  expect(read(path, text).problem.cause).toMatch(cause);
  expect(imported(path, text, choices).entries).toMatchObject([{ title: "Stau", date }]);
});

test("a column that is not there is refused, though another has a known name", () =>
  expect(read("a.csv", "title,x\nHang,y", { column: { title: ["z"] } }).problem.cause).toMatch(/no column "z"/));

test.each([
  ["a.md", "---\ntitle: Shard #2 filled up\ndate: 2026-05-01\n---\nA.", ["Shard #2 filled up"]],
  ["a.md", "---\ntitle: Outage: the disk\ndate: 2026-05-01\n---\nA.", ["Outage: the disk"]],
  ["a.yml", "- title: Shard #2 filled up\n  date: 2026-05-01 # about", ["Shard #2 filled up"]],
  ["a.md", "## Hang (db, 2026-05-01)\nA.\n## Leak (2026-05-02)\nB.", ["Hang (db)", "Leak"]],
  ["a.md", "## 2026-05-01 - WEB-3: Hang\nA.\n## 2026-05-02 - Leak\nB.", ["Hang", "Leak"]],
  ["a.md", "- **Never** retry a payment", ["**Never** retry a payment"]],
  ["a.md", "## Date format\nIt broke.\n## How to add a column\nLock late.", ["Date format", "How to add a column"]],
  ["a.md", "## Our retries hide incidents\nA.\n## Leak\nB.", ["Our retries hide incidents", "Leak"]],
  ["a.md", "# Lessons from a hang\n## Impact\nA.\n## Cause\nB.\n## Db\nC.\n## Web\nD.", ["Lessons from a hang"]],
  ["a.md", "- Pin it, as [the guide](pins.md) says", ["Pin it, as [the guide](pins.md) says"]],
])("the titles of %s with %j", (path, text, titles) => expect(imported(path, text).titles).toEqual(titles));

test.each([
  ["a.md", `- It hung. ${"Then more. ".repeat(20)}`, "one from its first sentence"],
  ["a.csv", `issue\n${"It hung. ".repeat(30)}`, "one from its first sentence"],
  ["a.md", `## OPS-1: ${"It hung. ".repeat(30)}`, "a whole text"],
])("a title that %s does not give is named", (path, text, words) =>
  expect(imported(path, text).remarks).toContain(words),
);

test.each([
  "# Outages\n- [Hang](2026/hang.md) - the pool ran dry\n- 2026-05-01: [Leak](leak.md)",
  "- [Hang](https://example.com/1)\n- [Leak](https://example.com/2)",
  "| Date | Title |\n|-|-|\n| 2026-05-01 | [Hang](hang.md) |",
])("%j only links to lessons", (text) => expect(read("a.md", text).problem.cause).toContain("only links to lessons"));

test("a tracker's objects give their names and text, and are never dumped", () => {
  const paragraph = (text) => ({ type: "paragraph", content: [{ type: "text", text }] });
  const fields = {
    summary: "Hang",
    created: "2026-05-01",
    status: { id: "3", name: "Done", statusCategory: { key: "done" } },
    labels: [{ id: 1, name: "db" }],
    watches: { count: 2 },
    description: { type: "doc", content: [paragraph("It hung."), paragraph("Twice.")] },
  };
  const { entries, remarks } = imported("a.json", JSON.stringify([{ key: "T-1", fields }]));
  const body = "**description:**\n\nIt hung.\n\nTwice.";
  expect(entries.map((one) => [one.tags, one.extra, one.body])).toEqual([[["db"], { original_status: "Done" }, body]]);
  expect(remarks).toContain('"watches" holds structured values, which are left out');
  expect(imported("a.csv", 'title,status\nHang,"{""name"":""Done""}"').entries[0].extra.original_status).toBe("Done");
  const nested = imported("a.md", "---\ntitle: Hang\ndate: 2026-05-01\nstatus: {a: b}\n---\nA.");
  expect(nested.entries[0].extra).toEqual({});
});

test("a ticket that two lessons cite is the ID of neither, unless one was imported under it", () => {
  const text = "## 2026-05-01 - WEB-3: Hang\nA.\n## 2026-05-02 - WEB-3: Leak\nB.";
  const ids = ({ entries }) => entries.map(({ id, extra }) => `${id.slice(0, 3)} ${extra.ticket}`);
  expect(ids(imported("a.md", text))).toEqual(["INC WEB-3", "INC WEB-3"]);
  const existing = new Map([["WEB-3", { title: "Hang", date: "2026-05-01", body: "A." }]]);
  expect(ids(imported("a.md", text, {}, existing))).toEqual(["INC WEB-3"]);
});

test("a rule that is kept for several tools is one rule, which applies wherever any copy did", () => {
  const found = new Map([
    [".claude/rules/time.md", "---\npaths: [api/**]\n---\nUse UTC. See .claude/rules/logs.md.\n"],
    [".cursor/rules/10-time.mdc", "---\nglobs: web/**\n---\nUse UTC.\nSee .cursor/rules/logs.mdc.\n"],
    [".claude/rules/logs.md", "# Logs\nLog little.\n"],
    [".cursor/rules/logs.mdc", "# Logs\nLog less.\n"],
    [".cursor/rules/README.md", "About these rules.\n"],
    [".cursorrules", "Be brief.\n"],
    [".windsurfrules", "<!-- For Windsurf -->\nBe brief.\n"],
  ]);
  const plan = (ours) =>
    planRuleImport({
      found,
      isInPlace: true,
      ours: (path) => ours.get(path),
      workspaceNames: [],
      untouched: new Set(),
    });
  const { edits } = plan(new Map());
  expect([...edits.keys()]).toEqual([".agents/rules/logs.md", ".agents/rules/time.md", ".agents/rules/cursorrules.md"]);
  expect(readDocument(edits.get(".agents/rules/time.md")).value.fields.paths).toEqual(["api/**", "web/**"]);
  expect(plan(edits).rules).toEqual([]);
});

test("a dated list beside an undated one has a reading that takes both", () => {
  const text = `## Old\n- Lock late. ${"Then go. ".repeat(70)}\n## New ones that we found since\n- 2026-05-01: Hang`;
  expect(read("a.md", text).problem.cause).toMatch(/--each bullet +2 entries/);
  expect(imported("a.md", text, { each: "bullet" }).titles).toEqual(["Lock late.", "Hang"]);
});

test("a list of sentences stays a list, and a list of names gives tags", () => {
  const text = "title: Stau\ndate: 2026-03-03\ntags: [web, needs more info]\ncauses:\n  - No limit.\n  - No alert.\n";
  const [{ tags, body }] = imported("a.yaml", text).entries;
  expect([tags, body]).toEqual([["web", "needs more info"], "**causes:**\n\n- No limit.\n- No alert."]);
});

test.each([
  ["adr/0002-queue.md", "# Use a queue\n\n## Context\n\nLoad.\n\n## Decision\n\nA queue."],
  ["AGENTS.md", "# Use a queue\n\nFor all mail."],
])("%s gives no entry, and names the flag that takes it", (path, text) => {
  expect(imported(path, text)).toMatchObject({ titles: [], remarks: expect.stringContaining('"--each file"') });
  expect(imported(path, text, { each: "file" }).titles).toEqual(["Use a queue"]);
});

test("a tool's rule file names the folder to import", () => {
  expect(imported("../shop/.cursor/rules/mail.mdc", "Use a queue.").remarks).toContain('"import ../shop"');
});

test("paragraphs that open with an ID are offered as a reading", () => {
  const text =
    "# Log\n\n[WEB-1] [2026-03-03] Stau\nCause: no limit\n\n- a note\n\n[WEB-2] [2026-03-04] Leak\nCause: a cache\n";
  expect(read("a.md", text).problem.cause).toMatch(/--each paragraph +2 entries/);
  expect(imported("a.md", text, { each: "paragraph" }).entries).toMatchObject([
    { id: "WEB-1", date: "2026-03-03", title: "Stau", body: "Cause: no limit\n\n- a note" },
    { id: "WEB-2", date: "2026-03-04", title: "Leak", body: "Cause: a cache" },
  ]);
});

test("a table with no known column is offered as a reading, and then asks for its titles", () => {
  const text = "# Pannen\n\n| Nr. | Befund | Ursache |\n|-|-|-|\n| 1 | Stau | Kein Limit |\n| 2 | Leck | Ein Cache |\n";
  expect(read("a.md", text).problem.cause).toMatch(/--each row +2 entries/);
  expect(read("a.md", text, { each: "row" }).problem.cause).toContain("--column title=Befund");
  expect(imported("a.md", text, { each: "row", column: { title: ["Befund"] } }).titles).toEqual(["Stau", "Leck"]);
});

test("an object with no title offers the keys of the objects inside it", () => {
  const text = '[{"kind":"alarm","event":{"Befund":"Stau","Tag":"2026-03-03"}}]';
  expect(read("a.json", text).problem.cause).toMatch(/title=event.Befund +"Stau"[\s\S]*date=event.Tag/);
  const column = { title: ["event.Befund"], date: ["event.Tag"] };
  expect(imported("a.json", text, { column }).entries).toMatchObject([{ title: "Stau", date: "2026-03-03" }]);
});

test("a line that only gives a date is no title, and lists beside such a log are no entries", () => {
  const log = "- Zeit: 2026-03-03 10:20 CET\n  Folge: Stau\n- Zeit: 2026-03-04\n  Folge: Leck\n";
  const text = `# Pannen\n\n## Muster\n\n- Zeit\n- Folge\n\n## Liste\n\n${log}\n## Offen\n\n- Alarm (2026-01-01)\n- A\n- B\n- C\n- D\n`;
  const { entries, remarks } = imported("a.md", text, { each: "item" });
  expect(entries.map(({ date, title }) => `${date} ${title}`)).toEqual([
    "2026-03-03 Folge: Stau",
    "2026-03-04 Folge: Leck",
  ]);
  expect(remarks).toContain("from the line below its date");
});

test("words before a date stay the title where each item has its own", () => {
  const text = "- **Stau**: 2026-03-03\n  Kein Limit.\n- **Leck**: 2026-03-04\n  Ein Cache.\n";
  expect(imported("a.md", text).titles).toEqual(["Stau", "Leck"]);
});

test("the dated list in a file that is named as one postmortem is not taken for lessons unasked", () => {
  const text = "## Hours\n\n- 2026-03-03: paged\n- 2026-03-04: rolled back\n";
  expect(read("POSTMORTEM.md", text).problem.cause).toMatch(/--each file +1 entry[\s\S]*--each item +2 entries/);
  expect(imported("POSTMORTEMS.md", text).titles).toEqual(["paged", "rolled back"]);
});

test("dated paragraphs in a folder's file are one story", () => {
  const text =
    "---\ntitle: Two incidents in March 2026\nid: WEB-1\n---\n\nOn 3 March 2026 it hung.\n\nOn 4 March 2026 it leaked.\n";
  expect(imported("a/b.md", text, { isFolder: true }).titles).toEqual(["Two incidents in March 2026"]);
});

test("the first of several headings is a file's title only as a listed guess", () => {
  const remarksOn = (text) => imported("a.md", text, { each: "file" }).remarks;
  expect(remarksOn("## Hours\n\nTen.\n\n## Tools\n\nGit.")).toContain("from its first heading");
  expect(remarksOn("## Stau\n\nTen.\n\n## Impact\n\nSlow.")).not.toContain("no title");
});

test("headings with only a table or code under them are not taken for lessons unasked", () => {
  const text =
    "# Pannen\n\n## Zahlen\n\n| Stufe | Anzahl |\n|-|-|\n| hoch | 0 |\n\n## Muster\n\n```\nTitel und Tag\n```\n";
  expect(read("a.md", text).problem.cause).toContain("--each heading");
});

test("a bold title with no rule above it is listed as kept in the story before it", () => {
  const text =
    "**Stau**\n\nKein Limit.\n\n**Fix**\n\nEin Limit.\n\n**Leck**\n\nEin Cache.\n\n---\n\n**Brand**\n\nZu warm.\n";
  const { titles, remarks } = imported("a.md", text, { each: "block" });
  expect([titles, remarks.match(/.*kept as part.*/g)]).toEqual([
    ["Stau", "Brand"],
    ['"**Leck**" is kept as part of the story.'],
  ]);
});

test("--under reads one section, and lists the rest", () => {
  const text =
    "# Betrieb\n\n## Ablauf\n\n### Logs\n\nLies sie.\n\n## Pannen 2026-03-03\n\n### Stau\n\nKein Limit.\n\n### Leck\n\nEin Cache.\n\n## Ende\n\nSchluss.\n";
  expect(read("a.md", text, { under: "Ende" }).problem.cause).toContain("--each heading");
  expect(read("a.md", text).problem.cause).toContain("--under");
  const { entries, remarks } = imported("a.md", text, { each: "h3", under: "pannen" });
  expect(entries.map(({ date, title }) => `${date} ${title}`)).toEqual(["2026-03-03 Stau", "2026-03-03 Leck"]);
  expect(remarks).toContain('7 lines outside any entry: "# Betrieb"');
  expect(remarks).toContain('3 lines outside any entry: "## Ende"');
  expect(read("a.md", text, { under: "Brand" }).problem.cause).toContain('"Ablauf"');
  expect(read("a.csv", "title\nStau", { under: "Stau" }).problem.cause).toContain("Leave it out");
});

test("two tools' files of one name that share most lines are one rule, and the other wording is named", () => {
  const found = new Map([
    [".cursor/rules/mail.mdc", "- Use a queue.\n"],
    [".windsurf/rules/mail.md", "- Use a queue.\n- Retry.\n"],
  ]);
  const { rules, remarks } = planRuleImport({
    found,
    isInPlace: true,
    ours: () => undefined,
    workspaceNames: [],
    untouched: new Set(),
  });
  expect(rules.map(({ path }) => path)).toEqual([".agents/rules/mail.md"]);
  expect(remarks.at(-1)).toMatchObject({
    path: ".windsurf/rules/mail.md",
    message: expect.stringContaining("another wording"),
  });
});

test("an export with several lists asks which holds the incidents", () => {
  const lists = '"lanes":[{"name":"Offen"}],"cards":[{"name":"Stau","date":"2026-03-03"}]';
  for (const text of [`{${lists}}`, `{"name":"Tafel",${lists}}`]) {
    expect(read("a.json", text).problem.cause).toMatch(/--under lanes +1 entry\n +--under cards/);
    expect(imported("a.json", text, { under: "cards" }).titles).toEqual(["Stau"]);
    expect(read("a.json", text, { under: "card" }).problem.cause).toContain("--under cards");
  }
  expect(imported("a.json", `{"name":"Tafel",${lists}}`, { each: "file" }).titles).toEqual(["Tafel"]);
});

test("a closing list of links is no lesson", () => {
  expect(imported("a.md", "## Stau\n\nKein Limit.\n\n## See also\n\nDas Wiki.\n", { each: "h2" }).titles).toEqual([
    "Stau",
  ]);
});

test('Windsurf\'s README is no rule, and its trigger "always" always applies', () => {
  const found = new Map([
    [".windsurf/rules/README.md", "# Our rules\n"],
    [".windsurf/rules/mail.md", "---\ntrigger: always\n---\nUse a queue.\n"],
  ]);
  const { edits } = planRuleImport({
    found,
    isInPlace: true,
    ours: () => undefined,
    workspaceNames: [],
    untouched: new Set(),
  });
  expect([...edits.values()].map((text) => readDocument(text).value.fields)).toEqual([{ always: "true" }]);
});

test("CSV with no header names the flag that keeps its first row", () => {
  const text = "Stau, lang;2026-03-03;offen\nLeck;2026-03-04;zu\n";
  expect(read("a.csv", text).problem.cause).toContain("--no-header");
  expect(read("a.csv", text, { header: false }).problem.cause).toMatch(/title=column1 +"Stau, lang"/);
  const column = { title: ["column1"], date: ["column2"] };
  expect(imported("a.csv", text, { header: false, column }).titles).toEqual(["Stau, lang", "Leck"]);
});

test('beside fixed bugs, "active" is an open bug and no rule', () => {
  const rulesBeside = (status) =>
    imported("a.md", `## Stau (ACTIVE)\nLang.\n## Leck (${status})\nKlein.\n`).entries.map(({ rule }) => rule);
  expect(rulesBeside("RESOLVED")).toEqual([undefined, undefined]);
  expect(rulesBeside("PENDING")).toEqual(["Stau", undefined]);
});

test("a word in capitals is no title, and a numbered month is a month", () => {
  const { entries, remarks } = imported(
    "a.md",
    "- **URGENT**: Flush first (03/2026).\n- **Stale cache**: Key by locale.\n",
  );
  expect(entries.map(({ title }) => title)).toEqual(["**URGENT**: Flush first (03/2026).", "Stale cache"]);
  expect(remarks).toContain("2026-03-01 from the month that it names");
});

test("a numbered lesson among its like keeps its title, whatever its parts are called", () => {
  const text = ["Stau", "Leck", "Brand"].map((title, at) => `## ${at + 1}. ${title}\n\nSo war es.\n\n`).join("");
  expect(imported("a.md", `${text}## 4. Frost\n### Kniff\n\nHeizen.\n`, { each: "heading" }).titles.at(-1)).toBe(
    "4. Frost",
  );
});

test("a heading with no number among numbered ones raises the question", () => {
  const text = "## 1. Stau\n\nKein Limit.\n\n## 2. Leck\n\nEin Cache.\n\n## Kontakte\n\nDie Zentrale.\n";
  expect(read("a.md", text).problem.cause).toMatch(/--each heading +3 entries[\s\S]*--each numbered +2 entries/);
  expect(imported("a.md", text, { each: "numbered" }).titles).toEqual(["1. Stau", "2. Leck"]);
});

test("CSV may write a quote inside a cell with a backslash", () => {
  expect(imported("a.csv", 'title,date\n"Der \\"Stau\\" blieb","2026-03-03"\n').titles).toEqual(['Der "Stau" blieb']);
});

test("a heading with no date among dated ones raises the question", () => {
  const text = "## 2026-03-03 Stau\n\nKein Limit.\n\n## 2026-03-04 Leck\n\nEin Cache.\n\n## Später\n\nNoch nichts.\n";
  expect(read("a.md", text).problem.cause).toMatch(/--each numbered +2 entries/);
  expect(imported("a.md", text, { each: "numbered" }).titles).toEqual(["Stau", "Leck"]);
});

test("the README of an empty subfolder is left out, and stops nothing", () => {
  const files = new Map([
    ["in/open/2026-03-03.md", "# Stau\n\nLang.\n"],
    ["in/done/README.md", "# Done\n\nMove them here.\n"],
  ]);
  const { lessons, remarks } = readSource(files, { isFolder: true }).value;
  expect([lessons.map(({ title }) => title), remarks.map(({ path }) => path)]).toEqual([
    ["Stau"],
    ["in/done/README.md"],
  ]);
});

test("a day's notes with titled lessons inside one part are in doubt", () => {
  const day = (date, one, two) =>
    `## ${date}: Work\n\n### Went well\n\nAll.\n\n### Lessons\n\n#### ${one}\n\nA.\n\n#### ${two}\n\nB.\n\n`;
  const text = day("2026-03-01", "Sort first", "Lock late") + day("2026-03-02", "Trim input", "Pin Node");
  expect(read("LESSONS.md", text).problem.cause).toMatch(/--each h4 +4 entries/);
  const { entries } = imported("LESSONS.md", text, { each: "h4" });
  expect(entries.map(({ date, title }) => `${date} ${title}`)).toEqual([
    "2026-03-01 Sort first",
    "2026-03-01 Lock late",
    "2026-03-02 Trim input",
    "2026-03-02 Pin Node",
  ]);
});

test("lists beside a section that is named for the lessons are in doubt", () => {
  const text = "# Learnings\n\n## Ideas\n\n- Add a dark theme\n\n## Learnings\n\n- Sort first\n- Lock late\n";
  expect(read("notes.md", text).problem.cause).toContain("--under");
  expect(imported("notes.md", text, { under: "Learnings" }).titles).toEqual(["Sort first", "Lock late"]);
});

const stored = (...entries) =>
  new Map(entries.map(([title, body, date = "2026-03-01"], at) => [`OLD-${at + 1}`, { title, body, date }]));
const SORT = "Sort the rows before paging, or some of them come twice";
const LOCK = "Take the lock only after the slow download has ended";
const DAY_OF_TWO = `## 2026-03-01: Paging\n\n- ${SORT}\n- ${LOCK}\n`;
test.each([
  ["another title", "- **NOTE**: Pin Node\n", "item", stored(["NOTE", "**NOTE**: Pin Node"]), 1],
  ["a title that was cut", `- ${SORT}\n`, "item", stored(["Sort the rows bef…", SORT]), 1],
  ["a coarser cut", DAY_OF_TWO, "item", stored(["Paging", `- ${SORT}\n- ${LOCK}`]), 1],
  ["a finer cut", DAY_OF_TWO, "heading", stored([SORT, ""], [LOCK, ""]), 2],
  [
    "its ID and another title",
    "### OLD-1: Paging\n\nRows came twice.",
    "heading",
    stored(["Rows came twice.", "**Name:** Paging"]),
    1,
  ],
])("a lesson that was stored with %s is not added again", (_, text, each, existing, count) => {
  const { entries, clashes, present, remarks } = imported("a.md", text, { each }, existing);
  expect([entries, clashes, present.length]).toEqual([[], [], count]);
  expect(remarks).toContain("The ledger has it");
});

test.each([
  ["happened on another day", `- 2026-04-09: ${SORT}\n`, stored([SORT, ""])],
  ["happened a third time", `- 2026-04-09: ${SORT}\n`, stored([SORT, ""], [SORT, "", "2026-03-02"])],
  ["has a ticket of its own", `- WEB-7: ${SORT}\n`, stored([SORT, ""])],
  ["is a few words of a story", "- Sort the rows\n", stored(["Paging", `${SORT}. ${LOCK}.`])],
  ["only quotes an entry", `- Pin Node\n\n  ${SORT}. ${LOCK}.\n`, stored(["Sort the rows", ""])],
])("a lesson that %s is new, though the ledger has such words", (_, text, existing) => {
  expect(imported("a.md", text, { each: "item" }, existing).entries).toHaveLength(1);
});

test.each([
  [
    "days whose parts are lists",
    "## 2026-03-01\n\n### Patterns\n\n- Sort first\n- Lock late\n\n## 2026-03-02\n\n### Patterns\n\n- Pin Node\n",
    "item",
    ["Sort first", "Lock late", "Pin Node"],
  ],
  [
    "titled days that are only lists",
    "## 2026-03-01: Paging\n\n- Sort first\n- Lock late\n",
    "item",
    ["Sort first", "Lock late"],
  ],
  [
    "titled days with a list of gotchas",
    "## 2026-03-01: Paging\n\n### Gotchas\n\n- Sort first\n- Lock late\n\n## 2026-03-02: CI\n\n### Gotchas\n\n- Pin Node\n",
    "item",
    ["Sort first", "Lock late", "Pin Node"],
  ],
  [
    "short headings with lists, below a topic",
    "## Hosting\n\n### Cold starts\n\n- They take ten seconds\n- Keep it off\n\n### Wrong region\n\n- It adds a delay\n",
    "heading",
    ["Cold starts", "Wrong region"],
  ],
])("%s are in doubt", (_, text, each, titles) => {
  const { cause } = read("LESSONS.md", `# Lessons\n\n${text}`).problem;
  expect(cause).toMatch(new RegExp(`--each ${each} +${titles.length} entries`));
  expect(imported("LESSONS.md", `# Lessons\n\n${text}`, { each }).titles).toEqual(titles);
});

test("numbered chapters with lists of their own are in doubt", () => {
  const text =
    "# Lessons learned: moving the queue to another host\n\n## 1. Before\n\nSlow.\n\n## 2. After\n\n- Quick.\n";
  expect(read("lessons.md", text).problem.cause).toMatch(/--each file +1 entry/);
});

test("a status at the end of a remark leaves the title's bracket closed", () => {
  const text =
    "## 2026-03-01: Keys were off (found in review, fixed)\n\nA.\n\n## Disk full (2026-03-02, fixed)\n\nB.\n";
  const { entries } = imported("lessons.md", text);
  expect(entries.map(({ date, title, extra }) => [date, title, extra.original_status])).toEqual([
    ["2026-03-01", "Keys were off (found in review)", "fixed"],
    ["2026-03-02", "Disk full", "fixed"],
  ]);
});

test("a log with no lessons yet is not offered as lessons", () => {
  const { lessons, remarks } = read("lessons.md", "# Lessons\n\n> Newest first.\n\n---\n\n<!-- Add below -->\n").value;
  expect([lessons, remarks[0].message]).toEqual([[], expect.stringContaining("no heading, list or table")]);
});

test("CSV that escapes quotes with a backslash keeps its other backslashes", () => {
  const text = String.raw`title,date${"\n"}"Say \"no\", in C:\temp\new",2026-03-03`;
  expect(imported("a.csv", text).titles).toEqual([String.raw`Say "no", in C:\temp\new`]);
});

test.each([
  "Read this first.\n\n## Hosting\n\n**Sort the rows before you page**\nA.\n\n**Fix:** B.\n\n**Take the lock after the download**\nC.\n\n**Pin the version of Node here**\nD.\n",
  "- **Sort the rows before you page**\n- A.\n\n**Fix:** B.\n\n- **Take the lock after the download**\nC.\n\n- **Pin the version of Node here**\nD.\n",
])("bold titles that another reading would join or part are in doubt: %#", (text) => {
  expect(read("gotchas.md", `# Gotchas\n\n${text}`).problem.cause).toMatch(/--each bold +3 entries/);
  const { entries } = imported("gotchas.md", `# Gotchas\n\n${text}`, { each: "bold" });
  expect(entries.map(({ title, body }) => [title, body])).toEqual([
    ["Sort the rows before you page", expect.stringMatching(/A\.\n\n\*\*Fix:\*\* B\.$/)],
    ["Take the lock after the download", "C."],
    ["Pin the version of Node here", "D."],
  ]);
});

test("a bold title ends at a full-width colon", () => {
  expect(imported("a.md", "- **先排序**：否则行会重复。\n- **晚加锁：**下载很慢。\n").titles).toEqual([
    "先排序",
    "晚加锁",
  ]);
});

test("a heading that is marked as the template is no lesson, and a tag of that word is one", () => {
  const text = "# Lessons\n\n## [TEMPLATE] A sample\n\nWhat broke.\n\n## [template] Escape each name\n\nIt ran.\n";
  const { titles, remarks } = imported("lessons.md", text);
  expect(titles).toEqual(["[template] Escape each name"]);
  expect(remarks).toContain("outside any entry");
});

const LONG = "The nightly export held the lock on the table of orders while";
test.each([
  [`**Summary:** ${LONG}\nCheckout waited\n**Owner:** web`, { title: `${LONG} Checkout waited` }],
  ["**Summary:** The export hung\nIt held a lock.", { title: "The export hung" }],
  [`**Summary:** ${LONG} idle\nOwner: web`, { title: `${LONG} idle` }],
  [`**Summary:** Hung\n**Status:** fixed (${LONG}\nidle) · **Owner:** web`, { status: `fixed (${LONG} idle)` }],
])("a labelled value runs over its wrapped lines, up to the next label: %j", (story, lesson) => {
  expect(read("a.md", `## OPS-1:\n\n${story}\n\n## OPS-2: Other\n\nText.\n`).value.lessons[0]).toMatchObject(lesson);
});

test.each([
  ["`Pool::Drain` runs", true],
  ["`size: 0` is set", true],
  ["Postgres restarts", true],
  ["Cause: a leak", false],
  ["**Причина:** утечка", false],
  ["| a | b |", false],
])("an item's title and a labelled value agree on whether %j goes on from a long line", (line, goesOn) => {
  const title = goesOn ? `${LONG} ${line}` : LONG;
  expect(imported("a.md", `- ${LONG}\n  ${line}\n`, { each: "item" }).titles).toEqual([title]);
  expect(imported("a.md", `## OPS-1:\n\n**Summary:** ${LONG}\n${line}\n`, { each: "h2" }).titles).toEqual([title]);
});

test.each([
  ["The pool has no close, so use\n  `pool.defaultConnection.drainAndEnd()`.", false],
  ["The pool has no close, so use\n  its end.", false],
  ["The queue is drained by the\n  Redis worker.", true],
  ["The limit on uploads is\n  25 MB.", true],
])("the title of the item %j is whole, or is listed as its first line", (item, isCut) => {
  const { titles, remarks } = imported("a.md", `- ${item}\n`, { each: "item" });
  expect(titles).toEqual([isCut ? item.split("\n")[0] : item.replace("\n ", "")]);
  expect(remarks.includes("from its first line")).toBe(isCut);
});

test("a column that few rows fill is the title only if the user says so", () => {
  const rows = [{ note: "Disk full" }, { note: "Queue stalled" }, { note: "Login failed", summary: "Login" }];
  const text = JSON.stringify(rows.map((row) => ({ date: "2026-03-01", ...row })));
  expect(read("a.json", text).problem.cause).toContain("--column title=note");
  expect(imported("a.json", text, { column: { title: ["note"] } }).titles).toHaveLength(3);
  expect(imported("a.json", text, { column: { title: ["summary"] } }).titles).toEqual(["Login"]);
});

test("a column of numbers is no title, whatever its name", () => {
  expect(imported("a.csv", "Name,Date,Issue\nDatabase down,2026-03-01,7\n").titles).toEqual(["Database down"]);
  expect(read("a.csv", "Note,Date,Issue\nDisk full,2026-03-01,7\n").problem.cause).toContain("holds the titles");
});

test('a heading that only says "Title" is none', () => {
  const { titles, remarks } = imported("builds-failed.md", "# Title:\n\n# Cause\nAn image.\n", { each: "file" });
  expect([titles, remarks.includes("its file's name")]).toEqual([["builds failed"], true]);
});

test.each([
  ["A certificate expired on 2026-09-05.", 1],
  ["Seen again on 2026-09-05. The volume filled on 2026-03-01.", 0],
  ["The volume filled.", 0],
])("after an outage of 2026-03-01, %j under the same title gives %i more entries", (story, count) => {
  const bring = (text, existing) => {
    const { lessons } = read("a.md", `# Outage\n\n## Cause\n${text}\n\n## Impact\nDown.\n`, { each: "file" }).value;
    const idFor = (seed) => `INC-A${seed[0]}`;
    return toEntries(lessons, { existing, idFor, firstSeen: () => undefined, today: "2026-12-25" }).entries;
  };
  const first = bring("The disk filled on 2026-03-01.", new Map());
  const later = bring(story, new Map(first.map((entry) => [entry.id, entry])));
  expect(later).toHaveLength(count);
  expect(bring(story, new Map([...first, ...later].map((entry) => [entry.id, entry])))).toEqual([]);
});

test("where only some bold titles have an ID, import asks", () => {
  const bold = (...titles) => titles.map((title) => `**${title}**\nIt hung.\n`).join("\n");
  const mixed = bold("G-1 — Lock first", "Clocks drift", "G-2 — Sort first");
  expect(read("a.md", mixed).problem.cause).toContain("import --each bold");
  expect(imported("a.md", mixed, { each: "bold" }).titles).toEqual(["Lock first", "Clocks drift", "Sort first"]);
  expect(imported("a.md", bold("G-1 — Lock first", "Cause", "G-2 — Sort first")).titles).toHaveLength(2);
});

test("text that is left out is shown by its first words", () => {
  const { remarks } = imported("a.md", "## 1. Lock late\n\nIt hung.\n#\nAnd more.\n\n## 2. Sort\n\nSlow.\n", {
    each: "h2",
  });
  expect(remarks).toContain('outside any entry: "And more."');
});

test("a title never runs from one bold span into the next", () => {
  const item = "**Disks are not kept**; **memory is fixed** (you get what you ask for)";
  expect(imported("a.md", `- ${item}\n`, { each: "item" }).titles).toEqual([item]);
});

test("a folder's question offers a trial, since its counts are for one file", () => {
  const text = "# Lessons\n\n## Database\n\n- Lock late\n- Sort first\n\n## Web\n\n- Quote paths\n";
  const { cause } = read("notes/lessons.md", text, { isFolder: true }).problem;
  expect(cause).toContain("these counts are for this one");
  expect(cause).toMatch(/import --each \w+ --dry-run$/m);
});

test("an item of several sentences is a title only with a remark", () => {
  const [one, two] = ["**The port is 8080**, as on the old server.", "Scripts rely on it."];
  expect(imported("a.md", `- ${one}\n`, { each: "item" }).remarks).not.toContain("no title");
  const { titles, remarks } = imported("a.md", `- ${one} ${two}\n`, { each: "item" });
  expect(titles).toEqual([`${one} ${two}`]);
  expect(remarks).toContain("takes one from its whole first paragraph");
});

test.each([".agent", ".agents", ".windsurf", ".devin"])('the trigger "always" in %s/rules always applies', (folder) => {
  const found = new Map([[`${folder}/rules/mail.md`, "---\ntrigger: always\n---\nUse a queue.\n"]]);
  const sources = { found, isInPlace: true, ours: (path) => found.get(path), workspaceNames: [], untouched: new Set() };
  expect(planRuleImport(sources).edits.get(".agents/rules/mail.md")).toBe("---\nalways: true\n---\n\nUse a queue.\n");
});

test("the level whose headings all have one label is offered first", () => {
  const cards = ["Lock late", "Sort first"].map((title) => `### ${title}\n\nSeverity: high. It hung.\n`).join("\n");
  const { cause } = read("a.md", `# Notes\n\n## In short\n\nSo much broke.\n\n## Cards\n\n${cards}`).problem;
  expect(cause).toContain("import --each h3");
});

test("a fault in YAML is named by its own line, and not the blank one above", () => {
  const { problem } = read("a.yml", "bugs:\n  - title: One\n    note: |\n      Text.\n\n- title: Two\n");
  expect(problem).toMatchObject({ line: 6, cause: expect.stringContaining("indent") });
});

test("a digit in prose is no sign of a date column, and a date in a code span is no incident's", () => {
  const description = `${LONG} 2 jobs waited for the row of \`2016-10-11\`.`;
  const { entries } = imported("a.json", JSON.stringify([{ title: "Hung", description }]));
  expect(entries).toMatchObject([{ title: "Hung", date: "2026-12-25" }]);
});

test("a title's cell gives its first line, and says so", () => {
  const rows = [{ title: "Export hung\nWe are looking into it." }, { title: "Checkout waited for\nthe export" }];
  const { titles, entries, remarks } = imported("a.json", JSON.stringify(rows));
  expect(titles).toEqual(["Export hung", "Checkout waited for the export"]);
  expect(entries[0].body).toContain("We are looking into it.");
  expect(remarks.match(/its first line/g)).toHaveLength(1);
});

test("a heading may carry several numbers, and a sentence does not end at e.g. or in code", () => {
  const text =
    "## Baca\n\nText.\n\n## Bug #1 — Hang\n\nText.\n\n## Bug #2, #3 & #4 — Leak\n\n### Kasus #2 — One\n\nText.\n";
  expect(imported("a.md", text, { each: "numbered" }).titles).toEqual(["Bug #1 — Hang", "Bug #2, #3 & #4 — Leak"]);
  const item = `- Wrappers (e.g. \`a ?? b\`) hang. ${LONG.repeat(4)}`;
  expect(imported("a.md", item, { each: "item" }).titles).toEqual(["Wrappers (e.g. `a ?? b`) hang."]);
});
