import { expect, test } from "vitest";
import { stoppedSearchFinding } from "../../../../../src/core/checks/rules/file-unchecked.ts";
import { newExceptionsOf } from "../../../../../src/core/checks/rules/guard-outcomes.ts";
import { refusesOnceEnforced, rulesEnforced } from "../../../../../src/core/checks/rules/rules-enforced.ts";
import { allowValuesOf } from "../../../../../src/core/guards/exceptions.ts";
import { changeOf, guarded } from "../../../../support/change.ts";
import { checkTable, findingsOf } from "../../../../support/check-table.ts";
import { THOROUGH } from "../../../../support/fixtures.ts";

const code = "rule-violated";
const FROZEN = ["forbid: [edit]"];
const EDIT = { "db/1.sql": ["a", "b"] };
const EXCUSABLE = "\n    exceptions: true";
const NO_DROP = [`forbid-text: DROP${EXCUSABLE}`];
const ALLOW = "-- ledgerline-allow data: it is empty";
const edit = (guards, before, after, parts) => guarded(guards, { "db/1.sql": [before, after] }, parts);
const allowing = (value, more) => ({ allowances: [{ value, ...more }] });
const rulesAfter = (guard) => ({ rulesAfter: guarded([guard], {}).enforcement.rules });
const ASSUMED = { areAllowancesAssumed: true };
const EVERYWHERE = ["forbid-text: DROP\n    in: ['**']"];
const KEPT = [`require-text: lock${EXCUSABLE}`];
const byAgent = (change) => ({ enforcement: { ...change.enforcement, agentFiles: change.enforcement.files } });
const cutOff = (guard, which) => {
  const change = edit([guard], "lock", "lock\nmore");
  change.enforcement.files[0].cutOff = which;
  return change;
};
const LONG = "word".repeat(50_000);

