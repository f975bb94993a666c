import { isOwnKey } from "../../../../core/model/ledger/entry.ts";
import { clip, oneLine, unique } from "../../../../lib/base/text.ts";
import { dayIn, withoutDay } from "../dates/dates.ts";
import { dateField } from "../field-labels.ts";
import { bare, leadingId, readHeadline, statusText } from "../headline.ts";
import type { Lesson } from "../lesson.ts";
import type { LineRange } from "../outline.ts";
import { isField } from "../vocabulary.ts";
import { isStandardName } from "./headed.ts";

/** The names of the columns or keys that hold each part of an entry, likeliest first. */
const FIELD_NAMES = {
  id: [/^(?:id|key|ref|no|#|(?:entry|incident|lesson) id|issue key)$/, /^(?:issue id|number)$/],
  date: [
    /^(?:date|day|when)\b|^(?!due|end|review|update|last|clos|resol).*\bdate$/,
    /^(?:occurred|start(?:ed)?|created|opened|logged|reported|published|timestamp|datum|fecha)(?: at| on| time)?$/,
  ],
  status: [/^(?:status|state)$/],
  title: [
    /^title$/,
    /^(?:summary|subject|headline|short description)$/,
    /^(?:incident|what|summary|problem|issue|failure|mistake|symptom|bug)\b(?! (?:id|key|type|number|date)$)/,
    /^(?:lesson|learning|rule)/,
    /^name$/,
    /^description$/,
  ],
  rule: [/^rule\b/, /^(?:lesson|learning|takeaway|prevention)/],
  tags: [/^(?:tags|labels)$/],
};

/** The column index of each field, or -1 if there is none. */
export type Columns = Record<keyof typeof FIELD_NAMES, number>;

export function fieldName(header: string): string {
  return oneLine(bare(header).replace(/(?<=[a-z])(?=[A-Z])|_/g, " ")).toLowerCase();
}

/** Whether a cell is just an ID. Names such as CVE-2026-1234 don't count, since several incidents may share one. */
function isBareId(cell: string): boolean {
  const id = leadingId(cell);
  return id !== undefined && !isStandardName(id) && readHeadline(cell).title === "";
}

/**
 * Finds each field's column by its name, and the ID and date columns also by their contents. `isAlone` turns the latter
 * off: in a single object, "ticket" or "updated" would be mistaken for its ID or date.
 */
export function columnsOf(header: readonly string[], rows: readonly (readonly string[])[], isAlone = false): Columns {
  const names = header.map(fieldName);
  const holding = (test: (cell: string) => unknown): number =>
    isAlone ? -1 : names.findIndex((_, at) => rows.filter((row) => test(row[at] ?? "")).length * 2 > rows.length);
  const named = (part: keyof Columns, ...taken: number[]): number =>
    FIELD_NAMES[part]
      .map((pattern) => names.findIndex((name, at) => pattern.test(name) && !taken.includes(at)))
      .find((at) => at >= 0) ?? -1;
  const hasIds = rows.some((row) => leadingId(row[named("id")] ?? ""));
  const id = hasIds ? named("id") : holding(isBareId);
  const date = named("date") >= 0 ? named("date") : holding((cell) => cell.length < 20 && dayIn(cell));
  const title = named("title", id, date, named("id"));
  return { id, date, status: named("status"), title, rule: named("rule", title, id, date), tags: named("tags") };
}

export function isIdHeader(header: string): boolean {
  return FIELD_NAMES.id.some((pattern) => pattern.test(fieldName(header)));
}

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
  const headline = columns.id < 0 ? readHeadline(cell("title")) : undefined;
  const named = headline?.hasSeparatorAfterId ? headline : undefined;
  const status = statusText(cell("status")) || undefined;
  const dated = dateField(cell("date"));
  const tags = /[:\n]/.test(cell("tags")) ? [] : unique(cell("tags").split(/[,;]/).map(oneLine).filter(Boolean));
  const id = named?.id ?? leadingId(cell("id"));
  const isTakenWhole: Record<keyof Columns, boolean> = {
    id: id !== undefined && readHeadline(cell("id")).title === "" && !cell("id").includes(" "),
    date: dated.date !== undefined && !/\p{L}{2}/u.test(withoutDay(cell("date"))),
    status: true,
    title: !named?.status,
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
    title: named?.title ?? oneLine(bare(cell("title"))),
    date: dated.date ?? named?.date ?? dayIn(clip(status ?? "", 1000)),
    rule: oneLine(cell("rule")) || undefined,
    status,
    tags,
    fields,
    story: story.join("\n\n"),
  };
}

/** One text for each key of an object, or each item of a list. */
function itemsOf(value: object): string[] {
  if (Array.isArray(value))
    return value.map((item) => (typeof item === "object" && item ? itemsOf(item).join("\n") : cellOf(item)));
  return Object.entries(value).map(([key, item]) => {
    const text = cellOf(item);
    return `${key}:${text.startsWith("- ") ? "\n" : " "}${text}`.trimEnd();
  });
}

/** A value of JSON or YAML as the text of a cell. */
export function cellOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object") return String(value);
  const items = itemsOf(value);
  return items.some((item) => /[\n,:]/.test(item))
    ? items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n")
    : items.join(", ");
}
