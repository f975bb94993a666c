import { humanOnly } from "../../../../src/core/checks/human-only.ts";
import { policyOf } from "../../../support/change.ts";
import { checkTable } from "../../../support/check-table.ts";

const policy = policyOf('humanOnly: [legal, "!legal/drafts"]');

checkTable(humanOnly, {
  valid: {
    "a person's commit": { policy },
    "an agent's change elsewhere": { policy, agentPaths: ["src/a.ts"] },
    "an agent's change to a path that is taken out": { policy, agentPaths: ["legal/drafts/a.md"] },
  },
  invalid: {
    "an agent's commit that accepts an RFC": [
      { policy, agentAcceptances: [{ number: 1, path: "rfcs/0001-a.md" }] },
      { code: "human-only", message: "Only a person may accept an RFC", fix: "git reset -q -- rfcs/0001-a.md" },
    ],
    "an agent's change to a rule": [
      { policy, agentDecisions: [{ kind: "rule", path: ".agents/rules/a.md", isMerge: false }] },
      { code: "human-only", message: "Only a person may change a rule", fix: "git reset -q -- .agents/rules/a.md" },
    ],
    "an agent's merge of a role, which is never left out": [
      { policy, agentDecisions: [{ kind: "role", path: ".agents/roles/a.md", isMerge: true }] },
      { code: "human-only", message: "Only a person may change a role", fix: "Ask a person to make this merge" },
    ],
    "an agent's change": [
      { policy, agentPaths: ["legal/terms.md"] },
      { code: "human-only", message: "Only a person may change this file", fix: "git reset -q -- legal/terms.md" },
    ],
  },
});
