import { stemmer } from "stemmer";
import { withoutAccents } from "../../lib/base/text.ts";

const STOP_WORDS = new Set(
  `a about above after again all also am an and any anyone anything are aren as at be because been before being both but
  by can cannot could d did didn do does doesn doing don each either else even ever few for from get gets getting go
  goes going got had has have having he her here him his how i if in into is isn it its just ll m me might more most
  much must my no nor not now of off ok okay on once one only or other our out over own please re really s same shall
  she should shouldn so some someone something still such supposed t than that the their them then there these they
  thing things this those through to too under up us ve very want wants was wasn way we were what when where whether
  which while who whom why will with won would you your`.split(/\s+/),
);

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+/gu;

/** Lower-case words without accents. Scripts that have no spaces become overlapping pairs of characters. */
export function wordsOf(text: string): string[] {
  const lower = text.toLowerCase();
  if (/^[\s!-~]*$/.test(lower)) return lower.match(/[a-z\d]+/g) ?? [];
  const paired = withoutAccents(lower).replace(UNSPACED, (run) => {
    const characters = [...run];
    return ` ${
      characters.length < 2
        ? run
        : characters
            .slice(1)
            .map((character, at) => characters[at] + character)
            .join(" ")
    } `;
  });
  return paired.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

const stems = new Map<string, string>();

export function wordStem(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    // Convert British spellings to American ones, so that both get the same stem.
    stem =
      word.length > 40
        ? word
        : stemmer(word.replace(/(?<=\w{3})is(?=e[sdr]?$|ing$|ation)/, "iz").replace(/(?<=\w{3})our(?=s?$)/, "or"));
    stems.set(word, stem);
  }
  return stem;
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** The stems of the words that carry meaning. */
export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !isStopWord(word))
    .map(wordStem);
}
