import { expect, test } from "vitest";
import { withStatus } from "../../../../src/core/model/ledger/status.ts";
import { Lineage } from "../../../../src/core/model/lessons/lineage.ts";
import { lessonsOf, protectionOf } from "../../../../src/core/model/lessons/protection.ts";
import { readRulebook } from "../../../../src/core/model/rules/rulebook.ts";

const RULE = ".agents/rules/a.md";
const guarding = (id, guard = "forbid: [edit]") => `---\nfrom: [${id}]\nenforce:\n  - ${guard}\n---\n`;
const INCIDENT = { id: "INC-A" };
const RULED = { id: "INC-A", rule: "A rule." };
const PROMOTION = { id: "INC-B", rule: "A rule.", relations: { promotes: ["INC-A"] } };

function lineageOf(entries, files) {
  const base = { date: "2026-01-01", title: "T", paths: [], tags: [], relations: {}, path: "" };
  const listed = withStatus(entries.map((entry) => ({ ...base, ...entry })));
  return new Lineage(listed, readRulebook(new Map(Object.entries(files))));
}

test.for([
  ["no rule", [INCIDENT], {}, ["pending"]],
  ["a rule in the entry alone", [RULED], {}, ["written"]],
  ["a rule with no guard", [INCIDENT], { [RULE]: "---\nfrom: [INC-A]\nenforce: []\n---\n" }, ["written"]],
  ["a guard from a pending entry", [INCIDENT], { [RULE]: guarding("INC-A") }, ["guarded"]],
  ["a guard from the incident", [INCIDENT, PROMOTION], { [RULE]: guarding("INC-A") }, ["guarded", "guarded"]],
  ["a guard from its promotion", [INCIDENT, PROMOTION], { [RULE]: guarding("INC-B") }, ["guarded", "guarded"]],
  [
    "a guard that only warns",
    [INCIDENT],
    { [RULE]: guarding("INC-A", "{ forbid: [edit], level: warn }") },
    ["written"],
  ],
  ["a kept fix alone", [INCIDENT], { [RULE]: guarding("INC-A", "keep-fix: with-this-rule") }, ["written"]],
  ["a kept test", [INCIDENT], { [RULE]: guarding("INC-A", "{ keep-test: a, in: [a.test.ts] }") }, ["guarded"]],
  ["a proposal", [RULED], { ".agents/proposals/a.md": guarding("INC-A") }, ["written"]],
  ["a rule that is switched off", [RULED], { [`api/${RULE}`]: guarding("INC-A") }, ["written"]],
  [
    "a guard from a superseded entry",
    [RULED, { id: "INC-B", rule: "Another.", relations: { supersedes: ["INC-A"] } }],
    { [RULE]: guarding("INC-A") },
    [undefined, "written"],
  ],
])("%s", ([, entries, files, states]) => {
  const lineage = lineageOf(entries, files);
  expect(lineage.entries.map((entry) => protectionOf(lineage, entry)?.state)).toEqual(states);
});

test("an incident and its promotion are one lesson", () => {
  expect(lessonsOf(lineageOf([INCIDENT, PROMOTION], {})).map(({ entry }) => entry.id)).toEqual(["INC-B"]);
});
