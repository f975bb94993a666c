import { LABEL_WORDS, type LabelWords } from "./label-words.ts";

export type AtomKind = "must-not" | "must-verify" | "rule" | "fix" | "preference" | "procedure" | "rationale" | "fact";

interface KnownWord {
  word: string;
  kind: AtomKind;
  place: keyof LabelWords;
}

let knownWords: KnownWord[] | undefined;

/** All label words, longest first, so that "must not" is found before "must". */
function listKnownWords(): KnownWord[] {
  knownWords ??= Object.values(LABEL_WORDS)
    .flatMap((language) => Object.entries(language))
    .flatMap(([kind, places]) =>
      Object.entries(places).flatMap(([place, words]: [string, string[]]) =>
        words.map((word) => ({ word: folded(word), kind, place }) as KnownWord),
      ),
    )
    .sort((a, b) => b.word.length - a.word.length);
  return knownWords;
}

/** Normalizes case, full-width punctuation, accents and curly apostrophes, for comparison with `LABEL_WORDS`. */
function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
}

/** What follows a label's word: the end of the word, and perhaps a colon, a dash or the end of its emphasis. */
const AFTER_WORD = /^(?![\p{L}\p{N}'-])([*_]{0,3}\s*(?:[:—–]|- )[*_]{0,3}|[*_]{1,3}|\??$)?/u;

export interface Label {
  kind: AtomKind;
  /** No text follows the label, as in "Never:" above a list. */
  isAlone: boolean;
  /** A colon follows the label, so it covers the sentences after it too. */
  runsOn: boolean;
  /** The word could also be a rule's subject, so it is not a label when it is the document's title. */
  mayBeSubject?: boolean;
}

/** A heading that holds only labels of one kind, however it is decorated: "2. Background and rationale", "理由 (Why)". */
function wholeHeadingLabel(heading: string): Label | undefined {
  const words = heading
    .split(/[/&,()・、]| and | và |と(?=\p{Script=Han})/u)
    .map((part) => part.match(/\p{L}(?:.*\p{L})?/u)?.[0])
    .filter(Boolean)
    .map((part) => listKnownWords().find(({ word }) => word === part));
  const [first] = words;
  if (!first || words.some((one) => one?.kind !== first.kind)) return undefined;
  return { kind: first.kind, isAlone: true, runsOn: true, mayBeSubject: first.place === "wholeHeading" };
}

export function labelOf(typed: string, { inHeading = false } = {}): Label | undefined {
  // Labels are short, so only the start of a long paragraph is normalized.
  const text = folded(typed.slice(0, 200)).replace(/^[*_]{0,3}/, "");
  const whole = inHeading ? wholeHeadingLabel(text) : undefined;
  if (whole) return whole;
  for (const { word, kind, place } of listKnownWords()) {
    if (place === "wholeHeading" || !text.startsWith(word)) continue;
    const [after, mark] = AFTER_WORD.exec(text.slice(word.length)) ?? [];
    const isImperative = place === "opensSentence";
    // "Fix the tests first" is an instruction and not a label.
    const needsMark = !isImperative && !(inHeading && place === "opensHeading");
    if (after === undefined || (mark === undefined && needsMark)) continue;
    const isAlone = /^[\s*_:]*$/.test(text.slice(word.length + after.length));
    // "**Do not** edit it." stresses a word, and says nothing of the sentences after it.
    const isStress = place === "beforeColon" && kind !== "fix" && /^[*_]+$/.test(mark ?? "") && !isAlone;
    if (!isStress) return { kind, isAlone, runsOn: mark !== undefined && (!isImperative || mark.includes(":")) };
  }
  return undefined;
}

export function hasUppercaseMustNot(sentence: string): boolean {
  return sentence.includes("MUST") && /\bMUST[\s*_]+NOT\b/.test(sentence.replace(/`[^`]*`/g, ""));
}

/** Matches backticks, or a sentence's end with any citation after it, as in "Never do that. (INC-7K3QXM)". */
const SENTENCE_END =
  /`+|[.!?][)"'”*_]{0,4}(?: \([A-Z][A-Z\d]*-[A-Z\d, -]+\)\.?)?(?: (?=[^a-z])|$)|。(?: ?\([A-Z][A-Z\d]*-[A-Z\d, -]+\))?/g;

/** Splits at sentence ends, but not inside a code span or after a common abbreviation. */
export function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  let inCode = false;
  for (const { 0: found, index } of text.matchAll(SENTENCE_END)) {
    if (found.startsWith("`")) inCode = !inCode;
    else if (!inCode && !/\b(?:e\.g|i\.e|vs|etc|cf)$/i.test(text.slice(Math.max(start, index - 5), index))) {
      sentences.push(text.slice(start, index + found.length));
      start = index + found.length;
    }
  }
  return [...sentences, text.slice(start)].map((sentence) => sentence.trim()).filter(Boolean);
}