checkTable(rulesEnforced, {
  valid: {
    "a file outside the rule": guarded(FROZEN, { "src/a.sql": ["a", "b"] }),
    "a file that goes back to before a violation": guarded(FROZEN, EDIT, { restored: ["db/1.sql"] }),
    "an exception on the line": edit(NO_DROP, "", `DROP a ${ALLOW}`),
    "an exception above it": edit(NO_DROP, "", `${ALLOW}\nDROP a`),
    "an excused copy above an old line": edit(NO_DROP, "DROP a\n", `${ALLOW}\nDROP a\nDROP a\n`),
    "an old line that loses its exception": edit(NO_DROP, `${ALLOW}\nDROP a`, "DROP a"),
    "an excused match": edit([`forbid-match: 'DROP\\s+a'${EXCUSABLE}`], "", `${ALLOW}\nDROP\na`),
    "an exception in a message": guarded([`forbid: edit${EXCUSABLE}`], EDIT, allowing("data a typo")),
    "an edit that a message still to come may excuse": guarded([`forbid: edit${EXCUSABLE}`], EDIT, ASSUMED),
    "an entry that quotes what is forbidden": guarded(EVERYWHERE, { "ledger/a.md": ["", "DROP"] }),
    "a rule that quotes it": guarded(EVERYWHERE, { "db/.agents/rules/a.md": ["", "DROP"] }),
    "an exception that leaves another match": edit(KEPT, "lock a\nlock b", "lock a", allowing("data fine")),
    "an exception for the last match of a guard that goes too": edit(KEPT, "lock", "", {
      ...allowing("data fine"),
      ...rulesAfter("forbid: add"),
    }),
    "the same in a past step": { ...edit(KEPT, "lock", "", allowing("data fine")), isHistory: true },
    "a clean line of 200 KB": edit(["forbid-text: '.*DROP'"], "", LONG),
  },
  invalid: {
    "a text that is too large to read": [
      cutOff("forbid-text: DROP", { text: true, earlier: false }),
      { code: "file-unchecked", message: "over 64 MiB", advice: '"!db/1.sql"' },
    ],
    "a guard that only warns": [
      edit(["forbid-text: DROP\n    level: warn"], "", "DROP"),
      { code, severity: "warning" },
    ],
    "the refusal says how to excuse it": [edit(NO_DROP, "", "DROP"), { advice: "ledgerline-allow data: <reason>" }],
    "an exception with no reason": [edit(NO_DROP, "", "DROP /* ledgerline-allow data: */"), { advice: "no reason" }],
    "the placeholder for a reason": [
      edit(NO_DROP, "", "DROP -- ledgerline-allow data: <reason>"),
      { advice: "no reason" },
    ],
    "punctuation for a reason": [edit(NO_DROP, "", "DROP -- ledgerline-allow data: ..."), { advice: "no reason" }],
    "a mark that runs into the name": [edit(NO_DROP, "", "DROP -- ledgerline-allowdata fine"), { code }],
    "an exception for a name of the same length": [edit(NO_DROP, "", "DROP -- ledgerline-allow logs: fine"), { code }],
    "a message for another rule": [
      guarded([`forbid: edit${EXCUSABLE}`], EDIT, allowing("logs fine")),
      { code, exceptionFault: undefined },
    ],
    "no message can excuse a guard without exceptions": [guarded(FROZEN, EDIT, ASSUMED), { code }],
    "nor a line": [edit(NO_DROP, "", "DROP", ASSUMED), { code }],
    "an edit that no message excuses": [guarded([`forbid: edit${EXCUSABLE}`], EDIT), { code }],
    "an agent's exception to a guard that only warns": [
      byAgent(edit([`${NO_DROP}\n    level: warn`], "", `DROP ${ALLOW}`)),
      { advice: "agent may not" },
    ],
    "an entry, under a guard that names the ledger": [
      guarded(["forbid-text: DROP\n    in: [ledger]"], { "ledger/a.md": ["", "DROP"] }),
      { code },
    ],
    "an exception for the last match": [
      edit(KEPT, "lock", "", { ...allowing("data fine"), ...rulesAfter(KEPT) }),
      { severity: "warning", message: "now keeps nothing", advice: "rule edit data --guard 1 --require-text" },
    ],
    "an exception for another rule": [edit(NO_DROP, "", "DROP -- ledgerline-allow database: fine"), { code }],
    "an exception two lines above": [edit(NO_DROP, "", `${ALLOW}\n\nDROP`), { code, line: 3 }],
    "a copy of an excused line": [edit(NO_DROP, `${ALLOW}\nDROP\n`, `DROP\n${ALLOW}\nDROP\n`), { code, line: 1 }],
    "a guard that takes no exception": [
      edit(["forbid-text: DROP"], "", `DROP ${ALLOW}`),
      { advice: "takes no exception" },
    ],
    "a message can't excuse a line": [edit(NO_DROP, "", "DROP", allowing("data fine")), { code }],
    "a message with no reason": [
      guarded([`forbid: edit${EXCUSABLE}`], EDIT, allowing("data")),
      { advice: "no reason" },
    ],
    "an agent's message": [
      guarded([`forbid: edit${EXCUSABLE}`], EDIT, allowing("data fine", { isByAgent: true })),
      { advice: "agent may not" },
    ],
    "relying on an edit of the rule": [
      guarded(FROZEN, EDIT, rulesAfter("forbid: add")),
      { advice: "Land the rule first" },
    ],
    "an edit of the rule that would not help": [
      guarded(FROZEN, EDIT, rulesAfter("forbid: [add, edit]")),
      { fix: "git checkout" },
    ],
    "a violation names its rule and incident": [
      guarded(FROZEN, EDIT),
      {
        code,
        id: "INC-A",
        message: 'The rule "Data" (.agents/rules/data.md, from INC-A)',
        detail: "Never lose a row.",
        advice: "ledgerline show INC-A",
      },
    ],
    "a file that two guards refuse is named once": [guarded([...FROZEN, "forbid: [edit, add]"], EDIT), { code }],
    "only five lines of a file are named": [
      guarded(["forbid-text: DROP"], { "db/1.sql": ["", "DROP\n".repeat(9)] }),
      ...[1, 2, 3, 4, 5].map((line) => ({ code, line })),
    ],
  },
});

const exceptionsOf = (parts) => newExceptionsOf(changeOf(parts)).map(({ source, line }) => [source, line]);

test("each new exception is listed, with its line, even on a match that was there", () => {
  expect(exceptionsOf(edit(NO_DROP, "DROP a", `${ALLOW}\nDROP a`))).toEqual([["line", 2]]);
  expect(exceptionsOf(edit([`forbid-match: DROP${EXCUSABLE}`], "DROP a", `${ALLOW}\nDROP a`))).toEqual([["line", 2]]);
  expect(exceptionsOf(guarded([`forbid: edit${EXCUSABLE}`], EDIT, allowing("data fine")))).toEqual([
    ["message", undefined],
  ]);
  expect(
    allowValuesOf([
      { key: "ledger", value: "none" },
      { key: "ledger-allow", value: "data fine" },
    ]),
  ).toEqual(["data fine"]);
});

