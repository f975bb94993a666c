import { isDay } from "../../../../lib/formats/values.ts";
import { DATE_ORDERS, type DateOrder } from "../choices.ts";
import { ANY_MONTH, monthsIn } from "./months.ts";

const MONTH =
  "(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|jun[ei]?|jul[yi]?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?";
const NTH = "\\d\\d?(?:st|nd|rd|th|er)?";

/** Matches a full date, only in the forms that can't be mistaken for a version or a ratio. */
export const DAY = [
  "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?(?!\\d)",
  "\\d{4} ?[年년] ?\\d\\d? ?[月월] ?\\d\\d? ?[日일]",
  `\\b${NTH}\\.?(?: of| de)?[ /-]?${ANY_MONTH}(?:,?(?: del?)?[ /-]?\\d{4}|(?<=\\d[/-][^\\d ]{2,14})[/-]\\d\\d\\b(?![/-]\\d{4}))`,
  `\\b${MONTH}[ -]${NTH},?[ -]\\d{4}`,
  "(?<![\\w./-])\\d\\d?[-/.]\\d\\d?[-/.](?:19|20)\\d\\d(?!\\d)",
  "(?<![\\w./-])\\d\\d?/\\d\\d?/\\d\\d(?![\\d/])",
].join("|");
const ANY_DAY = new RegExp(DAY, "i");
const WHOLE_MONTH = new RegExp(`\\b(${MONTH}),? (20\\d\\d)\\b|(?<![\\w-])(20\\d\\d)-(0[1-9]|1[0-2])(?![\\d-])`, "i");
const NUMBERED_MONTH = /(?<![\w./#-])(0[1-9]|1[0-2])\/(20\d\d)(?![\w/-])/;

function dayOf(year = "", month: string | number = "", day = ""): string | undefined {
  const text = `${year.padStart(4, "20")}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}`;
  return isDay(text) && /^[12]/.test(text) ? text : undefined;
}

/** The day that a date with a month's name stands for, in each language that has that name. */
export function dayByLanguage(written: string): Map<string, string | undefined> {
  const [day, year] = written.match(/\d+/g) ?? [];
  return new Map([...monthsIn(written)].map(([language, month]) => [language, dayOf(year, month, day)]));
}

/** Turns a result of `dayIn` into an ISO date, reading an ambiguous one such as 03/04/2026 in the given order. */
export function dayInOrder(date: string, order: DateOrder): string | undefined {
  if (isDay(date)) return date;
  const [first, second, year] = date.split(/\D/);
  return order === "day-first" ? dayOf(year, second, first) : dayOf(year, first, second);
}

/** The first date in a text, as 2026-03-04. An ambiguous one, such as 03/04/2026, is returned as written, for `settleDates`. */
export function dayIn(text: string): string | undefined {
  const [written] = ANY_DAY.exec(text) ?? [];
  if (written === undefined) return undefined;
  const [first = "", second, third] = written.match(/\d+/g) ?? [];
  const named = new Set(dayByLanguage(written).values());
  if (named.size > 0) return named.size > 1 ? written : [...named][0];
  if (first.length === 4) return dayOf(first, second, third);
  return DATE_ORDERS.some((order) => dayInOrder(written, order)) ? written : undefined;
}

/** Every date in a text, in order. */
export function daysIn(text: string): string[] {
  return (text.match(new RegExp(DAY, "gi")) ?? []).flatMap((written) => dayIn(written) ?? []);
}

/** Reads the value of a date field. Short forms such as 20260304 and Unix times, unsafe in prose, are accepted here. */
export function dayInField(text: string): string | undefined {
  const [, seconds] = /^(1\d{9})(?:\d{3}|\.\d+)?$/.exec(text) ?? [];
  if (seconds) return new Date(Number(seconds) * 1000).toISOString().slice(0, 10);
  const spelled = text
    .normalize()
    .replace(/[\u2010-\u2013\u2212]/g, "-")
    .replace(/\s+/g, " ")
    // Git and `date` put the time before the year.
    .replace(/ \d\d:\d\d:\d\d(?: [A-Z]{2,5})?(?= \d{4}\b)/, "")
    .replace(/(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)/, "$1-$2-$3")
    .replace(/^(\d{1,4})\. (\d\d?)\. (\d)/, "$1.$2.$3")
    .replace(/^(\d\d?)\.(\d\d?)\.(\d\d)(?![\d.])/, "$1/$2/$3");
  return dayIn(spelled);
}

/** The first day of a month that is written with no day, as in "March 2026" or "03/2026". */
export function monthStartIn(text: string): string | undefined {
  const iso = text.replace(NUMBERED_MONTH, "$2-$1");
  const [, name, year, isoYear, month] = (!ANY_DAY.test(text) && WHOLE_MONTH.exec(iso)) || [];
  return name ? dayOf(year, [...monthsIn(name).values()][0], "1") : isoYear && dayOf(isoYear, month, "1");
}

/** The first date-shaped text, if no such day exists, as with 2026-02-30. */
export function impossibleDayIn(text: string): string | undefined {
  const [written = ""] = ANY_DAY.exec(text) ?? [];
  return /(?:19|20)\d\d/.test(written) && !dayIn(written) ? written : undefined;
}

export function withoutDay(text: string): string {
  return text.replace(ANY_DAY, "");
}
