import { isOwnKey } from "../../../../core/model/ledger/entry.ts";
import { clip, oneLine, unique } from "../../../../lib/base/text.ts";
import { dayIn, withoutDay } from "../dates/dates.ts";
import { dateField } from "../field-labels.ts";
import { bare, leadingId, readHeadline, statusText } from "../headline.ts";
import { firstSentence, type Lesson, MAX_TITLE_LENGTH } from "../lesson.ts";
import type { LineRange } from "../outline.ts";
import { isField } from "../vocabulary.ts";
import { type Columns, fieldName } from "./columns.ts";

/** Converts a row, an object or front matter. Cells that no field fully uses become fields, or else story. */
export function lessonOfRecord(
  header: readonly string[],
  cells: readonly string[],
  columns: Columns,
  lines: LineRange,
): Lesson {
  const cell = (part: keyof Columns): string => {
    const text = cells[columns[part]]?.trim() ?? "";
    return /^[\u2012-\u2015-]*$|^(?:n\/a|tbd|none|null|\?)$/i.test(text) ? "" : text;
  };
  // A line that opens in lower case goes on from the one above. Any other starts a description.
  const [title = "", description] = cell("title").split(/\n(?![ \t]*\p{Ll})/u, 2);
  const headline = columns.id < 0 ? readHeadline(title) : undefined;
  const named = headline?.hasSeparatorAfterId ? headline : undefined;
  const whole = named?.title ?? oneLine(bare(title));
  const isLong = whole.length > MAX_TITLE_LENGTH;
  // A list, or several lines, is no status.
  const status = /^- |\n/.test(cell("status")) ? undefined : statusText(cell("status")) || undefined;
  const dated = dateField(cell("date"));
  const tags = /[:\n]/.test(cell("tags")) ? [] : unique(cell("tags").split(/[,;]/).map(oneLine).filter(Boolean));
  const id = named?.id ?? leadingId(cell("id"));
  const isTakenWhole: Record<keyof Columns, boolean> = {
    id: id !== undefined && readHeadline(cell("id")).title === "" && !cell("id").includes(" "),
    date: dated.date !== undefined && !/\p{L}{2}/u.test(withoutDay(cell("date"))),
    status: status !== undefined,
    title: !named?.status && !isLong && !cell("title").includes("\n"),
    rule: true,
    tags: tags.length > 0,
  };
  const used = (Object.keys(columns) as (keyof Columns)[])
    .filter((part) => isTakenWhole[part] || cell(part) === "")
    .map((part) => columns[part]);
  const fields: NonNullable<Lesson["fields"]> = [];
  const story = cells.flatMap((text, at) => {
    if (text.trim() === "" || used.includes(at)) return [];
    const label = header[at] ? `**${bare(header[at])}:**${/^- |\n/.test(text) ? "\n\n" : " "}` : "";
    const [name, value] = [fieldName(header[at] ?? ""), text.trim()];
    const key = name.match(/[\p{L}\p{N}]+/gu)?.join("_") ?? "";
    const isFree = /^\p{L}/u.test(key) && !isOwnKey(key) && !fields.some((field) => field.key === key);
    if (isFree && isField(name, value) && !Object.values(columns).includes(at))
      fields.push({ key, value, paragraph: label + value });
    return label + value.replace(/<br ?\/?>/gi, "\n");
  });
  return {
    ...lines,
    ...dated,
    id,
    title: isLong ? firstSentence(whole) : whole,
    titleSource: isLong ? "its first sentence" : description === undefined ? undefined : "its first line",
    date: dated.date ?? named?.date ?? dayIn(clip(status ?? "", 1000)),
    rule: oneLine(cell("rule")) || undefined,
    status,
    tags,
    fields,
    story: story.join("\n\n"),
  };
}
