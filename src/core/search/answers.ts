import { isOneTypoFrom } from "../../lib/base/spelling.ts";
import { unique } from "../../lib/base/text.ts";
import { rank } from "./rank.ts";
import { isStopWord, termsOf, wordStem, wordsOf } from "./words.ts";

export interface AnswerCandidate {
  source: string;
  /** The document's name, title and trigger. */
  heading: string;
  text: string;
  /** A whole procedure, such as a skill. Only the best is served, and only if its heading matches. */
  isLong?: boolean;
}

export interface Answers {
  /** Best first; none when nothing fits. */
  sources: string[];
  /** The question's words that no document has in any form, as they were typed. */
  unknownWords: string[];
}

/** Chosen on the tuning sets in bench/corpus/. */
const TUNING = {
  headingBoost: 1.5,
  phraseBoost: 0.4,
  everydayWeight: 0.15,
  /** A document is served if it scores this share of the best one's score. */
  falloff: 0.25,
  most: 8,
  /** A document fits if it reaches this evidence score, or covers `leastCoverage` of the question. */
  leastEvidence: 1.28,
  leastCoverage: 0.7,
  /** How many of a question's significant words a long document's heading must have, if there are that many. */
  leastInLongHeading: 2,
};

/** Words that occur in questions on any subject. They get little weight, even if few documents have them. */
const EVERYDAY = `able actually add ago allow allowed already always another anybody anywhere around ask away back bad become begin
  best better big bring call came come correct day different done during early easy end enough every everyone
  everything exactly far fast find fine first found full gave give given good great half happen hard help high idea
  instead keep kept kind know large last late later least leave left less let like likely little long look lot low
  made make many matter maybe mean mine month need never new next nobody normal nothing often old part people per
  person place possible pretty put quick quite rather ready real reason right run said say second see seem set
  several show simply since small sometimes soon sort start stay stop straight sure take talk tell think thought
  three time today told tomorrow took try turn two until use used using usual usually week well without work wrong
  year yesterday yet`;

function pairsOf(terms: readonly string[]): string[] {
  return terms.slice(1).map((term, at) => `${terms[at]}_${term}`);
}

/** In a short word, one changed letter mostly makes another word, as with "helm" and "help". */
function isMisspelling(typed: string, word: string): boolean {
  if (typed[0] !== word[0] || !isOneTypoFrom(typed, word)) return false;
  if (typed.length !== word.length) return Math.max(typed.length, word.length) >= 6;
  return typed.length >= ([...typed].sort().join() === [...word].sort().join() ? 4 : 6);
}

/** Forms of one word that the stemmer leaves apart, such as "deployment" and "deploy". */
function isSameRoot(one: string, other: string): boolean {
  const [short = "", long = ""] = [one, other].map((word) => wordStem(word).replace(/i$/, "")).sort();
  return short.length >= 5 && long.length - short.length <= 2 && long.startsWith(short);
}

/** Answers a question, and names its words that no document has. Typos are read as the documents' words. */
export function answerQuestion(question: string, candidates: readonly AnswerCandidate[]): Answers {
  const vocabulary = unique(candidates.flatMap(({ heading, text }) => wordsOf(`${heading} ${text}`)));
  const known = new Set([...vocabulary.map(wordStem), ...termsOf(EVERYDAY)]);
  const names = new Set(question.match(/(?<=\w )[A-Z][a-z]{1,6}\b/g)?.map((name) => name.toLowerCase()));
  const meant = (typed: string): string => {
    if (isStopWord(typed) || known.has(wordStem(typed)) || names.has(typed) || !/^[a-z]+$/.test(typed)) return typed;
    return (
      vocabulary.find((word) => isMisspelling(typed, word)) ??
      vocabulary.find((word) => word[0] === typed[0] && isSameRoot(typed, word)) ??
      typed
    );
  };
  const isUnknown = (word: string): boolean => !isStopWord(word) && !known.has(wordStem(meant(word)));
  // A script without spaces has no words to name, and a number is seldom what a rule is about.
  const typed = question
    .split(/[^\p{L}\p{N}\p{M}]+/u)
    .filter((word) => /\p{L}./u.test(word) && wordsOf(word).length === 1);
  return {
    sources: answersTo(wordsOf(question).map(meant).join(" "), candidates),
    unknownWords: unique(typed.filter((word) => wordsOf(word).every(isUnknown))),
  };
}

/** The sources that match a text, best first. Empty unless one of them fits. */
export function answersTo(question: string, candidates: readonly AnswerCandidate[]): string[] {
  const terms = termsOf(question);
  const [asked, phrases, everyday] = [unique(terms), new Set(pairsOf(terms)), new Set(termsOf(EVERYDAY))];
  const documents = candidates.map((candidate) => {
    const [heading, text] = [termsOf(candidate.heading), termsOf(candidate.text)];
    return { heading, text, phrases: [...pairsOf(heading), ...pairsOf(text)].filter((pair) => phrases.has(pair)) };
  });
  const boostTerm = (term: string): number => (everyday.has(term) ? TUNING.everydayWeight : 1);
  const results = rank(documents, [...asked, ...phrases], {
    fields: { heading: TUNING.headingBoost, text: 1, phrases: TUNING.phraseBoost },
    term: boostTerm,
  });

  // A search always has a best result, so judge whether it fits on a scale independent of the corpus's size.
  const weightOf = (term: string): number => {
    const holders = results.filter(({ held }) => held.includes(term)).length || 1;
    return boostTerm(term) * Math.sqrt(Math.log(1 + candidates.length / holders) / Math.log(1 + candidates.length));
  };
  const weights = new Map(asked.map((term) => [term, weightOf(term)]));
  const whole = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
  const fits = ({ at }: { at: number }): boolean => {
    const words = [...(documents[at]?.heading ?? []), ...(documents[at]?.text ?? [])];
    let [covered, evidence] = [0, 0];
    for (const [term, weight] of weights) {
      const count = words.filter((word) => word === term).length;
      if (count === 0) continue;
      covered += weight;
      evidence += weight * (1 + 0.3 * Math.log(count));
    }
    return evidence / whole ** 0.25 >= TUNING.leastEvidence || covered >= TUNING.leastCoverage * whole;
  };
  const significant = asked.filter((term) => !everyday.has(term));
  const leastInHeading = Math.min(TUNING.leastInLongHeading, significant.length || 1);
  const isHeaded = ({ at }: { at: number }): boolean =>
    significant.filter((term) => documents[at]?.heading.includes(term)).length >= leastInHeading;
  const long = results.find((one) => candidates[one.at]?.isLong && isHeaded(one) && fits(one));
  const top = results.filter((one) => one === long || !candidates[one.at]?.isLong).slice(0, TUNING.most);
  // One word that no document has must not withhold the document whose heading has all the others.
  const known = significant.filter((term) => results.some(({ held }) => held.includes(term)));
  const headsTheRest = ({ at }: { at: number }): boolean =>
    known.length > 0 &&
    known.length === significant.length - 1 &&
    known.every((term) => documents[at]?.heading.includes(term));
  if (!top.some((one) => fits(one) || headsTheRest(one))) return [];
  return top
    .filter(({ score }) => score >= TUNING.falloff * (top[0]?.score ?? 0))
    .map(({ at }) => candidates[at]?.source ?? "");
}
