import { entryValid } from "../../../../../src/core/checks/ledger/entry-valid.ts";
import { entryChange, entryFile, sides } from "../../../../support/change.ts";
import { checkTable } from "../../../../support/check-table.ts";

const code = "entry-invalid";
const broken = entryFile("INC-A", { fields: { date: "soon" } });
const adds = (file, danglingIds = []) => ({
  entries: [entryChange("INC-A", sides([], [entryFile("INC-A", file)]), { danglingIds })],
});

checkTable(entryValid, {
  valid: {
    "a new entry": adds({}),
    "a relation to an entry that exists": adds({ fields: { recurs: "[INC-B]" } }),
    "a move of a landed entry that can't be read": {
      entries: [entryChange("INC-A", sides([broken], [{ ...broken, name: "old/INC-A.md" }]))],
    },
    "a tip whose relations resolve": { tip: { entries: { "INC-A": {}, "INC-B": { recurs: "[INC-A]" } } } },
  },
  invalid: {
    "a date that is none": [
      adds({ fields: { date: "soon" } }),
      { code, line: 3, message: 'not a valid entry: "date"', fix: "Fix the file" },
    ],
    "a link": [adds({ text: undefined }), { code }],
    "bytes that are not UTF-8": [adds({ invalidLine: 6 }), { code, line: 6, message: "Save the file as UTF-8" }],
    "a relation to nothing": [
      adds({ fields: { recurs: "[INC-GONE]" } }, ["INC-GONE"]),
      { code, line: 5, message: "names INC-GONE", fix: "Correct the ID" },
    ],
    "of two files with one ID, only the one with a relation to nothing": [
      {
        entries: [
          entryChange(
            "INC-A",
            sides(
              [],
              [entryFile("INC-A"), entryFile("INC-A", { name: "b/INC-A.md", fields: { recurs: "[INC-GONE]" } })],
            ),
            { danglingIds: ["INC-GONE"] },
          ),
        ],
      },
      { code, path: "ledger/b/INC-A.md" },
    ],
    "a file with no ID in its name": [
      { strays: [entryFile("INC-A", { name: "2026-12/notes.md" })] },
      { code, path: "ledger/2026-12/notes.md" },
    ],
    "an unreadable entry at the tip": [
      { tip: { unreadable: [{ path: "a/INC-A.md", cause: "it is empty." }] } },
      { code, id: "INC-A", path: "ledger/a/INC-A.md" },
    ],
    "a relation to nothing at the tip": [
      { tip: { entries: { "INC-A": { recurs: "[INC-GONE]" } } } },
      { code, id: "INC-A", fix: "Correct the ID" },
    ],
  },
});
