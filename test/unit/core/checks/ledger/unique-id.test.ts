import { uniqueId } from "../../../../../src/core/checks/ledger/unique-id.ts";
import { entryChange, entryFile, sides } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const first = entryFile("INC-A");
const twin = entryFile("INC-A", { name: "2026-12/INC-A-twin.md", story: "Mine." });
const files = (...versions) => ({ entries: [entryChange("INC-A", sides(...versions))] });
const taken = { code: "entry-duplicate-id", path: twin.path, message: `INC-A is taken by ${first.path}` };

checkTable(uniqueId, {
  valid: {
    "a new ID": files([], [first]),
    "the same entry on both branches": files([first], [{ ...first, name: twin.name }], [[]]),
    "twins that had landed": files([first, twin], [twin, first]),
    "files with no ID at the tip": { tip: { names: ["README.md", "RULES.md", first.name] } },
  },
  invalid: {
    "a second file": [files([first], [first, twin]), taken],
    "an ID that the target took meanwhile": [files([first], [twin], [[]]), taken],
    "twins at the tip": [{ tip: { names: [first.name, twin.name] } }, taken],
  },
});
