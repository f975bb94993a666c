import { expect, test } from "vitest";
import { orderOfEvents } from "../../../../src/core/model/ledger/order.ts";

const entry = (id, relations = {}, date = "2026-05-01") => ({ id, date, relations });

test.each([
  [
    "a rule comes before the recurrence that broke it",
    [entry("Z"), entry("Y", { promotes: ["Z"] }), entry("X", { recurs: ["Z"] })],
  ],
  [
    "a rule that answers a recurrence comes after it",
    [entry("Z"), entry("Y", { recurs: ["Z"] }), entry("X", { promotes: ["Z", "Y"] })],
  ],
  [
    "the incident may be older than the day",
    [entry("A", {}, "2026-01-01"), entry("Y", { promotes: ["A"] }), entry("X", { recurs: ["A"] })],
  ],
  ["the date comes first", [entry("Z", { recurs: ["A"] }, "2026-01-01"), entry("A")]],
])("%s", (_, entries) => {
  const shuffled = entries.toReversed();
  expect(shuffled.toSorted(orderOfEvents(shuffled))).toEqual(entries);
});

test("a ring and a very long chain are sorted, with nothing lost", () => {
  const chain = Array.from({ length: 20_000 }, (_, at) => entry(`E${at}`, { recurs: [`E${(at + 1) % 20_000}`] }));
  expect(chain.toSorted(orderOfEvents(chain))).toHaveLength(20_000);
});
