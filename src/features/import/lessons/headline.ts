import { oneLine } from "../../../lib/base/text.ts";
import { DAY, dayIn } from "./dates/dates.ts";

/** What a status means for the entry. */
export type StatusMeaning = "rule" | "pending" | "superseded" | "withdrawn" | "unknown";

/** The one line that opens an entry in a lessons file: a heading, a list item or a row. */
export interface Headline {
  /** The ID in upper case. Unlike ours, it may have several dashes, as in INC-2026-014. */
  id: string | undefined;
  /** Whether a dash, a colon or the like follows the ID, which shows that it is not just a sentence's first word. */
  hasSeparatorAfterId: boolean;
  title: string;
  /** The status as written, including any date or remark. */
  status: string | undefined;
  date: string | undefined;
}

const STATUS_WORDS: [StatusMeaning, string][] = [
  ["superseded", "super[sc]eded|replaced|obsoleted?|deprecated|retired|merged into|duplicate"],
  ["withdrawn", "withdrawn|rejected|revoked|retracted|reverted|demoted"],
  ["pending", "not (?:yet )?promoted|pending|open|proposed|candidate|draft|observed|new|fixed|resolved|closed"],
  ["rule", "promoted|active|adopted|accepted|enforced"],
];
const STATUS_WORD = STATUS_WORDS.map(([, words]) => words).join("|");

const ID = "[A-Z][A-Z\\d]{0,20}(?:-(?=[A-Z]{0,20}\\d)[A-Z\\d]{1,20})(?:-\\d{1,20}\\b){0,3}";
const MARKS = "[*_`~]{0,3}";
const SEPARATOR = "(?:[\\u2012-\\u2015:：·•|]|-{1,3}(?= )|[.)](?= ))";

const LEADING_ID = new RegExp(
  `^[^\\p{L}\\p{N}]{0,6}?(${ID})(?![\\p{L}\\p{N}]|\\.\\d)(?:\\](?:\\([^)]{0,200}\\))?)?${MARKS} ?(${SEPARATOR})?`,
  "iu",
);
const LEADING_DAY = new RegExp(`^[*_\`[(]{0,3}(${DAY})[\\])]?${MARKS} ?${SEPARATOR}?`, "i");
const TRAILING_DAY = new RegExp(
  `(?:[\\u2012-\\u2015·•|,([（]| -) ?${MARKS}(${DAY})${MARKS}(?:(?<=[([（][ *_\`~]{0,4}(?:${DAY})${MARKS})[\\])）]$|(?=[\\])）]?$))`,
  "i",
);
const LABEL = `${MARKS}(?:[^\\p{L}\\p{N} ]{1,3} )?${MARKS}(?:status: ?${MARKS} ?)?`;
/** A title may contain a status word too, so the word counts only before a date, a successor's ID or the line's end. */
const PLAIN_STATUS = new RegExp(
  `(?:[\\u2012-\\u2015·•|([]| -{1,2} |[,;.:] | (?=\\*\\*)) ?${LABEL}(?:${STATUS_WORD})${MARKS}(?:[:,]? ?${MARKS}(?:on |\\()?(?:${DAY})|:? (?:by|→|->):? [*_\`[]{0,3}${ID}|[\\])]?\\.?$)`,
  "iu",
);
const STATUS_WITH_REMARK = new RegExp(
  `[·•|] ?${LABEL}(?:${STATUS_WORD})(?:[*_\`]| ?[\\u2012-\\u2015(:;,·→]| -|$)|(?:[\\u2012-\\u2015]| -) ?\\*\\*(?:${STATUS_WORD})\\b| \\*\\*(?:promoted|super[sc]eded|pending)(?:\\*\\*)? ?[(\\u2012-\\u2015]`,
  "iu",
);
const STATUS_LAST = new RegExp(
  `· ?(?:${LABEL}(?:${STATUS_WORD})\\b|${MARKS}(?!${DAY})\\p{L}[^·]{0,40}(?:${DAY}))[^·]*$`,
  "iu",
);

/** Only this many characters are searched for a status, which keeps the patterns fast on a very long line. */
const MAX_STATUS_LENGTH = 1000;

/** Joins the text into one line, and replaces the Unicode hyphens that word processors put in IDs and dates. */
function plainLine(text: string): string {
  return oneLine(text).replace(/[\u2010\u2011]/g, "-");
}

/** Matches a leading ID, but not a lower-case product name such as `node-18` (in backticks) or gpt-4o. */
function idMatch(line: string): RegExpExecArray | null {
  const match = LEADING_ID.exec(line);
  const id = match?.[1] ?? "";
  const isName = /[a-z]/.test(id) && (line.includes(`\`${id}`) || /-\d+[a-z]$/.test(id) || line.includes(`${id}-`));
  return isName ? null : match;
}

export function leadingId(text: string): string | undefined {
  return idMatch(plainLine(text))?.[1]?.toUpperCase();
}

