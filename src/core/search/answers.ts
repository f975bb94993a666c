import { isOneTypoFrom } from "../../lib/base/spelling.ts";
import { unique } from "../../lib/base/text.ts";
import { rank } from "./rank.ts";
import { subjectsAmong } from "./subject.ts";
import { isStopWord, stemOf, termsOf, wordsOf } from "./words.ts";

export interface AnswerCandidate {
  source: string;
  /** The document's name, title and trigger. */
  heading: string;
  text: string;
}

export interface Answers {
  /** Best first; none when nothing fits. */
  sources: string[];
  /** Where nothing fits: the question's subjects that no document has, as they were typed. */
  unknownSubjects: string[];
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
  /** A question with an unknown subject gets no answer if it has at most this many significant words. */
  mostWordsSilenced: { "qualifying name": 4, name: 5, position: 4 },
  /** If an unknown name qualifies a noun ("Kafka credentials"), a document must match this many significant words. */
  leastWordsBesideName: 3,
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
  const [short = "", long = ""] = [one, other].map((word) => stemOf(word).replace(/i$/, "")).sort();
  return short.length >= 5 && long.length - short.length <= 2 && long.startsWith(short);
}

/** Answers a question, unless it is about something that no document has. Typos are read as the documents' words. */
export function answerQuestion(question: string, candidates: readonly AnswerCandidate[]): Answers {
  const vocabulary = unique(candidates.flatMap(({ heading, text }) => wordsOf(`${heading} ${text}`)));
  const known = new Set([...vocabulary.map(stemOf), ...termsOf(EVERYDAY)]);
  const names = new Set(question.match(/(?<=\w )[A-Z][a-z]{1,6}\b/g)?.map((name) => name.toLowerCase()));
  const meant = (typed: string): string => {
    if (isStopWord(typed) || known.has(stemOf(typed)) || names.has(typed) || !/^[a-z]+$/.test(typed)) return typed;
    return (
      vocabulary.find((word) => isMisspelling(typed, word)) ??
      vocabulary.find((word) => word[0] === typed[0] && isSameRoot(typed, word)) ??
      typed
    );
  };
  const isShortened = (typed: string): boolean =>
    typed.length >= 4 && !names.has(typed) && vocabulary.some((word) => word.startsWith(typed));
  const subjects = subjectsAmong(
    question,
    (word) => !isStopWord(word) && !known.has(stemOf(meant(word))) && !isShortened(word),
  );
  const corrected = wordsOf(question).map(meant).join(" ");
  const everyday = termsOf(EVERYDAY);
  const telling = unique(termsOf(corrected)).filter((term) => !everyday.includes(term));
  const isSilenced = subjects.some(({ sign }) => telling.length <= TUNING.mostWordsSilenced[sign]);
  const leastWords = subjects.some(({ sign }) => sign === "qualifying name") ? TUNING.leastWordsBesideName : 0;
  const sources = isSilenced ? [] : answersTo(corrected, candidates, leastWords);
  return { sources, unknownSubjects: sources.length > 0 ? [] : unique(subjects.map(({ word }) => word)) };
}

/** The sources that match a text, best first. Empty unless one fits and has at least `leastWords` of its words. */
export function answersTo(question: string, candidates: readonly AnswerCandidate[], leastWords = 0): string[] {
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
    let [covered, evidence, held] = [0, 0, 0];
    for (const [term, weight] of weights) {
      const count = words.filter((word) => word === term).length;
      if (count === 0) continue;
      if (!everyday.has(term)) held++;
      covered += weight;
      evidence += weight * (1 + 0.3 * Math.log(count));
    }
    if (held < leastWords) return false;
    return evidence / whole ** 0.25 >= TUNING.leastEvidence || covered >= TUNING.leastCoverage * whole;
  };
  const top = results.slice(0, TUNING.most);
  if (!top.some(fits)) return [];
  return top
    .filter(({ score }) => score >= TUNING.falloff * (top[0]?.score ?? 0))
    .map(({ at }) => candidates[at]?.source ?? "");
}
