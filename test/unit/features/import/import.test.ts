import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { idFromBytes } from "../../../../src/core/model/ledger/id.ts";
import { withStatus } from "../../../../src/core/model/ledger/status.ts";
import { readHeadline, statusMeaning, successorsIn } from "../../../../src/features/import/lessons/headline.ts";
import { readLessons } from "../../../../src/features/import/lessons/read-lessons.ts";
import { toEntries } from "../../../../src/features/import/lessons/to-entries.ts";
import { convertRule } from "../../../../src/features/import/rules/convert-rule.ts";
import { readDocument } from "../../../../src/lib/formats/markdown/front-matter.ts";
import { holds } from "../../../support/properties.ts";

function imported(text, existing = new Map()) {
  const file = readLessons(text).value;
  const idFor = (words) => idFromBytes("INC", createHash("sha256").update(words).digest());
  const result = toEntries(file.lessons, { existing, idFor, firstSeen: () => undefined, today: "2026-12-25" });
  const remarks = [...file.remarks, ...result.remarks].map(({ line, message }) => `${line}: ${message}`).join("\n");
  const listed = withStatus(result.entries.map((entry) => ({ ...entry, path: "" })));
  const entries = result.entries.map((entry) => ({
    ...entry,
    status: listed.find(({ id }) => id === entry.id).status,
  }));
  return {
    ...result,
    entries,
    remarks,
    lines: entries.map(
      ({ id, date, status, title }) => `${id.replace(/^INC-(?!2026)\w{6}$/, "*")} ${date} ${status} ${title}`,
    ),
  };
}

test.each([
  ["OPS-014 — Title · promoted 2026-06-28", "OPS-014", "Title", "promoted 2026-06-28", "2026-06-28"],
  ["OPS-014: Title - promoted 2026-06-28", "OPS-014", "Title", "promoted 2026-06-28", "2026-06-28"],
  [
    "**ops‑014** – A — b · **promoted** 2026/6/28 (into `x`)",
    "OPS-014",
    "A — b",
    "promoted 2026/6/28 (into `x`)",
    "2026-06-28",
  ],
  ["OPS-1 -- Title · **promoted** — see OPS-2 · later", "OPS-1", "Title", "promoted — see OPS-2 · later", undefined],
  ["[OPS-1] Title (promoted on 28 June 2026)", "OPS-1", "Title", "promoted on 28 June 2026", "2026-06-28"],
  ["OPS-1: Title **Promoted (after the outage)**", "OPS-1", "Title", "Promoted (after the outage)", undefined],
  ["OPS-1 — Title · promoted to the kernel", "OPS-1", "Title", "promoted to the kernel", undefined],
  ["OPS-1 — ~~Title~~ · ✅ superseded by OPS-2", "OPS-1", "Title", "✅ superseded by OPS-2", undefined],
  ["OPS-1 — Title · parked 2026-03-01", "OPS-1", "Title", "parked 2026-03-01", "2026-03-01"],
  ["OPS-1 — A · b · 2026-03-01", "OPS-1", "A · b", undefined, "2026-03-01"],
  [
    "OPS-1 — Failover — promoted replica lost writes",
    "OPS-1",
    "Failover — promoted replica lost writes",
    undefined,
    undefined,
  ],
  ["OPS-1 — Read · open files leak · pending", "OPS-1", "Read · open files leak", "pending", undefined],
  ["OPS-1 — Keep sockets **open** · promoted", "OPS-1", "Keep sockets **open**", "promoted", undefined],
  ["OPS-1 — Close files, open or not · promoted", "OPS-1", "Close files, open or not", "promoted", undefined],
  [
    "OPS-1 — Tags are never replaced by TLS-1 · promoted",
    "OPS-1",
    "Tags are never replaced by TLS-1",
    "promoted",
    undefined,
  ],
  ["OPS-1 — --force is no fix (ever) · pending", "OPS-1", "--force is no fix (ever)", "pending", undefined],
  ["2026-03-01: OPS-1: `a_b_` broke", "OPS-1", "`a_b_` broke", undefined, "2026-03-01"],
  ["Read-only disk (Mar 1, 2026)", undefined, "Read-only disk", undefined, "2026-03-01"],
])("the headline %s", (line, id, title, status, date) => {
  expect(readHeadline(line)).toMatchObject({ id, title, status, date });
});

test.each([
  ["superseded by OPS-019/OPS-026", "superseded", ["OPS-019", "OPS-026"]],
  [
    "Superseded 2026-02-01 by [OPS-19](#x), OPS-20 and OPS-21/22 (see OPS-3)",
    "superseded",
    ["OPS-19", "OPS-20", "OPS-21", "OPS-22"],
  ],
  ["promoted 2026-01-01, then superseded by OPS-9", "superseded", ["OPS-9"]],
  ["superseded (by OPS-9)", "superseded", ["OPS-9"]],
  ["superseded (first seen with OPS-3)", "superseded", []],
  ["promoted (superseded OPS-3)", "rule", ["OPS-3"]],
  ["promoted, supersedes OPS-3", "rule", []],
  ["accepted risk, no rule", "unknown", []],
  ["Accepted as permissive behaviour. It loses no data.", "unknown", []],
  ["active investigation", "unknown", []],
  ["Accepted on 2026-03-04", "rule", []],
  ["Accepted March 2026", "rule", []],
  ["not yet promoted", "pending", []],
  ["withdrawn by OPS-4", "withdrawn", ["OPS-4"]],
])("the status %s", (status, verdict, successors) => {
  expect([statusMeaning(status), successorsIn(status)]).toEqual([verdict, successors]);
});