test("an agent's exception is told from a person's in the same file by its line", () => {
  const change = edit(NO_DROP, "", `DROP a ${ALLOW}\n\nDROP b ${ALLOW}`);
  change.enforcement.agentFiles = edit(
    NO_DROP,
    `DROP a ${ALLOW}`,
    `DROP a ${ALLOW}\n\nDROP b ${ALLOW}`,
  ).enforcement.files;
  expect(findingsOf(rulesEnforced, change)).toMatchObject([{ line: 3, exceptionFault: "by-agent" }]);
});

test.each([
  ["loosens it", guarded(FROZEN, EDIT, rulesAfter("forbid: add")), false],
  ["removes it", guarded(FROZEN, EDIT, { rulesAfter: [] }), true],
  ["makes it a warning", guarded(FROZEN, EDIT, rulesAfter("forbid: edit\n    level: warn")), false],
  ["lets its exception count", edit(["forbid-text: DROP"], "", `DROP ${ALLOW}`, rulesAfter(NO_DROP)), false],
  ["leaves it", guarded(FROZEN, EDIT, rulesAfter(FROZEN)), undefined],
  ["is in the past", { ...guarded(FROZEN, EDIT, { rulesAfter: [] }), isHistory: true }, undefined],
  ["is only warned", guarded(["forbid: edit\n    level: warn"], EDIT, { rulesAfter: [] }), undefined],
])("a change that breaks a rule and %s", (_, change, removesRule) => {
  expect(findingsOf(rulesEnforced, change).map(({ ruleEdit }) => ruleEdit?.removesRule)).toEqual([removesRule]);
});

test.each([
  [{ line: 3 }, "error", "takes too long on db/1.sql:3."],
  [{ guard: { level: "warn" } }, "warning", "takes too long on db/1.sql."],
])("a search that was stopped, %j", (stop, severity, cause) => {
  const finding = stoppedSearchFinding({ rule: {}, guard: {}, path: "db/1.sql", limit: "time", ...stop });
  expect(finding).toMatchObject({ severity, cause: expect.stringContaining(cause) });
});

test.runIf(THOROUGH)("a search that had to be stopped counts no match as lost", () => {
  const findings = findingsOf(
    rulesEnforced,
    edit(["require-text: '^(?:a*a*a*a*a*a*b|lock)'"], "lock", "a".repeat(50_000)),
  );
  expect(findings).toMatchObject([{ code: "file-unchecked", severity: "error" }]);
});

test.runIf(THOROUGH)("a match that is wider than a window does not pass on a slow line", () => {
  const line = `${"a".repeat(200_000)} a=${" ".repeat(3000)}secret`;
  expect(findingsOf(rulesEnforced, edit(["forbid-text: 'a[ab]*=.*secret'"], "", line))).toMatchObject([
    { code: "file-unchecked", severity: "error", limit: "line-length", line: 1 },
  ]);
});

test.each([
  ["forbid-text: DROP", { text: true, earlier: false }, ["error"]],
  ["forbid-match: DROP\n    level: warn", { text: true, earlier: false }, ["warning"]],
  ["forbid-text: DROP", { text: false, earlier: true }, []],
  ["require-text: lock", { text: false, earlier: true }, ["error"]],
  ["forbid: add", { text: true, earlier: true }, []],
])("%s, on a file that is cut off: %j", (guard, which, severities) => {
  expect(findingsOf(rulesEnforced, cutOff(guard, which))).toMatchObject(
    severities.map((severity) => ({ code: "file-unchecked", severity })),
  );
});

test.each([
  [FROZEN, "db/1.sql", false],
  [FROZEN, "src/a.ts", true],
  [["forbid-command: ^rm"], "db/1.sql", true],
])("an audit may skip %j for a step that changes %s: %s", (guards, path, isClean) => {
  const { policy, enforcement } = changeOf(guarded(guards, {}));
  expect(rulesEnforced.provesClean({ policy, rules: enforcement.rules, paths: [path] })).toBe(isClean);
});

test("the note that a guard now keeps nothing stops no agent", () => {
  expect(findingsOf(rulesEnforced, edit(KEPT, "lock", "", allowing("data fine"))).map(refusesOnceEnforced)).toEqual([
    false,
  ]);
});

test("a rule is named though another has used up the file's five lines", () => {
  const { enforcement } = guarded(["forbid-text: DROP"], { "db/1.sql": ["", "DROP\n".repeat(9)] });
  const rules = [...enforcement.rules, { ...enforcement.rules[0], path: ".agents/rules/other.md" }];
  const found = rulesEnforced.run(changeOf({ enforcement: { ...enforcement, rules } }));
  expect(found.slice(5)).toMatchObject([{ line: 1, rule: { path: ".agents/rules/other.md" } }]);
});
