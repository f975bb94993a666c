import { DATE_ORDERS } from "../choices.ts";
import { CODE_SPAN, type Lesson } from "../lesson.ts";
import { DAY, dayIn, dayInOrder, daysIn, impossibleDayIn, monthStartIn } from "./dates.ts";

const ADDRESS = /(?:\bhttps?:\/\/|\bwww\.)[^\s)>|]+|(?<=\]\()[^\s)]+/gi;
const YEAR_IN_ID = /^[A-Z]+-?(20\d\d)-\d/;
const YEAR_FIELD = /^[*_]{0,2}year[*_]{0,2}:[*_]{0,2} *((?:19|20)\d\d) *$/im;

/** Matches a date after a label that ends in one of these words, as in "last_updated_at: 2026-03-04". */
function labelledDay(words: string): RegExp {
  return new RegExp(`(?:${words})(?:[ _-]?(?:at|on|date|time))?[*_]{0,2}:[*_]{0,2} *(?:${DAY})`, "gi");
}

const PUBLISHED = labelledDay("published");
/** Matches dates that say when the record was handled, not when the incident happened. */
const HANDLED = labelledDay(
  "fetched|accessed|retrieved|archived|scraped|crawled|imported|exported|generated|synced|updated|modified|lastmod|edited|reviewed|verified|checked|expires|due",
);

function withoutAddresses(text: string): string {
  return text.replace(ADDRESS, " ");
}

/** The first of `days` that falls in `period`, which is a year (2026) or a month (2026-03). */
function dayWithin(days: readonly string[], period: string | undefined): string | undefined {
  return period && days.find((day) => DATE_ORDERS.some((order) => dayInOrder(day, order)?.startsWith(period)));
}

/** Guesses an undated lesson's date from its title, the headings above it, or its story. */
export function withWrittenDate(lesson: Lesson, headingsAbove: readonly string[]): Lesson {
  if (lesson.date || lesson.unreadDate) return lesson;
  const title = withoutAddresses(lesson.title);
  const unreadDate = impossibleDayIn(`${lesson.status} ${title}`);
  if (unreadDate) return { ...lesson, unreadDate };
  const section = (read: (text: string) => string | undefined): string | undefined =>
    headingsAbove.map(withoutAddresses).map(read).findLast(Boolean);
  // A date in a code span is a sample value. One in a fenced log may well be the incident's.
  const story = withoutAddresses(lesson.story).replace(HANDLED, " ").replace(CODE_SPAN, " ");
  const days = daysIn(story.replace(PUBLISHED, " "));
  const month = monthStartIn(title);
  const year = (YEAR_IN_ID.exec(lesson.id ?? "") ?? YEAR_FIELD.exec(story))?.[1];
  const guesses: [string | undefined, string][] = [
    [dayIn(title), "its title"],
    [section(dayIn), "its section"],
    [dayWithin(days, month?.slice(0, 7)), "its story"],
    [month, "the month that it names"],
    // A timeline may open with background from earlier years.
    [dayWithin(days, year) ?? days[0], "its story"],
    [section(monthStartIn), "the month that it names"],
    [dayIn(story.match(PUBLISHED)?.[0] ?? ""), "the day that it was published"],
  ];
  const [date, dateSource] = guesses.find(([day]) => day) ?? [];
  return { ...lesson, date, dateSource, year };
}
