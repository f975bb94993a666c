import fc from "fast-check";
import { expect, test } from "vitest";
import { certainMarkersOf, markersOf } from "../../../../src/core/model/kernel/rfc.ts";
import { citedIds, ledgerLineOf } from "../../../../src/core/model/ledger/line.ts";
import { fieldsOf } from "../../../../src/lib/formats/commit-message.ts";
import { holds } from "../../../support/properties.ts";

/** As a forge does it: each line alone, at the last space that fits. */
function wrapped(text) {
  return text.replace(/.{73,}/g, (line) => line.match(/\S.{0,71}(?= |$)|\S+/g).join("\n"));
}

const fieldsIn = (body) => fieldsOf(`Subject\n\n${body}`);
const FULL = "This line of prose is so long that no further word fits on its end, see";

const words = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength, size: "max" }).map((some) => some.join(" "));
const PLAIN = [
  "a",
  "the",
  "cache",
  "follow-up",
  "12",
  "none",
  "new",
  "INC-GONE",
  "misunderstanding,",
  "Ledger:",
  "RFC:",
];
const prose = words(PLAIN, 60).map((text) => `So ${text}`);
const note = words(PLAIN, 20);

/** A list line, with notes in parentheses and an ending. */
const listOf = (items) =>
  fc
    .tuple(
      fc.array(fc.option(note, { freq: 2 }), { minLength: items.length, maxLength: items.length }),
      fc.constantFrom(", ", " "),
      fc.oneof(
        fc.constantFrom("", "."),
        note.map((text) => ` - ${text}`),
      ),
    )
    .map(([notes, gap, end]) => items.map((item, at) => (notes[at] ? `${item} (${notes[at]})` : item)).join(gap) + end);

const described = (key, lists) =>
  lists.chain((items) =>
    fc
      .tuple(prose, listOf(items.length > 0 ? items : ["none"]), prose)
      .map(([above, list, below]) => ({ items, body: `${above}\n\n${key}: ${list}\n\n${below}` })),
  );
const numbers = (minLength) => fc.uniqueArray(fc.integer({ min: 1000, max: 1999 }), { minLength, maxLength: 16 });

test("a wrapped description cites what it cited, and whatever else it gains is doubtful", () => {
  const ids = numbers(0).map((some) => some.map((number) => `INC-7K${number}`));
  holds(
    fc.property(described("Ledger", ids), ({ items, body }) => {
      expect(citedIds(ledgerLineOf(fieldsIn(body)))).toEqual(items);
      const line = ledgerLineOf(fieldsIn(wrapped(body)));
      expect(line.kind).toBe(items.length > 0 ? "ids" : "none");
      expect(citedIds(line).filter((id) => items.includes(id) || !line.doubtful?.includes(id))).toEqual(items);
    }),
    2000,
  );
});

test("a wrapped description keeps its RFC markers, and gains no certain one", () => {
  holds(
    fc.property(described("RFC", numbers(1)), ({ items, body }) => {
      const fields = fieldsIn(wrapped(body));
      expect(markersOf(fields)).toEqual(expect.arrayContaining(items));
      expect(items).toEqual(expect.arrayContaining(certainMarkersOf(fields)));
    }),
    2000,
  );
});

test.each([
  [`${FULL}\nLedger: none`, { kind: "none", isSync: false }],
  [`${FULL}\nLedger: INC-1`, { kind: "ids", ids: ["INC-1"] }],
  [`${FULL}\nLedger: new It broke`, { kind: "new", titles: ["It broke"], ids: [] }],
  [`${FULL}\nLedger: TODO`, { kind: "malformed", isTodo: true, cause: expect.stringContaining("TODO") }],
  ["Short.\nLedger: TODO\n\nLedger: none", { kind: "malformed", isTodo: true, cause: expect.stringContaining("TODO") }],
  [`Ledger: INC-1 (${"x".repeat(55)})\nINC-2 was like it.`, { kind: "ids", ids: ["INC-1"] }],
  [`Ledger: INC-1 (${"x".repeat(55)})\nSigned-off-by: A`, { kind: "ids", ids: ["INC-1"] }],
  ["Ledger: INC-1\nINC-2", { kind: "ids", ids: ["INC-1"] }],
])("%j reads as it did in 0.1.0", (body, line) => {
  expect(ledgerLineOf(fieldsIn(body))).toEqual(line);
});
