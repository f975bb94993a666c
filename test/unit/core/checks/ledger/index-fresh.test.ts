import { indexFresh } from "../../../../../src/core/checks/ledger/index-fresh.ts";
import { policyOf } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const code = "index-stale";
const index = { path: "ledger/RULES.md", isOurs: true, staleRows: ["INC-A"], staleBefore: [] };

checkTable(indexFresh, {
  valid: {
    "a change that leaves the ledger alone": {},
    "a row that was stale before": { index: { ...index, staleBefore: ["INC-A"] } },
    "a stale row under index: protected": { index, policy: policyOf("ledger: { index: protected }") },
    "a fresh index at the tip": { tip: {} },
  },
  invalid: {
    "a stale row": [{ index }, { code, message: "derived from (INC-A)", fix: "ledgerline index --stage" }],
    "a conflict marker under index: protected": [
      { index: { ...index, conflictLine: 3 }, policy: policyOf("ledger: { index: protected }") },
      { code, severity: "warning" },
    ],
    "someone's own file in its place": [
      { index: { ...index, isOurs: false } },
      { code, message: "never overwritten", fix: "git mv ledger/RULES.md ledger/RULES.old.md" },
    ],
    "a stale row at the tip": [{ tip: { index } }, { code }],
  },
});
