import { lessonsCited } from "../../../../../src/core/checks/rules/lessons-cited.ts";
import { ruleState } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const entries = { "INC-A": { rule: "Key by locale." } };
const uncited = { code: "entry-uncited", severity: "warning" };

checkTable(lessonsCited, {
  valid: {
    "an entry with no rule yet": { tip: { entries: { "INC-A": {} } } },
    "a lesson that a rule comes from": {
      tip: { entries, rules: ruleState({ ".agents/rules/a.md": "---\nfrom: [INC-A]\n---\n" }) },
    },
    "a lesson that a hook names": { tip: { entries, hookTexts: ["# See INC-A."] } },
  },
  invalid: {
    "a lesson that nothing cites": [
      { tip: { entries } },
      { ...uncited, message: "1 active entry: INC-A", fix: "promote INC-A --into" },
    ],
    "a lesson that only a note cites": [
      { tip: { entries, rules: ruleState({ ".agents/knowledge/a.md": "See INC-A." }) } },
      uncited,
    ],
  },
});
