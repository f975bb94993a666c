import { editDistance, isOneTypoFrom } from "../../lib/base/spelling.ts";
import { clip, oneLine, unique } from "../../lib/base/text.ts";
import { rank } from "./rank.ts";
import { isStopWord, wordStem, wordsOf } from "./words.ts";

/** A text's word stems, with a space on both sides of each. The search cache stores this form. */
export type Stems = string;

export interface Searchable {
  /** The name, the title and the rule, which count for more. */
  head: Stems;
  body: Stems;
  /** Below 1 for a withdrawn or superseded entry. */
  weight: number;
}

/** Maps each query word's stem to the stems that match it (exactly, by prefix or as a typo), with their weights. */
export type SearchQuery = Map<string, Map<string, number>>;

const WEIGHT = { exact: 1, start: 0.5, typo: 0.6, head: 3 };
const MOST_WORDS = 32;
const MOST_STAND_INS = 24;
const MOST_REPEATS = 4;
const SAMPLE_SIZE = 300;

/** Stems a text. Also adds its words to `vocabulary`, which is later used to correct typos. */
export function stemsOf(text: string, vocabulary?: Set<string>): Stems {
  const words = wordsOf(text);
  for (const word of words) if (word.length <= 40) vocabulary?.add(word);
  return ` ${words.map(wordStem).join(" ")} `;
}

function isTypoOf(typed: string, word: string): boolean {
  const most = typed.length >= 8 ? 2 : 1;
  if (Math.abs(typed.length - word.length) > most || (typed[0] !== word[0] && typed.at(-1) !== word.at(-1)))
    return false;
  return isOneTypoFrom(typed, word) || (most > 1 && editDistance(typed, word) <= most);
}

function standInsFor(word: string, vocabulary: readonly string[]): Map<string, number> {
  const stem = wordStem(word);
  // Scripts without spaces are indexed as pairs of characters, so a single character may be either half of a pair.
  const isHalf = word.length === 1 && word > "\u0e00";
  const longer = vocabulary.filter((known) =>
    isHalf ? known.includes(word) : word.length >= 3 && known.startsWith(word),
  );
  const isKnown = longer.length > 0 || /\d/.test(word);
  const typos = isKnown || word.length < 4 ? [] : vocabulary.filter((known) => isTypoOf(word, known));
  const nearest = (words: string[], weight: number): [string, number][] =>
    words
      .sort((a, b) => a.length - b.length)
      .slice(0, isHalf ? undefined : MOST_STAND_INS)
      .map((known) => [wordStem(known), weight]);
  return new Map([...nearest(longer, WEIGHT.start), ...nearest(typos, WEIGHT.typo), [stem, WEIGHT.exact]]);
}

export function readQuery(text: string, vocabulary: readonly string[]): SearchQuery {
  const words = unique(wordsOf(text));
  // Drop stop words only from an ASCII query: without accents, many Vietnamese words look like English stop words.
  const meaningful = /^[\s!-~]*$/.test(text) ? words.filter((word) => !isStopWord(word)) : words;
  const asked = (meaningful.length > 0 ? meaningful : words).slice(0, MOST_WORDS);
  return new Map(asked.map((word) => [wordStem(word), standInsFor(word, vocabulary)]));
}

/** How an item matches one query word: the weight of its best matching stem, and its counts in head and body. */
type WordMatch = [sureness: number, inHead: number, inBody: number];

/** Counts a stem, up to `most`. The needle has no leading space, since searching for so common a character is slow. */
function countIn(stems: Stems, needle: string, most: number): number {
  let count = 0;
  for (let at = stems.indexOf(needle); at >= 0; at = stems.indexOf(needle, at + 1))
    if (stems[at - 1] === " " && ++count === most) break;
  return count;
}

/** An item's `WordMatch` for each query word, joined into a string so that equal excerpts share a map key. */
function excerptOf({ head, body }: Searchable, words: readonly { needle: string; sureness: number }[][]): string {
  let excerpt = "";
  for (const standIns of words) {
    let match = "0,0,0";
    for (const { needle, sureness } of standIns) {
      const inHead = countIn(head, needle, 1);
      const inBody = countIn(body, needle, MOST_REPEATS);
      if (inHead + inBody === 0) continue;
      match = `${sureness},${inHead},${inBody}`;
      break;
    }
    excerpt += `${match} `;
  }
  return excerpt;
}

