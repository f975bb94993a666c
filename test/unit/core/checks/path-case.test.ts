import { pathCase } from "../../../../src/core/checks/path-case.ts";
import { checkTable } from "../../../support/check-table.ts";

const adding = (path, ...others) => ({ files: [{ path, act: "add" }, ...others] });
const refusal = (path, place) => [adding(path), { code: "path-case", message: `differs from ${place} only in case` }];

checkTable(pathCase, {
  valid: {
    "a rule": adding(".agents/rules/A.md"),
    "other files in a Kernel folder": adding("Kernel/boot.c"),
    "code in a Ledger folder": adding("Ledger/Accounts/README.md"),
    "a longer name": adding(".Agents.md"),
    "an edit of what has landed": { files: [{ path: "Kernel/invariants.md", act: "edit" }] },
    "a move": adding("Kernel/invariants.md", { path: "kernel/invariants.md", act: "delete" }),
  },
  invalid: {
    "a second kernel": refusal("kernel/Invariants.md", "kernel/invariants.md"),
    "a second launcher": refusal(".LedgerLine/bin/ledgerline", ".ledgerline"),
    "a rule": refusal(".Agents/rules/a.md", ".agents"),
    "an entry": refusal("LEDGER/2026-12/INC-7K3QXM.md", "ledger"),
  },
});
