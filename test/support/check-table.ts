import { expect, test } from "vitest";
import { rulesEnforced } from "../../src/core/checks/rules/rules-enforced.ts";
import { runCheck } from "../../src/core/checks/run-checks.ts";
import { wordFindings } from "../../src/core/checks/wording/word-findings.ts";
import { changeOf, tipOf } from "./change.ts";

const COMMITTING = {
  kind: "commit",
  isMerge: false,
  retry: "git commit -F message",
  retryWithoutLine: "git commit -F message-without-line",
};

export function wordedFor(findings, fixTarget = COMMITTING) {
  return wordFindings(findings, { tool: "ledgerline", path: (path) => path, indexPath: "ledger/RULES.md", fixTarget });
}

export function findingsOf(check, { tip, ...parts }) {
  return tip ? check.auditTip(tipOf(tip)) : runCheck(check, changeOf(parts));
}

/**
 * Tests a check with no git. A case is the parts of a change, or `{ tip }` for an audited tip. An invalid one is
 * followed by each finding that it gives: its fields, and a part of its `message`, `advice` or `fix`.
 */
export function checkTable(check, { valid, invalid }, codes = Object.keys(check.codes)) {
  test.each(Object.entries(valid))("valid: %s", (_, input) => {
    expect(findingsOf(check, input)).toEqual([]);
  });

  test.each(Object.entries(invalid))("invalid: %s", (_, [input, ...expected]) => {
    const found = wordedFor(findingsOf(check, input)).map(({ finding, ...words }) => ({ ...finding, ...words }));
    const partly = ([key, value]) => [
      key,
      ["message", "advice", "fix", "detail"].includes(key) ? expect.stringContaining(value) : value,
    ];
    expect(found).toMatchObject(
      expected.map((one) => ({ severity: "error", ...Object.fromEntries(Object.entries(one).map(partly)) })),
    );
  });

  test("each code has an invalid case that holds its wording", () => {
    const worded = Object.values(invalid).flatMap(([, ...expected]) => expected.filter(({ message }) => message));
    expect(worded.map(({ code }) => code)).toEqual(expect.arrayContaining(codes));
  });
}

/** The table of one kind of guard. The check's other codes have their cases in its own table. */
export const guardTable = (table) => checkTable(rulesEnforced, table, ["rule-violated"]);