describe("a file of headings", () => {
  const STORY =
    "First.\n\n```md\n### OPS-099 — Only an example · promoted\n```\n\n#### UTF-8: the cause\n\n---\n\n#### OPS-004 — was alike\nLast, see OPS-002.";
  const FILE = `# Lessons\n\nHow to use this.\n\n- OPS-002: removed\n\n## OPS-001 – OPS-009\n\n### OPS-001 — One · promoted 2026-01-05\n\n${STORY}\n---\n
### OPS-003 – Three · **superseded** by OPS-004/OPS-005/OPS-077\nThird.\n\n***\n\n## Later\n\nAn introduction.\n
###OPS-004: Four · promoted 2026-02-01\n<details>\n\nFourth.\n\n</details>\n#### OPS-005 - Five · pending\n## OPS-006 — Six · superseded 2026-03-01\n\n### Cause\n\nSixth.\n
### OPS-007 — Seven · superseded by OPS-002\n\n### Notes\n\nBeside it.\n`;

  test.each([
    ["as it is", FILE],
    ["with a BOM and CRLF", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`],
  ])("%s", (_, text) => {
    const { lines, entries, remarks } = imported(text);
    expect(lines).toEqual([
      "OPS-001 2026-01-05 active One",
      "OPS-003 2026-01-05 superseded Three",
      "OPS-004 2026-02-01 active Four",
      "OPS-005 2026-02-01 pending Five",
      "OPS-006 2026-03-01 pending Six",
      "OPS-007 2026-03-01 pending Seven",
    ]);
    expect(entries.map(({ body }) => body)).toEqual([
      STORY,
      "Third.",
      "<details>\n\nFourth.\n\n</details>",
      "",
      "### Cause\n\nSixth.",
      "### Notes\n\nBeside it.",
    ]);
    expect(entries[3]).toMatchObject({
      relations: { supersedes: ["OPS-003"] },
      extra: { original_status: "pending", section: "Later" },
    });
    for (const words of [
      "1: 5 lines outside",
      "OPS-099",
      "An introduction",
      "OPS-077 is not in the file",
      "names no successor",
      "entry before it",
      "### Notes",
    ])
      expect(remarks).toContain(words);
  });

  test("a second run adds nothing, and an ID that the ledger has for something else is a clash", () => {
    const existing = new Map(imported(FILE).entries.map((entry) => [entry.id, entry]));
    expect(imported(FILE, existing)).toMatchObject({ entries: [], clashes: [] });
    expect(imported("### OPS-003 — Another\nStory.", existing).clashes).toMatchObject([
      { id: "OPS-003", lesson: { from: 0 } },
    ]);
    expect(imported("### OPS-010 — Old · superseded by OPS-004", existing).lines).toEqual([
      "OPS-010 2026-12-25 pending Old",
    ]);
  });

  test.each([
    ["### A-1 — One\n```\nlog\n### A-2 — Two\n", 2, "never closes"],
    ["### A-1 — One\n<<<<<<< HEAD\n", 2, "merge conflict"],
  ])("%j is refused", (text, line, words) => {
    expect(readLessons(text).problem).toEqual({ line, cause: expect.stringContaining(words) });
  });

  test("every word of every story arrives", () => {
    const piece = fc.constantFrom(
      "word",
      "\n",
      "\n\n",
      "\n---\n",
      "\n- A-9: item",
      "\n#### Sub\n",
      "\n```\n### A-8 — No\n```\n",
      "\n| a | b |\n|---|---|\n",
      "\n> ### A-7 — No\n",
      "\n===\n",
      " A-1 ",
    );
    holds(
      fc.property(fc.array(fc.array(piece), { minLength: 1, maxLength: 4 }), (parts) => {
        const stories = parts.map((pieces) => `Start ${pieces.join("")}\nend.`);
        const text = stories
          .map((story, at) => `### A-${at + 1} — Title · promoted 2026-01-01\n\n${story}\n\n---\n`)
          .join("\n");
        expect(imported(text).entries.map(({ body }) => body)).toEqual(stories);
      }),
    );
  });
});

test.each([
  [
    "a list with IDs",
    "Use it so:\n\n- be brief\n\n# Log\n\n- OPS-1: One · promoted 2026-01-01\n  The story.\n- **OPS-2** Two",
    ["OPS-1 2026-01-01 active One", "OPS-2 2026-01-01 pending Two"],
  ],
  [
    "a list of days",
    "1. 2026-01-02 — UTF-8 names broke\n   the export\n2. 2026-01-03: **Disk full.** Logs grew.",
    ["* 2026-01-02 pending UTF-8 names broke the export", "* 2026-01-03 pending Disk full"],
  ],
  [
    "a bare list",
    "## 2026-04-01\n\n- [x] SHA-256: sums differed\n- Twice\n- Twice",
    ["* 2026-04-01 pending SHA-256: sums differed", "* 2026-04-01 pending Twice", "* 2026-04-01 pending Twice"],
  ],
  [
    "bare lines",
    "OPS-1: One\nOPS-2: Two (2026-01-01)",
    ["OPS-1 2026-01-01 pending One", "OPS-2 2026-01-01 pending Two"],
  ],
  [
    "bold lines",
    "**OPS-1 — One** · promoted 2026-01-01\nA story.\n\n**OPS-2: Two**",
    ["OPS-1 2026-01-01 active One", "OPS-2 2026-01-01 pending Two"],
  ],
  [
    "headings with days",
    "## 2026-01-01 — One\n\n- a\n- b\n\n## Two (2026-01-02)\n\n**Status:** promoted",
    ["* 2026-01-01 pending One", "* 2026-01-02 active Two"],
  ],
  [
    "IDs with a year",
    "## INC-2026-01: One · superseded by INC-2026-02\n## INC-2026-02: Two · promoted 2026-01-01",
    ["INC-202601 2026-01-01 superseded One", "INC-202602 2026-01-01 active Two"],
  ],
  [
    "a table",
    "| Status | Meaning |\n|-|-|\n| open | New |\n\n| ID | Date | Incident | Status |\n|-|-|-|-|\n| `A-1` | 2026-01-01 | a \\| b | **promoted** |\n| A-2 | | Two | superseded by A-1 |",
    ["A-1 2026-01-01 active a | b", "A-2 2026-01-01 superseded Two"],
  ],
  [
    "a table with no IDs",
    "When | What broke | Lesson\n-|-|-\n2026-01-01 | One | Do it\n2026-01-02 | Two | —\nA closing remark.",
    ["* 2026-01-01 active One", "* 2026-01-02 pending Two"],
  ],
  [
    "a successor that says so itself",
    "## A-1: One · promoted 2026-01-01\n\u001b[31m## A-2: Two · active (supersedes A-1)\u001b[0m",
    ["A-1 2026-01-01 superseded One", "A-2 2026-01-01 active Two"],
  ],
])("%s", (_, text, lines) => {
  expect(imported(text).lines).toEqual(lines);
});

test("a table's other cells, and a rule that does not hold, go into the fields and the story", () => {
  const [entry] = imported(
    "| # | Incident | Rule | Status | Owner |\n|-|-|-|-|-|\n| 7 | One | Do it | rejected | Ops | more |",
  ).entries;
  expect(entry).toMatchObject({
    rule: undefined,
    extra: { owner: "Ops" },
    body: "**#:** 7\n\nmore\n\n**Rule:** Do it",
  });
});

test.each([
  [
    "agent",
    "trigger: always_on\ndescription: Git: safely #1\nglob: **/*.ts, src/*.{a,b}",
    [],
    { trigger: "Git: safely #1", always: "true", paths: ["**/*.ts", "src/*.{a,b}"] },
  ],
  [
    "agent",
    "trigger: always_on\ndescription: About git",
    [{ title: "Git", trigger: "A commit" }],
    { title: "Git", trigger: "A commit", description: "About git" },
  ],
  ["agent", "trigger: manual\nglob:\nowner: ops", [], { owner: "ops" }],
  [
    "cursor",
    'description:\nglobs: ["*.ts", *.js]\nalwaysApply: false',
    [],
    { trigger: "Working on *.ts, *.js", paths: ["*.ts", "*.js"] },
  ],
  ["cursor", "alwaysApply: true # on", [], { always: "true" }],
  [
    "claude",
    "paths:\n  - **/*.ts\n  - 'a/**'",
    [],
    { trigger: "Working on **/*.ts, a/**", paths: ["**/*.ts", "a/**"] },
  ],
  ["claude", "", [], { always: "true" }],
  ["kiro", "", [], { always: "true" }],
  ["kiro", "inclusion: fileMatch\nfileMatchPattern: 'a/**'", [], { trigger: "Working on a/**", paths: ["a/**"] }],
  ["kiro", "inclusion: auto\ndescription: Billing", [], { trigger: "Billing" }],
  ["cline", "paths: [a/**]", [], { trigger: "Working on a/**", paths: ["a/**"] }],
  ["cline", "", [], { always: "true" }],
  ["windsurf", "trigger: glob\nglobs: *.go", [], { trigger: "Working on *.go", paths: ["*.go"] }],
  ["copilot", "applyTo: 'a/**,b/**'", [], { trigger: "Working on a/**, b/**", paths: ["a/**", "b/**"] }],
])("a rule for %s with %j", (tool, front, rows, fields) => {
  const document = readDocument(
    convertRule(tool, `---\n${front}\n---\n\n  Keep *this*.  \n\n---\nAnd this.\n`, rows).value,
  ).value;
  expect([document.fields, document.body]).toEqual([fields, "\n  Keep *this*.  \n\n---\nAnd this.\n"]);
});
