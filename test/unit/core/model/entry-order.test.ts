import { expect, test } from "vitest";
import { orderOfEvents } from "../../../../src/core/model/ledger/order.ts";

const entry = (id, relations = {}, date = "2026-05-01") => ({ id, date, relations });

test.each([
  [
    "a rule that answers a recurrence comes after it",
    [entry("Z"), entry("Y", { recurs: ["Z"] }), entry("X", { promotes: ["Z", "Y"] })],
  ],
  ["the date comes first", [entry("Z", { recurs: ["A"] }, "2026-01-01"), entry("A")]],
])("%s", (_, entries) => {
  const shuffled = entries.toReversed();
  expect(shuffled.toSorted(orderOfEvents(shuffled))).toEqual(entries);
});

test("entries of one day go by their landing, and uncommitted ones come last, as they were written", () => {
  const arrivals = new Map(
    Object.entries({ Z: { rank: 1 }, Y: { rank: 2 }, X: { writtenAt: 5 }, W: { writtenAt: 6 } }),
  );
  const entries = ["W", "X", "Y", "Z"].map((id) => entry(id));
  expect(entries.toSorted(orderOfEvents(entries, arrivals))).toEqual(entries.toReversed());
});

test("a ring and a very long chain are sorted, with nothing lost", () => {
  const chain = Array.from({ length: 20_000 }, (_, at) => entry(`E${at}`, { recurs: [`E${(at + 1) % 20_000}`] }));
  expect(chain.toSorted(orderOfEvents(chain))).toHaveLength(20_000);
});
