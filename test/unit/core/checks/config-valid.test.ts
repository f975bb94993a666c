import { configValid } from "../../../../src/core/checks/config-valid.ts";
import { readConfig } from "../../../../src/core/model/config/read-config.ts";
import { configChange } from "../../../support/change.ts";
import { checkTable } from "../../../support/check-table.ts";

const edit = (before, after) => ({
  config: configChange(after),
  files: [{ path: ".ledgerline/config.yml", act: "edit", before, after }],
});
const TWO_DOCUMENTS = "mode: warn\n---\nbranches: [trunk]\n";
const LOST = "humanOnly: [caf\uFFFD/**]\n";
const CUT = "merges:\n  exemptSubjects:\n    - ^Release #\\d+\n";
const WIDE = `humanOnly: ["legal/${"{a,b}".repeat(11)}"]`;

checkTable(configValid, {
  valid: {
    "no change to the config": {},
    "a readable config": { config: configChange("mode: warn") },
    "a deleted config, which is the kernel check's to refuse": { config: configChange(null) },
    "one document between markers": edit("", "---\nmode: warn\n---\n# The end.\n"),
    "a lost character in a comment": edit("", "# Zo\uFFFD\nmode: warn # caf\uFFFD\n"),
    "a lost character that had landed": edit(LOST, `${LOST}mode: warn\n`),
    "comments after values": edit("", "mode: warn #trial\nhumanOnly:\n  - deploy # ops\n"),
    "a cut pattern that had landed": edit(CUT, `mode: warn\n${CUT}`),
    "a readable config at the tip": { tip: { config: readConfig("mode: warn") } },
    "a glob past a limit that had landed": {
      config: { sides: { target: readConfig(WIDE), result: readConfig(`${WIDE}\nmode: warn`) } },
    },
  },
  invalid: {
    "a glob past a limit": [{ config: configChange(WIDE) }, { code: "config-invalid", message: "over 1,024 ways" }],
    "such a glob at the tip": [{ tip: { config: readConfig(WIDE) } }, { message: "covers all of `legal/**`" }],
    "a misspelt key": [
      { config: configChange("mode: warn\nbrnches: [main]") },
      { code: "config-invalid", line: 2, message: 'Did you mean "branches"', fix: "Fix the file" },
    ],
    "a path in a legacy encoding": [edit("", `mode: warn\n${LOST}`), { line: 2, message: "Save the file as UTF-8" }],
    "a pattern that a # cuts short": [edit("", CUT), { line: 3, message: 'drops it from "exemptSubjects"' }],
    "an exclusion whose ! YAML drops": [edit("", "humanOnly:\n  - a\n  - ! a/b\n"), { line: 3, message: "`!`" }],
    "a second document": [edit("", TWO_DOCUMENTS), { code: "config-invalid", line: 2, message: "a second YAML" }],
    "one after an end marker": [edit("", "mode: warn\n...\nbranches: [trunk]\n"), { line: 3 }],
    "a second document that had landed": [edit(TWO_DOCUMENTS, `# Ours.\n${TWO_DOCUMENTS}`), { severity: "warning" }],
    "an unreadable config at the tip": [{ tip: { config: readConfig("mood: warn") } }, { code: "config-invalid" }],
  },
});
