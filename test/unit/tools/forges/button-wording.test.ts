import { expect, test } from "vitest";
import { wordedFor } from "../../../support/check-table.ts";

test("a merge that the server refuses names the API's field for the message", () => {
  const finding = { code: "entry-removed", severity: "error", id: "INC-A", rightValue: "INC-A" };
  expect(wordedFor([finding], { kind: "range", isByButton: true })[0].fix).toMatch(/MergeMessageField.*Ledger: INC-A/s);
});
