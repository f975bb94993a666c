import MiniSearch from "minisearch";
import { unique } from "../text/plain.ts";
import { termsOf } from "../text/words.ts";

export interface Candidate {
  source: string;
  /** Its title and its trigger. */
  heading: string;
  text: string;
}

export const TUNING = {
  headingBoost: 2,
  phraseBoost: 0.6,
  falloff: 0.45,
  most: 7,
  leastCoverage: 0.3,
  unknownWeight: 0.6,
};

function pairsOf(terms: readonly string[]): string[] {
  return terms.slice(1).map((term, at) => `${terms[at]}_${term}`);
}

/** The sources that answer a question, best first; none when nothing fits. */
export function answersTo(question: string, candidates: readonly Candidate[], tuning = TUNING): string[] {
  const asked = termsOf(question);
  const wanted = new Set([...asked, ...pairsOf(asked)]);
  const holders = new Map<string, number>();
  const index = new MiniSearch({
    fields: ["heading", "text", "phrases"],
    tokenize: (text) => text.split(" "),
    processTerm: (term) => term,
  });
  for (const [id, candidate] of candidates.entries()) {
    const [heading, text] = [termsOf(candidate.heading), termsOf(candidate.text)];
    for (const term of new Set([...heading, ...text]))
      if (wanted.has(term)) holders.set(term, (holders.get(term) ?? 0) + 1);
    index.add({
      id,
      heading: heading.join(" "),
      text: text.join(" "),
      phrases: [...pairsOf(heading), ...pairsOf(text)].filter((pair) => wanted.has(pair)).join(" "),
    });
  }
  const boost = { heading: tuning.headingBoost, phrases: tuning.phraseBoost };
  const results = index.search([...wanted].join(" "), { boost });
  const weightOf = (term: string): number =>
    Math.log(1 + candidates.length / (holders.get(term) ?? 1)) * (holders.has(term) ? 1 : tuning.unknownWeight);
  const sum = (terms: readonly string[]): number =>
    unique(terms)
      .filter((term) => !term.includes("_"))
      .reduce((total, term) => total + weightOf(term), 0);
  const top = results.slice(0, tuning.most);
  if (!top.some(({ queryTerms }) => sum(queryTerms) >= tuning.leastCoverage * sum(asked))) return [];
  return top
    .filter(({ score }) => score >= tuning.falloff * (top[0]?.score ?? 0))
    .map(({ id }) => candidates[id]?.source ?? "");
}
