import fc from "fast-check";
import { PARSERS, PIECES } from "../support/parsers.ts";
import type { Figure } from "../support/timing.ts";
import { timeOf } from "../support/timing.ts";

const SHORT = 3000;
/** Both texts must be past the count of quoted lines at which Markdown is read another way. */
const LEAST_REPEATS = 1100;
/** Below this, a time is mostly noise. */
const LEAST_MS = 1;

function bestTime(work: () => unknown, tries: number): number {
  return Math.min(...Array.from({ length: tries }, () => timeOf(() => work)));
}

/** Repeats each piece of markup, and random runs of them, and gives the worst growth of each parser's time. */
export function* parsers(): Generator<Figure> {
  const runs = fc
    .sample(fc.array(fc.constantFrom(...PIECES), { minLength: 2, maxLength: 3 }), { seed: 1, numRuns: 30 })
    .map((pieces) => pieces.join(""));
  for (const [name, { openings, parse }] of Object.entries(PARSERS)) {
    let worst = { growth: 0, text: "" };
    for (const opening of openings) {
      for (const run of [...PIECES, ...runs]) {
        const [short = "", long = ""] = [1, 10].map(
          (times) => `${opening}${run.repeat(times * Math.max(LEAST_REPEATS, SHORT / run.length))}a`,
        );
        const growthOf = (tries: number): number =>
          bestTime(() => parse(long), tries) /
          Math.max(
            LEAST_MS,
            bestTime(() => parse(short), tries),
          );
        // A pause of the garbage collector is no growth, so whatever would be the worst is measured again.
        const growth = growthOf(1) > worst.growth ? growthOf(4) : 0;
        if (growth > worst.growth) worst = { growth, text: opening + run };
      }
    }
    const culprit = worst.growth > 30 ? `, on ${JSON.stringify(worst.text)}` : "";
    yield { work: `ten times the input, at worst: ${name}${culprit}`, value: worst.growth, unit: "× the time" };
  }
}
