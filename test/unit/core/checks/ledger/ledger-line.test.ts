import { ledgerLine } from "../../../../../src/core/checks/ledger/ledger-line.ts";
import { readLineValues } from "../../../../../src/core/model/ledger/line.ts";
import { policyOf, TARGET } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const missing = { code: "line-missing" };

function merge(value, parts) {
  const line = readLineValues(value === undefined ? [] : [value]);
  const pending = { source: "pending", subject: "Merge", isMerge: true, owesLine: true };
  return { messages: [{ ...pending, line, unknownIds: [], lands: [], citedEarlier: [], ...parts }] };
}

checkTable(ledgerLine, {
  valid: {
    none: merge("none"),
    "the entries that it lands": merge("INC-A", { lands: ["INC-A"] }),
    "an entry that a commit of the branch cites": merge("none", { lands: ["INC-A"], citedEarlier: ["INC-A"] }),
    "a commit that owes no line": merge(undefined, { owesLine: false }),
    "a bot's merge": merge(undefined, { isExempt: true }),
  },
  invalid: {
    "no line": [
      merge(),
      {
        ...missing,
        message: "This merge doesn't say what was learned",
        fix: "git commit -F message-without-line --trailer 'Ledger: none'",
      },
    ],
    "a line typed as the subject": [
      merge(undefined, { subject: "Ledger: none" }),
      { ...missing, message: "below its subject" },
    ],
    "no line in a description": [
      merge(undefined, { source: "description", lands: ["INC-A"] }),
      { ...missing, message: "The description", fix: "Ledger: INC-A" },
    ],
    "no line in an earlier merge": [
      merge(undefined, { source: "commit", commit: TARGET, onlyWarns: true }),
      { ...missing, severity: "warning", fix: "ledgerline settle 1111111111 none" },
    ],
    "no line in a sync merge": [
      merge(undefined, { isSync: true }),
      { ...missing, severity: "warning", message: 'reads as "Ledger: none - sync"' },
    ],
    "no line in a sync merge, under sync: required": [
      { ...merge(undefined, { isSync: true }), policy: policyOf("merges: { sync: required }") },
      missing,
    ],
    "a word that is no ID": [merge("TODO"), { code: "line-malformed", message: '"TODO" is neither' }],
    "new, where nothing can be recorded": [
      merge("new It broke"),
      { code: "line-unrecorded", message: "adds no entry with that title", advice: "add --title 'It broke'" },
    ],
    "an unknown ID": [
      merge("INC-A, INC-NO", { unknownIds: ["INC-NO"] }),
      { code: "line-unknown-id", id: "INC-NO", message: "cites INC-NO", fix: "--trailer 'Ledger: INC-A'" },
    ],
    "an entry that lands uncited": [
      merge("none", { lands: ["INC-A"] }),
      { code: "line-uncited-entry", message: "lands INC-A", fix: "--trailer 'Ledger: INC-A'" },
    ],
  },
});
