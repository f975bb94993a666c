import fc from "fast-check";

/** Seeded, so that a failure can be repeated. */
export function holds(property, numRuns = 200) {
  fc.assert(property, { seed: 20261225, numRuns });
}

/** Text made of the pieces that tend to break a format. */
export function awkwardText(pieces, maxLength = 12) {
  return fc
    .array(
      fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: "grapheme", maxLength: 2 })),
      { maxLength },
    )
    .map((parts) => parts.join(""));
}

export const MARKUP = [..."|\\`*_[]{}<>#:,'\"!&%@-?~ ", "\n", "---", ": ", " #", "a", "null", "12", "é", "日本"];