/**
 * The indexes of the matching items, best first. Indexing a large ledger for each search would take seconds, so the
 * ranker gets only excerpts that hold the query's words: each distinct excerpt, plus an even sample that shows how rare
 * each word is.
 */
export function searchItems(items: readonly Searchable[], query: SearchQuery): { at: number; score: number }[] {
  const terms = [...query.keys()];
  const words = [...query.values()].map((standIns) =>
    [...standIns].map(([stem, sureness]) => ({ needle: `${stem} `, sureness })).sort((a, b) => b.sureness - a.sureness),
  );
  const excerpts = items.map((item) => excerptOf(item, words));
  const step = Math.ceil(items.length / SAMPLE_SIZE);
  const sample = excerpts.filter((_, at) => at % step === 0);
  const sampled = new Set(sample);
  const given = sample.concat(unique(excerpts).filter((excerpt) => !sampled.has(excerpt)));
  const matches = given.map((excerpt) => excerpt.split(" ").map((match) => match.split(",").map(Number) as WordMatch));
  const repeated = (match: WordMatch[], field: 1 | 2): string[] =>
    terms.flatMap((term, at) => Array(match[at]?.[field]).fill(term));
  const ranked = rank(
    matches.map((match) => ({ head: repeated(match, 1), body: repeated(match, 2) })),
    terms,
    {
      fields: { head: WEIGHT.head, body: 1 },
      text: (at, term) => matches[at]?.[terms.indexOf(term)]?.[0] ?? 0,
      isExcerpt: true,
    },
  );
  const needed = Math.max(terms.length / 3, ranked.reduce((most, { held }) => Math.max(most, held.length), 0) / 2);
  const byExcerpt = new Map(ranked.filter(({ held }) => held.length >= needed).map((one) => [given[one.at], one]));
  const phrase = ` ${terms.join(" ")} `;
  const found: { at: number; score: number; length: number }[] = [];
  items.forEach(({ head, body, weight }, at) => {
    const match = byExcerpt.get(excerpts[at]);
    if (!match) return;
    const share = match.held.length / terms.length;
    const together = terms.length < 2 || share < 1 ? 1 : head.includes(phrase) ? 1.6 : body.includes(phrase) ? 1.3 : 1;
    found.push({ at, score: (match.score / terms.length) * share * together * weight, length: body.length });
  });
  return found.sort((a, b) => b.score - a.score || a.length - b.length);
}

/** Like `searchItems`, but a query that is an ID finds only items that mention it. Its prefix is in every entry. */
export function searchTyped(
  items: readonly Searchable[],
  query: SearchQuery,
  typed: string,
): { at: number; score: number }[] {
  const found = searchItems(items, query);
  if (!/^[a-z][a-z\d]*-[a-z]*\d[a-z\d]*$|^[A-Z][A-Z\d]*-[A-Z\d]+$/.test(typed.trim())) return found;
  const id = stemsOf(typed);
  const naming = found.filter(({ at }) => items[at]?.head.includes(id) || items[at]?.body.includes(id));
  return naming.length > 0 ? naming : found;
}

export function holdsAny(text: string, query: SearchQuery): number {
  const stems = stemsOf(text);
  return [...query.values()].filter((standIns) => [...standIns.keys()].some((stem) => stems.includes(` ${stem} `)))
    .length;
}

/** The sentence that holds most of the query, cut to show its first match. */
export function snippetOf(text: string, query: SearchQuery, length = 160): string {
  const sentences = text
    .split(/\n\s*\n|\n(?=[#*|-])|(?<=[.!?])\s+|(?<=。)/)
    .map((part) => oneLine(part).replace(/^[#>*-]+ /, ""))
    .filter(Boolean);
  const counts = sentences.map((sentence) => holdsAny(sentence, query));
  const best = sentences[counts.indexOf(counts.reduce((most, count) => Math.max(most, count), 0))] ?? "";
  const pieces = best.match(/\S{1,20}\s*/gu) ?? [];
  const first = best.length > length ? pieces.findIndex((piece) => holdsAny(piece, query) > 0) : 0;
  return clip(first > 4 ? `…${pieces.slice(first - 3).join("")}` : best, length);
}
