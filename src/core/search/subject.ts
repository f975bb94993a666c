import { isStopWord, wordsOf } from "./words.ts";

/** Why a word looks like a subject, surest first: "the Kafka credentials", "in Kafka", "the kafka credentials". */
type SubjectSign = "qualifying name" | "name" | "position";

/** A word of a question that says what it is about. */
export interface Subject {
  word: string;
  sign: SubjectSign;
}

function setOf(words: string): Set<string> {
  return new Set(words.split(/\s+/));
}

const DEFINITE = setOf("the our");
const DETERMINERS = setOf("the our a an my your their his her this these those each any some");
const PLACING = setOf("in on for of from into with at about");
const PREPOSITIONS = new Set([...PLACING, ...setOf("to after before during without by over under through as than")]);
const ASKING = setOf("which what is are do does should must can may");
const PRONOUNS = setOf("i we you");

/** Words for times, asides, and adjectives that `DESCRIBING` doesn't match. */
const NEVER_SUBJECTS = setOf(`monday tuesday wednesday thursday friday saturday sunday january february march april june
  july august september october november december morning afternoon evening night tonight weekend hour minute moment
  future meantime general practice fact case example advance total short hurry mistake accident purpose hand
  question hi hey hello thanks thank thx pls plz btw fyi fwiw imo asap lol sorry folks guys alright anyway somehow
  four five six seven eight nine ten twenty hundred thousand million dozen couple bunch third extra entire whole
  huge giant vast slow fresh stale dead broken weird odd strange dumb stupid damn nice neat clean simple complex plain
  proper exact safe unsafe minor major main brand obsolete urgent recent current ancient redundant important relevant
  random typical critical trivial special official local temporary single final initial actual particular specific`);

/** The endings of adjectives, adverbs and participles. Names with one, such as Sentry, are known by their capital. */
const DESCRIBING = /(?:ly|^.{2,4}[^aeiorx]y|ous|ful|less|ish|[ai]ble|ive|est|..[^e]ed|...ing)$/;

/** In words. In a longer question, lower-case nouns are mostly background, and are not taken as subjects. */
const LONGEST_PLAIN_QUESTION = 12;

function endsPhrase(word: string | undefined): boolean {
  return word === undefined || isStopWord(word) || PREPOSITIONS.has(word);
}

/**
 * Which of the words that no document has are the question's subject, going by their spelling and their place in an
 * English sentence. Verbs, adjectives and asides are not, since a rule may say the same in other words.
 */
export function subjectsAmong(question: string, isUnknown: (word: string) => boolean): Subject[] {
  const all = wordsOf(question);
  const isKeywords = all.length <= 4 && !all.some(isStopWord);
  const isEnglish = !/(?![a-z])\p{L}/iu.test(question) && (isKeywords || all.filter(isStopWord).length >= 2);
  if (!isEnglish) return [];
  // Capitals mark names only if the question is not all in capitals or title case.
  const hasTellingCapitals = /(?<!\S)[a-z]/.test(question);
  return question.split(/[,;:()!?]|\.(?!\w)/).flatMap((clause) => {
    const typed = clause.match(/[a-z\d]+/gi) ?? [];
    const words = typed.map((word) => word.toLowerCase());
    return typed.flatMap((word, at): Subject[] => {
      const lower = word.toLowerCase();
      if (!/^[a-z]{3}|^[a-z]\d+[a-z]/.test(lower) || !isUnknown(lower)) return [];
      if (NEVER_SUBJECTS.has(lower) || NEVER_SUBJECTS.has(lower.replace(/s$/, ""))) return [];
      if (hasTellingCapitals && /[A-Z]/.test(word.slice(at === 0 ? 1 : 0)))
        return [{ word, sign: endsPhrase(words[at + 1]) ? "name" : "qualifying name" }];
      if (DESCRIBING.test(lower) || words[at + 1] === "t") return [];
      const isSubject = isKeywords || (all.length <= LONGEST_PLAIN_QUESTION && isInNounPosition(words, at));
      return isSubject ? [{ word, sign: "position" }] : [];
    });
  });
}

/** Whether the word stands where a subject would: not as a verb, or as a circumstance such as "for a hotfix". */
function isInNounPosition(words: readonly string[], at: number): boolean {
  const start = words.findLastIndex((word, place) => place < at && endsPhrase(word));
  const [opener = "", before = ""] = [words[start], words[start - 1]];
  const [isFirst, isLast] = [start === at - 1, endsPhrase(words[at + 1])];
  // After a pronoun or "to", the first word is the verb and the rest is its object.
  if (PRONOUNS.has(opener) || opener === "to") return !isFirst;
  if (PLACING.has(opener)) return true;
  // The first word of "are kafka credentials rotated" and of a bare "kafka credentials:" qualifies the next.
  if (ASKING.has(opener) || !words.some(endsPhrase)) return isFirst && !isLast;
  if (!DETERMINERS.has(opener)) return false;
  if (PREPOSITIONS.has(before)) return DEFINITE.has(opener) && PLACING.has(before) && (isFirst || isLast);
  // With no "I" before it, a later word of "should the endpoint ping Postgres" may be the verb.
  return isFirst || words.slice(0, start).some((word) => PRONOUNS.has(word));
}
