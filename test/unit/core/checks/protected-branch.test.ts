import { protectedBranch } from "../../../../src/core/checks/protected-branch.ts";
import { configChange } from "../../../support/change.ts";
import { checkTable } from "../../../support/check-table.ts";

const missingBranch = { configured: ["main"], guarded: "trunk" };
const warning = { code: "branch-missing", severity: "warning" };

checkTable(protectedBranch, {
  valid: {
    "the branch exists": {},
    "the change adds the new name": { missingBranch, config: configChange("branches: [main, trunk]") },
  },
  invalid: {
    "a renamed branch": [
      { missingBranch },
      { ...warning, message: "trunk, is guarded in its place", fix: 'Add trunk to "branches"' },
    ],
    "no default branch either": [
      { missingBranch: { configured: ["main"] } },
      { ...warning, message: "no branch is guarded" },
    ],
  },
});
