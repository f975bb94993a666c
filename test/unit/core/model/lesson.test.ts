import fc from "fast-check";
import { expect, test } from "vitest";
import { withStatus } from "../../../../src/core/model/ledger/status.ts";
import { lessonOf, lessonsOf } from "../../../../src/core/model/lessons/lesson.ts";
import { Lineage } from "../../../../src/core/model/lessons/lineage.ts";
import { isProtection } from "../../../../src/core/model/lessons/protection-words.ts";
import { failedRules, recurrencesIn } from "../../../../src/core/model/lessons/recurrences.ts";
import { readRulebook } from "../../../../src/core/model/rules/rulebook.ts";

const RULE = ".agents/rules/a.md";
const guarding = (id, guard = "forbid: [edit]") => `---\nfrom: [${id}]\nenforce:\n  - ${guard}\n---\n`;
const later = (id, relation, earlier, more = {}) => ({ id, relations: { [relation]: [earlier] }, ...more });
const INCIDENT = { id: "INC-A" };
const RULED = { id: "INC-A", rule: "A rule." };
const PROMOTION = later("INC-B", "promotes", "INC-A", { rule: "A rule." });

function lineageOf(entries, files = {}, facts = () => ({})) {
  const base = { date: "2026-01-01", title: "T", paths: [], tags: [], relations: {}, extra: {}, path: "" };
  const book = readRulebook(new Map(Object.entries(files)));
  return new Lineage(withStatus(entries.map((entry) => ({ ...base, ...entry }))), book, facts(book));
}

const statesIn = (lineage) => lineage.entries.map((entry) => lessonOf(lineage, entry).state);

test.for([
  ["no rule", [INCIDENT], {}, ["pending"]],
  ["a rule in the entry alone", [RULED], {}, ["written"]],
  ["a rule with no guard", [INCIDENT], { [RULE]: "---\nfrom: [INC-A]\nenforce: []\n---\n" }, ["written"]],
  ["a guard from an entry with no rule of its own", [INCIDENT], { [RULE]: guarding("INC-A") }, ["guarded"]],
  ["a guard from the incident", [INCIDENT, PROMOTION], { [RULE]: guarding("INC-A") }, ["guarded", "guarded"]],
  ["a guard from its promotion", [INCIDENT, PROMOTION], { [RULE]: guarding("INC-B") }, ["guarded", "guarded"]],
  ["a mere mention", [INCIDENT], { [RULE]: `${guarding("INC-Z")}Unlike INC-A.\n` }, ["pending"]],
  ["a guard that warns", [INCIDENT], { [RULE]: guarding("INC-A", "{ forbid: [edit], level: warn }") }, ["written"]],
  ["a kept fix alone", [INCIDENT], { [RULE]: guarding("INC-A", "keep-fix: with-this-rule") }, ["written"]],
  ["a kept test", [INCIDENT], { [RULE]: guarding("INC-A", "{ keep-test: a, in: [a.test.ts] }") }, ["guarded"]],
  ["a proposal", [RULED], { ".agents/proposals/a.md": guarding("INC-A") }, ["written"]],
  ["a rule that is switched off", [RULED], { [`api/${RULE}`]: guarding("INC-A") }, ["written"]],
  [
    "a guard from a superseded entry",
    [RULED, later("INC-B", "supersedes", "INC-A", { rule: "Another." })],
    { [RULE]: guarding("INC-A") },
    ["superseded", "written"],
  ],
  [
    "a withdrawn promotion",
    [INCIDENT, PROMOTION, later("INC-C", "withdraws", "INC-B")],
    {},
    ["pending", "withdrawn", "correction"],
  ],
  [
    "a superseded promotion",
    [INCIDENT, PROMOTION, later("INC-C", "supersedes", "INC-B", { rule: "Another." })],
    {},
    ["superseded", "superseded", "written"],
  ],
  [
    "a superseded incident, whose promotion has no rule",
    [RULED, later("INC-B", "promotes", "INC-A"), later("INC-C", "supersedes", "INC-A")],
    {},
    ["superseded", "pending", "pending"],
  ],
  ["a redaction", [RULED, later("INC-B", "redacts", "INC-A")], {}, ["written", "correction"]],
  [
    "a correction",
    [INCIDENT, later("INC-B", "corrects", "INC-A")],
    { [RULE]: guarding("INC-A") },
    ["guarded", "correction"],
  ],
])("%s", ([, entries, files, states]) => {
  expect(statesIn(lineageOf(entries, files))).toEqual(states);
});

