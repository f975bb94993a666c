import { unique } from "../../lib/base/text.ts";
import { readQuery, type Searchable, searchItems } from "./search-items.ts";
import { termsOf } from "./words.ts";

const MOST_OFFERED = 5;

/** The cosine similarity above which two texts may be about the same thing. Search scores have no fixed scale. */
const NEAR = 0.35;

export type Titled = { title: string; rule?: string };

/**
 * The earlier entries that a new one may repeat, in the order that `search` gives them. There are none unless one of
 * them shares enough of its rarer words with the new one's title or rule.
 */
export function nearestEntries<Earlier extends Titled & Searchable>(
  draft: Titled,
  items: readonly Earlier[],
  vocabulary: readonly string[],
): Earlier[] {
  const query = readQuery(`${draft.title} ${draft.rule ?? ""}`, vocabulary);
  const best = searchItems(items, query)
    .slice(0, MOST_OFFERED)
    .flatMap(({ at }) => items[at] ?? []);
  const rarities = new Map<string, number>();
  // A word that no entry has yet is as rare as one that a single entry has, and no rarer.
  const rarityOf = (term: string): number => {
    const holders = (): number => items.filter(({ head }) => head.includes(` ${term} `)).length;
    if (!rarities.has(term)) rarities.set(term, Math.log(1 + items.length / (holders() || 1)));
    return rarities.get(term) ?? 0;
  };
  const weight = (terms: readonly string[]): number => terms.reduce((sum, term) => sum + rarityOf(term), 0);
  const isNear = (ours: string[], theirs: string[]): boolean => {
    const shared = ours.filter((term) => theirs.includes(term));
    const isEnough = shared.length >= Math.max(1, Math.min(2, ours.length));
    return isEnough && weight(shared) >= NEAR * Math.sqrt(weight(ours) * weight(theirs));
  };
  const termsIn = ({ title, rule = "" }: Titled): string[][] => [unique(termsOf(title)), unique(termsOf(rule))];
  const own = termsIn(draft);
  const theirs = best.flatMap(termsIn);
  return own.some((ours) => theirs.some((terms) => isNear(ours, terms))) ? best : [];
}
