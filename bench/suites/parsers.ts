import { Failure } from "../../src/lib/base/errors.ts";
import { LONGEST, PARSERS, type Parser, pumpedText, pumpsOf } from "../support/parsers.ts";
import { type Figure, timeOf } from "../support/timing.ts";

/** Both texts must be past the count of quoted lines at which Markdown is read another way. */
const LEAST_QUOTES = 1100;
/** Below this, a time is mostly noise. */
const LEAST_MS = 0.5;

function bestTime({ parse }: Parser, text: string, tries: number): number {
  const work = (): void => {
    try {
      parse(text);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
  };
  return Math.min(...Array.from({ length: tries }, () => timeOf(() => work)));
}

/** Repeats or nests each piece of markup, and gives the worst growth of each parser's time. */
export function* parsers(): Generator<Figure> {
  for (const [name, parser] of Object.entries(PARSERS)) {
    let worst = { growth: 0, piece: "", place: 0 };
    for (const { piece, place } of pumpsOf(parser)) {
      const longest = Math.max(parser.longest ?? LONGEST, piece === "\n> " ? 10 * LEAST_QUOTES * piece.length : 0);
      const timeAt = (length: number, tries: number): number =>
        bestTime(parser, pumpedText(parser, piece, place, length), tries);
      const growthOf = (tries: number): number =>
        timeAt(longest, tries) / Math.max(LEAST_MS, timeAt(longest / 10, tries));
      // A pause of the garbage collector is no growth, so whatever would be the worst is measured again.
      const growth = growthOf(1) > worst.growth ? growthOf(3) : 0;
      if (growth > worst.growth) worst = { growth, piece, place };
    }
    const culprit = worst.growth > 30 ? `, on ${JSON.stringify(worst.piece)} at place ${worst.place}` : "";
    yield { work: `ten times the input, at worst: ${name}${culprit}`, value: worst.growth, unit: "× the time" };
  }
}
