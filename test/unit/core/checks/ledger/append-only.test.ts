import { expect, test } from "vitest";
import { appendOnly } from "../../../../../src/core/checks/ledger/append-only.ts";
import { configChange, entryChange, entryFile, sides, TARGET } from "../../../../support/change.ts";
import { checkTable, findingsOf, wordedFor } from "../../../../support/check-table.ts";

const landed = [entryFile("INC-A")];
const reworded = [entryFile("INC-A", { story: "Another story." })];
const redaction = [entryFile("INC-B", { fields: { redacts: "[INC-A]" } })];
const lastValidVersion = { commit: TARGET, value: landed };
const becomes = (files) => entryChange("INC-A", sides(landed, files), { lastValidVersion });

checkTable(appendOnly, {
  valid: {
    "a new entry": { entries: [entryChange("INC-A", sides([], landed))] },
    "a move": { entries: [becomes([entryFile("INC-A", { name: "old/INC-A-moved.md" })])] },
    "other wrapping and quotes": {
      entries: [becomes([entryFile("INC-A", { story: "The\nstory.", fields: { title: '"Incident INC-A"' } })])],
    },
    "a branch that is only behind": { entries: [entryChange("INC-A", sides(landed, [], [[]]))] },
    "a rewrite beside its redaction": { entries: [becomes(reworded), entryChange("INC-B", sides([], redaction))] },
    "going back to the last valid version": {
      entries: [entryChange("INC-A", sides(reworded, landed), { lastValidVersion })],
    },
  },
  invalid: {
    "an edit": [
      { entries: [becomes(reworded)] },
      {
        code: "entry-edited",
        id: "INC-A",
        message: "a landed entry never changes",
        detail: "+Another story.",
        fix: "ledgerline restore INC-A@1111111111",
      },
    ],
    "a removal of what the target has renamed since": [
      { entries: [entryChange("INC-A", sides([entryFile("INC-A", { name: "INC-A-new.md" })], [], [landed]))] },
      { code: "entry-removed", path: landed[0].path },
    ],
    "a rewrite beside a redaction that has landed": [
      { entries: [becomes(reworded), entryChange("INC-B", sides(redaction, redaction))] },
      { code: "entry-edited" },
    ],
    "a deleted ID with other text": [
      { entries: [entryChange("INC-A", sides([], reworded), { lastValidVersion })] },
      { code: "entry-edited", message: "an ID is never reused" },
    ],
    "a deletion": [
      { entries: [becomes([])] },
      { code: "entry-removed", message: "a landed entry never goes", advice: "add --withdraws INC-A" },
    ],
    "a ledger that moves without its entries": [
      { entries: [becomes([])], config: configChange("ledger: { dir: lessons }") },
      { code: "entry-removed", message: "moves the ledger to lessons" },
    ],
    "a merge that drops its side's entry": [
      { drops: [{ id: "INC-A", merge: "abc", side: lastValidVersion }] },
      { code: "entry-removed", commit: "abc", message: "A merge drops INC-A" },
    ],
  },
});

const redact = "ledgerline add --title 'A secret was taken out of INC-A' --redacts INC-A";
test.each([
  [{ kind: "commit", redo: { ids: ["INC-A"], command: "redo it" } }, "redo it"],
  [{ kind: "commit", redo: { ids: ["INC-B"], command: "redo it" } }, redact],
  [{ kind: "range" }, redact],
])("the fix never brings back a secret that was taken out (%#)", (fixTarget, fix) => {
  const leaked = [entryFile("INC-A", { story: `It sent ghp_${"aB3dE5".repeat(6)}.` })];
  const change = entryChange("INC-A", sides(leaked, reworded), { lastValidVersion: { commit: TARGET, value: leaked } });
  expect(wordedFor(findingsOf(appendOnly, { entries: [change] }), fixTarget)).toMatchObject([{ fix }]);
});