test.for(["no-file", "text-gone", "test-dropped"])("a dead guard guards nothing: %s", (cause) => {
  const facts = ({ documents }) => ({ deadGuards: new Map([[documents[0].guards[0], cause]]) });
  expect(statesIn(lineageOf([INCIDENT], { [RULE]: guarding("INC-A") }, facts))).toEqual(["written"]);
});

test("a command guards nothing once the text that is required beside it is gone", () => {
  const rule = guarding("INC-A", "{ require-text: a, in: [a.test.ts] }\n  - verify: npm test");
  const facts = ({ documents }) => ({ deadGuards: new Map([[documents[0].guards[0], "text-gone"]]) });
  expect(statesIn(lineageOf([INCIDENT], { [RULE]: rule }, facts))).toEqual(["written"]);
});

test.for([
  ["a rule that landed first", { "INC-B": 2, "INC-C": 3 }, {}, ["INC-B"]],
  ["a rule that landed after it, on the same day", { "INC-B": 3, "INC-C": 2 }, {}, []],
  ["a rule of the same commit and day", { "INC-B": 2, "INC-C": 2 }, {}, []],
  ["a rule of the same commit and an earlier day", { "INC-B": 2, "INC-C": 2 }, { date: "2026-02-01" }, ["INC-B"]],
  ["a rule of an earlier day that landed after it", { "INC-B": 3, "INC-C": 2 }, { date: "2026-02-01" }, []],
  ["a recurrence from before the rule, recorded late", { "INC-B": 2, "INC-C": 3 }, { date: "2025-12-01" }, []],
  ["two drafts", {}, {}, []],
  ["a draft that names the rule", {}, { relations: { recurs: ["INC-B"] } }, ["INC-B"]],
])("which rule did not hold: %s", ([, ranks, again, blamed]) => {
  const arrivals = new Map(Object.entries({ "INC-A": 1, ...ranks }).map(([id, rank]) => [id, { rank }]));
  const lineage = lineageOf([INCIDENT, PROMOTION, later("INC-C", "recurs", "INC-A", again)], {}, () => ({ arrivals }));
  expect(failedRules(lineage, recurrencesIn(lineage), new Map()).map(({ entry }) => entry.id)).toEqual(blamed);
});

test("whatever the relations, each entry that is a lesson is in exactly one, and has its state", () => {
  const id = fc.nat(6).map((at) => `INC-${at}`);
  const relation = fc.constantFrom("promotes", "promotes", "supersedes", "withdraws", "recurs", "redacts", "corrects");
  const drafts = fc.array(
    fc.record({
      rule: fc.constantFrom(undefined, "A rule."),
      relations: fc.dictionary(relation, fc.uniqueArray(id, { minLength: 1, maxLength: 2 }), { maxKeys: 2 }),
    }),
    { maxLength: 7 },
  );
  const property = fc.property(drafts, id, (made, guarded) => {
    const entries = made.map((draft, at) => ({ ...draft, id: `INC-${at}` }));
    const lineage = lineageOf(entries, { [RULE]: guarding(guarded) });
    const lessons = lessonsOf(lineage);
    for (const entry of lineage.entries) {
      const { state } = lessonOf(lineage, entry);
      if (!isProtection(state)) continue;
      expect(lessons.filter((one) => one.entries.includes(entry)).map((one) => one.state)).toEqual([state]);
    }
    for (const lesson of lessons) expect(lessonOf(lineage, lesson.entry)).toEqual(lesson);
  });
  fc.assert(property, { seed: 24, numRuns: 500 });
});
