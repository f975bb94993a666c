import { expect, test } from "vitest";
import { markersOf } from "../../../../src/core/model/kernel/rfc.ts";
import { ledgerLineOf } from "../../../../src/core/model/ledger/line.ts";
import { fieldsOf, withLines } from "../../../../src/lib/formats/commit-message.ts";

function said(message) {
  const line = ledgerLineOf(fieldsOf(message));
  return line?.kind === "ids" ? line.ids.join() : line?.kind;
}

test.each([
  ["Ledger: none", "none"],
  ["LEDGER:None.", "none"],
  ["Ledger: none - docs only, see INC-1", "none"],
  ["Ledger: none—docs", "none"],
  ["Ledger: none (docs (mostly) only)", "none"],
  ["Ledger: none <!-- or IDs -->", "none"],
  ["Ledger: inc-7k3qxm, INC-2D9FHA (seen twice).", "INC-7K3QXM,INC-2D9FHA"],
  ["Ledger: INC-1 (like INC-9), INC-2 -- and INC-8", "INC-1,INC-2"],
  ["Ledger: INC-1\n\nWords.\nLedger: INC-2", "INC-1,INC-2"],
  ["Ledger: INC-1,\nINC-2,\n  INC-3\nINC-4", "INC-1,INC-2,INC-3"],
  ["Ledger: INC-1,\nCo-authored-by: A <a@example.com>", "INC-1"],
  ["Ledger: none\r\n\r\n---\r\nMore", "none"],
  ["```\ncode\n```\nLedger: none", "none"],
  ["Write <!-- to comment.\nLedger: none", "none"],
  ["Ledger: new It broke - badly (twice)", "new"],
  ["Ledger:", "malformed"],
  ["Ledger: TODO", "malformed"],
  ["<!--\nA template comment that closes in column 0.\n-->\nLedger: none", "none"],
  ["Ledger: <none or IDs>", "malformed"],
  ["Ledger: INC-XXXXXX", "malformed"],
  ["Ledger: none, INC-1", "malformed"],
  ["Ledger: none\nLedger: INC-1", "malformed"],
  ["Ledger: none because", "malformed"],
  ["Ledger: new", "malformed"],
  ["Ledger: new <what broke>", "malformed"],
  ["# Ledger: none", undefined],
  ["  Ledger: none", undefined],
  ["> Ledger: none", undefined],
  ["````\n```\nLedger: none\n````", undefined],
  ["~~~\nLedger: none\n~~~", undefined],
  ["Hint <!-- write\nLedger: none\n-->", undefined],
  ["; ------------------------ >8 ------------------------\nLedger: none", undefined],
])("%j reads as %s", (body, expected) => {
  expect(said(`Subject\n\n${body}`)).toBe(expected);
});

test("the subject is no line, unless the message has none", () => {
  expect(said("\nLedger: none\n")).toBeUndefined();
  expect(fieldsOf("Ledger: none", { hasSubject: false })).toHaveLength(1);
});

test.each([
  ["RFC: 0004", [4]],
  ["rfc: RFC-0004, 5 (both).", [4, 5]],
  ["RFC: what do you think?", []],
  ["See RFC: 4", []],
])("%j cites %j", (body, numbers) => {
  expect(markersOf(fieldsOf(`Subject\n\n${body}`))).toEqual(numbers);
});

test.each([
  ["Subject", "Subject\n\nLedger: none\n"],
  ["Subject\n\nSigned-off-by: A\n", "Subject\n\nSigned-off-by: A\nLedger: none\n"],
  ["Subject\n\n# Conflicts:\n", "Subject\n\nLedger: none\n\n# Conflicts:\n"],
])("a line is added to %j above git's comments", (message, expected) => {
  expect(withLines(message, ["Ledger: none"])).toBe(expected);
});
