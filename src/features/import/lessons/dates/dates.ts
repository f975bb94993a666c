import { isDay } from "../../../../lib/formats/values.ts";
import { DATE_ORDERS, type DateOrder } from "../choices.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH =
  "(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|jun[ei]?|jul[yi]?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?";
const NTH = "\\d\\d?(?:st|nd|rd|th)?";

/** Matches a full date, only in the forms that can't be mistaken for a version or a ratio. */
export const DAY = [
  "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?(?!\\d)",
  "\\d{4} ?[年년] ?\\d\\d? ?[月월] ?\\d\\d? ?[日일]",
  `\\b${NTH}\\.?(?: of)?[ /-]?${MONTH},?[ /-]?\\d{4}`,
  `\\b\\d\\d?[/-]${MONTH}[/-]\\d\\d\\b(?![/-]\\d{4})`,
  `\\b${MONTH}[ -]${NTH},?[ -]\\d{4}`,
  "(?<![\\w./-])\\d\\d?[-/.]\\d\\d?[-/.](?:19|20)\\d\\d(?!\\d)",
  "(?<![\\w./-])\\d\\d?/\\d\\d?/\\d\\d(?![\\d/])",
].join("|");
const ANY_DAY = new RegExp(DAY, "i");
const WHOLE_MONTH = new RegExp(`\\b(${MONTH}),? (20\\d\\d)\\b|(?<![\\w-])(20\\d\\d)-(0[1-9]|1[0-2])(?![\\d-])`, "i");

function monthIn(text: string): number {
  const name = new RegExp(MONTH, "i").exec(text)?.[0] ?? "";
  return MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1;
}

function dayOf(year = "", month: string | number = "", day = ""): string | undefined {
  const text = `${year.padStart(4, "20")}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}`;
  return isDay(text) && /^[12]/.test(text) ? text : undefined;
}

/** Turns a result of `dayIn` into an ISO date, reading an ambiguous one such as 03/04/2026 in the given order. */
export function dayInOrder(date: string, order: DateOrder): string | undefined {
  if (isDay(date)) return date;
  const [first, second, year] = date.split(/\D/);
  return order === "day-first" ? dayOf(year, second, first) : dayOf(year, first, second);
}

/** The first date in a text, as 2026-03-04. A form such as 03/04/2026 is returned as written, for `settleDates`. */
export function dayIn(text: string): string | undefined {
  const [written] = ANY_DAY.exec(text) ?? [];
  if (written === undefined) return undefined;
  const [first = "", second, third] = written.match(/\d+/g) ?? [];
  if (monthIn(written) > 0) return dayOf(second, monthIn(written), first);
  if (first.length === 4) return dayOf(first, second, third);
  return DATE_ORDERS.some((order) => dayInOrder(written, order)) ? written : undefined;
}

/** Every date in a text, in order. */
export function daysIn(text: string): string[] {
  return (text.match(new RegExp(DAY, "gi")) ?? []).flatMap((written) => dayIn(written) ?? []);
}

/** Reads the value of a date field. Short forms such as 20260304, unsafe in prose, are accepted here. */
export function dayInField(text: string): string | undefined {
  const spelled = text
    .replace(/[\u2010-\u2013\u2212]/g, "-")
    .replace(/\s+/g, " ")
    .replace(/(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)/, "$1-$2-$3")
    .replace(/^(\d{1,4})\. (\d\d?)\. (\d)/, "$1.$2.$3")
    .replace(/^(\d\d?)\.(\d\d?)\.(\d\d)(?![\d.])/, "$1/$2/$3");
  return dayIn(spelled);
}

/** The first day of a month that is written with no day, as in "March 2026". */
export function monthStartIn(text: string): string | undefined {
  const [, name, year, isoYear, month] = (!ANY_DAY.test(text) && WHOLE_MONTH.exec(text)) || [];
  return name ? dayOf(year, monthIn(name), "1") : isoYear && dayOf(isoYear, month, "1");
}

/** The first date-shaped text, if no such day exists, as with 2026-02-30. */
export function impossibleDayIn(text: string): string | undefined {
  const [written = ""] = ANY_DAY.exec(text) ?? [];
  return /(?:19|20)\d\d/.test(written) && !dayIn(written) ? written : undefined;
}

export function withoutDay(text: string): string {
  return text.replace(ANY_DAY, "");
}
