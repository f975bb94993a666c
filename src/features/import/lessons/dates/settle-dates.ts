import { clip } from "../../../../lib/base/text.ts";
import { DATE_ORDERS, type DateOrder, type ReadingChoices } from "../choices.ts";
import type { Lesson, SourceResult } from "../lesson.ts";
import { columnChoices } from "../shapes/columns.ts";
import { dayByLanguage, dayInOrder } from "./dates.ts";

/** Rewrites every date as 2026-03-04. A source has one order of day and month, which any day over 12 reveals. */
export function settleDates(
  written: readonly Lesson[],
  { dates: chosen, language = "", skipBadDates }: ReadingChoices,
): SourceResult<Lesson[]> {
  const refuse = ({ path, from }: Lesson, cause: string): SourceResult<Lesson[]> => ({
    ok: false,
    problem: { path, line: from + 1, cause },
  });
  const unread = written.find(({ date, unreadDate }) => unreadDate && !date);
  if (unread && !skipBadDates) {
    const { table, unreadDate = "" } = unread;
    const cause = `the date "${clip(unreadDate, 40)}" can't be read. Write it as 2026-03-25, or add:\n  --skip-bad-dates  each such date is replaced by a listed guess`;
    const withDigits = [...(table?.header.keys() ?? [])].filter((at) => /\d/.test(table?.rows[0]?.[at] ?? ""));
    return refuse(unread, table ? `${cause}\n${columnChoices("date", table.header, table.rows, withDigits)}` : cause);
  }
  const lessons = written.map((one) => ({ ...one, date: dayByLanguage(one.date ?? "").get(language) ?? one.date }));
  for (const lesson of lessons) {
    const readings = [...dayByLanguage(lesson.date ?? "")].flatMap(([tag, day]) =>
      day ? `  --language ${tag}  ${day}` : [],
    );
    if (readings.length > 0)
      return refuse(
        lesson,
        [`the month of "${lesson.date}" depends on the language. Pick one:`, ...readings].join("\n"),
      );
  }
  const dated = lessons.filter((lesson): lesson is Lesson & { date: string } => lesson.date !== undefined);
  const misfit = (order: DateOrder): Lesson | undefined => dated.find(({ date }) => !dayInOrder(date, order));
  const [order, other] = (chosen ? [chosen] : DATE_ORDERS).filter((one) => !misfit(one));
  if (!order) {
    const lesson = misfit(chosen ?? "day-first") as Lesson;
    const why = chosen ? `is not ${chosen}` : `has its month first, and ${misfit("month-first")?.date} its day`;
    return refuse(lesson, `the date ${lesson.date} ${why}. Write it as 2026-03-25.`);
  }
  const doubtful = other && dated.find(({ date }) => dayInOrder(date, order) !== dayInOrder(date, other));
  if (doubtful) {
    const readings = DATE_ORDERS.map((one) => `  --dates ${one.padEnd(11)}  ${dayInOrder(doubtful.date, one)}`);
    return refuse(doubtful, [`the date ${doubtful.date} can be read in two ways. Pick one:`, ...readings].join("\n"));
  }
  return { ok: true, value: lessons.map((one) => ({ ...one, date: one.date && dayInOrder(one.date, order) })) };
}