/** Trims the separators and emphasis marks left at a text's ends after an ID, date or status was cut out. */
export function bare(text: string): string {
  const characters = [...text.trim()];
  const end = characters.findLastIndex((character) => !/[\s\u2012-\u2015·•|,;:([]/.test(character)) + 1;
  const trimmed = characters
    .slice(0, end)
    .join("")
    .replace(/^[\s\u2012-\u2015·•|:]+|^- /, "");
  const whole = /^(\*\*|__|~~|\*)((?:(?!\1).)+)\1$/.exec(trimmed)?.[2] ?? trimmed;
  return ["**", "~~"].reduce(
    (rest, mark) =>
      rest.split(mark).length === 2 && (rest.startsWith(mark) || rest.endsWith(mark))
        ? rest.replace(mark, "").trim()
        : rest,
    whole,
  );
}

export function statusText(text: string): string {
  const words = oneLine(text.replace(/\*\*|__/g, "")).replace(/^[\s\u2012-\u2015·•|,;.:-]+/, "");
  return words.replace(/^[([*_`](.*)[)\]*_`]\.?$/, "$1").replace(/^status: ?/i, "");
}

function statusStart(text: string): number {
  const offset = Math.max(0, text.length - MAX_STATUS_LENGTH);
  const tail = text.slice(offset);
  const found = [PLAIN_STATUS, STATUS_WITH_REMARK].map((pattern) => tail.search(pattern)).filter((at) => at >= 0);
  const start = found.length > 0 ? Math.min(...found) : tail.search(STATUS_LAST);
  return start < 0 ? text.length : offset + start + (tail[start] === "." ? 1 : 0);
}

export function readHeadline(line: string, { hasId = true } = {}): Headline {
  let rest = plainLine(line);
  const take = (pattern: RegExp): RegExpExecArray | null => {
    const match = pattern.exec(rest);
    if (match) rest = (rest.slice(0, match.index) + rest.slice(match.index + match[0].length)).trim();
    return match;
  };
  const takeDay = (pattern: RegExp): string | undefined =>
    dayIn(pattern.exec(rest)?.[1] ?? "") ? dayIn(take(pattern)?.[1] ?? "") : undefined;
  const first = takeDay(LEADING_DAY);
  const id = hasId && idMatch(rest) ? take(LEADING_ID) : null;
  const second = takeDay(LEADING_DAY);
  const start = statusStart(rest);
  // A status may end a remark, as in "(found in review, fixed)". The title keeps the rest, and its bracket.
  const endsRemark = /\([^()]{1,200}$/.test(rest.slice(0, start)) && /^[^()]+\)$/.test(rest.slice(start));
  const status = statusText(rest.slice(start, endsRemark ? -1 : undefined)) || undefined;
  rest = rest.slice(0, start).trim() + (endsRemark ? ")" : "");
  const date = first ?? second ?? takeDay(TRAILING_DAY) ?? dayIn(status ?? "");
  return {
    id: id?.[1]?.toUpperCase(),
    hasSeparatorAfterId: id?.[2] !== undefined || (id !== null && second !== undefined),
    title: bare(rest),
    status,
    date,
  };
}

/** "Accepted as harmless" and "active investigation" speak of the bug, and not of a rule. */
const IN_A_PHRASE = /^\W*(?:[Aa]ccepted|[Aa]ctive) +(?!(?:as (?:of|a rule)|and|at|by|from|in|on|since|with)\b)[a-z]/;

/** Classifies a status. If it has several, as in "promoted, then superseded", superseded and withdrawn win. */
export function statusMeaning(status: string): StatusMeaning {
  const text = status
    .slice(0, MAX_STATUS_LENGTH)
    .replace(new RegExp(`(?<=\\w\\W{1,9})\\b(?:super[sc]eded|replaced) ${ID}`, "gi"), "");
  const opens = (words: string): boolean => new RegExp(`^[^\\p{L}]*(?:${words})\\b`, "iu").test(text);
  if (/\bsuper[sc]eded\b|\breplaced by\b/i.test(text)) return "superseded";
  if (/\b(?:withdrawn|retracted|revoked|demoted)\b/i.test(text)) return "withdrawn";
  const verdict = STATUS_WORDS.find(([, words]) => opens(words))?.[0] ?? "unknown";
  const isHedged = /^\W*\w+\?|\bno rule\b|^accepted risk/i.test(text) || IN_A_PHRASE.test(text);
  return verdict === "rule" && isHedged ? "unknown" : verdict;
}

/** The IDs after "by", as in "superseded by OPS-019/OPS-026" or "OPS-019/026". IDs in a remark are left out. */
export function successorsIn(status: string): string[] {
  return idsAfter(
    "super[sc]eded|replaced|obsoleted?|deprecated|retired|withdrawn|retracted|revoked|merged|duplicate",
    status,
  );
}

/** The IDs after "supersedes" or "replaces". */
export function predecessorsIn(status: string): string[] {
  return idsAfter("super[sc]edes|replaces", status);
}

function idsAfter(words: string, status: string): string[] {
  const text = plainLine(status)
    .replace(/\]\([^)]{0,200}\)|[*_`[\]]/g, "")
    .slice(0, MAX_STATUS_LENGTH);
  const lead = `(?:${words})(?:[ ,:(]*(?:on )?(?:${DAY})\\)?)?[ ,:(\\u2012-\\u2015-]*(?:by|into|of|see|→|->)?:? ?`;
  const list = new RegExp(`${lead}(${ID}(?:(?: ?[/,&+] ?|,? and )${ID}|/\\d+\\b)*)`, "i").exec(text)?.[1] ?? "";
  let prefix = "";
  return (list.toUpperCase().match(new RegExp(`${ID}|\\d+`, "g")) ?? []).map((item) => {
    if (/^\d/.test(item)) return prefix + item;
    prefix = item.slice(0, item.lastIndexOf("-") + 1);
    return item;
  });
}
