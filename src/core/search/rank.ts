import MiniSearch from "minisearch";

/** A text's terms, by field. */
export type TermsByField = Record<string, readonly string[] | undefined>;

export interface Weights {
  /** The fields that are searched, each with how much it counts. */
  fields: Record<string, number>;
  term?: (term: string) => number;
  /** The weight of a term in the text at index `at`. */
  text?: (at: number, term: string) => number;
  /** Set where a text holds only the terms that matched, so that its length says nothing. */
  isExcerpt?: boolean;
}

export interface Ranked {
  at: number;
  score: number;
  /** The query terms that the text contains. */
  held: string[];
}

/** Ranks the texts that contain any of the terms by BM25, best first. `at` is the index into `texts`. */
export function rank(texts: readonly TermsByField[], terms: readonly string[], weights: Weights): Ranked[] {
  const asked = new Set(terms);
  const index = new MiniSearch<number>({
    fields: Object.keys(weights.fields),
    extractField: (at, field) => (field === "id" ? at : texts[at]?.[field]?.join(" ")),
    tokenize: (text) => text.split(" "),
    // The index serves a single search, so terms outside the query only count towards a text's length.
    processTerm: (term) => asked.has(term) && term,
  });
  for (let at = 0; at < texts.length; at++) index.add(at);
  return index
    .search([...asked].join(" "), {
      boost: weights.fields,
      boostTerm: weights.term,
      boostDocument: weights.text,
      ...(weights.isExcerpt && { bm25: { k: 1.2, b: 0, d: 0 } }),
    })
    .map(({ id, score, queryTerms }) => ({ at: id, score, held: queryTerms }));
}
