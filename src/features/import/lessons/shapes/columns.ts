import { clip, oneLine, unique } from "../../../../lib/base/text.ts";
import { shellWord } from "../../../../lib/formats/shell-word.ts";
import type { ChosenColumns, ColumnPart } from "../choices.ts";
import { dayInField } from "../dates/dates.ts";
import { bare, leadingId, readHeadline } from "../headline.ts";
import { isStandardName } from "./headed.ts";

/** The names of the columns or keys that hold each part of an entry, likeliest first. Any other needs `--column`. */
const KNOWN_NAMES: Record<ColumnPart, RegExp[]> = {
  id: [/^(?:id|key|ref|no|#|(?:entry|incident|lesson) id|issue key)$/, /^(?:issue id|number)$/],
  date: [
    /^(?:(?:incident |event )?date(?: ?(?:\/|&|and)? ?time)?|day|when|datum|fecha)(?: \(.*\))?$/,
    /^(?:date )?(?:occurred|created?|creation|opened|logged|reported|found|discovered|added|learned|published|timestamp)(?: at| on| time| date)?$/,
    /^start(?:ed)?(?: at| on| time| date)?$/,
  ],
  status: [/^(?:status|state)$/],
  title: [
    /^title$/,
    /^(?:summary|subject|headline|short description|(?:incident|issue|bug) (?:title|summary|name))$/,
    /^(?:incident|problem|issue|failure|mistake|symptom|bug|what(?: broke| happened| failed| went wrong)?)$/,
    /^(?:lesson|learning|rule)s?(?: learn\w+)?$/,
    /^name$/,
  ],
  rule: [/^rule\b(?!\.\w)/, /^(?:lesson|learning|takeaway|prevention)(?!\w*\.\w)/],
  tags: [/^(?:tags|labels)$/],
};

/** The column index of each part, or -1 if there is none. */
export type Columns = Record<ColumnPart, number>;
type Rows = readonly (readonly string[])[];

export function fieldName(header: string): string {
  return oneLine(bare(header.normalize()).replace(/(?<=[a-z])(?=[A-Z])|_/g, " ")).toLowerCase();
}

/** Whether a cell is just an ID. Names such as CVE-2026-1234 don't count, since several incidents may share one. */
function isBareId(cell: string): boolean {
  const id = leadingId(cell);
  return id !== undefined && !isStandardName(id) && readHeadline(cell).title === "";
}

const filledCells = (rows: Rows, at: number): string[] => rows.flatMap((row) => row[at]?.trim() || []);

/** Finds each part's column: the one that the user chose, or else one of a known name. IDs are also known by their form. */
export function columnsOf(header: readonly string[], rows: Rows, chosen: ChosenColumns = {}): Columns {
  const names = header.map(fieldName);
  const picked = (part: ColumnPart): number | undefined =>
    chosen[part]?.map((name) => names.indexOf(fieldName(name))).find((at) => at >= 0) ??
    (chosen[part]?.includes("none") ? -1 : undefined);
  const reserved = (Object.keys(chosen) as ColumnPart[]).map(picked);
  const named = (part: ColumnPart, ...taken: number[]): number => {
    const known = KNOWN_NAMES[part].flatMap((pattern) =>
      names.flatMap((name, at) => (pattern.test(name) && !taken.includes(at) && !reserved.includes(at) ? at : [])),
    );
    return picked(part) ?? known.find((at) => filledCells(rows, at).length > 0) ?? known[0] ?? -1;
  };
  const holdsOwnIds = (_: string, at: number): boolean =>
    !reserved.includes(at) && unique(filledCells(rows, at).filter(isBareId)).length * 2 > rows.length;
  const hasIds = filledCells(rows, named("id")).some(leadingId);
  const id = picked("id") ?? (hasIds ? named("id") : names.findIndex(holdsOwnIds));
  const date = named("date");
  // A column such as "Issue" may hold only numbers.
  const isWordless = (at: number): boolean =>
    filledCells(rows, at).length > 0 && !filledCells(rows, at).some((cell) => /\p{L}/u.test(cell));
  const title = named("title", id, date, named("id"), ...[...header.keys()].filter(isWordless));
  return { id, date, status: named("status"), title, rule: named("rule", title, id, date), tags: named("tags") };
}

export function isIdHeader(header: string): boolean {
  return KNOWN_NAMES.id.some((pattern) => pattern.test(fieldName(header)));
}

/** The columns, other than those of a part, in which most cells are a date and little else. */
export function datedColumns(header: readonly string[], rows: Rows, columns: Columns): number[] {
  return [...header.keys()].filter(
    (at) =>
      !Object.values(columns).includes(at) &&
      filledCells(rows, at).filter((cell) => cell.length < 36 && dayInField(cell)).length * 2 > rows.length,
  );
}

const MOST_COLUMNS_SHOWN = 40;
/** Room for a weekday, a time and a zone's full name. A longer cell is prose. */
const MOST_DATE_LENGTH = 70;

/** One line for each of these columns that holds anything: the flag that picks it, and its first value. */
export function columnChoices(
  part: ColumnPart,
  header: readonly string[],
  rows: Rows,
  among = [...header.keys()],
): string {
  const choices = among.flatMap((at) => {
    const [name = "", [first]] = [header[at], filledCells(rows, at)];
    return name === "" || first === undefined
      ? []
      : { flag: `--column ${shellWord(`${part}=${oneLine(name)}`)}`, first };
  });
  const shown = choices.slice(0, MOST_COLUMNS_SHOWN);
  const width = Math.min(44, Math.max(0, ...shown.map(({ flag }) => flag.length)));
  return [
    ...shown.map(({ flag, first }) => `  ${flag.padEnd(width)}  ${JSON.stringify(clip(oneLine(first), 50))}`),
    ...(choices.length > shown.length ? [`  and ${choices.length - shown.length} more`] : []),
    ...(part === "date" ? [`  ${"--column date=none".padEnd(width)}  each date is then a listed guess`] : []),
  ].join("\n");
}

/**
 * The question to ask where the column of the titles or of the dates is not known. An export may write its dates in a form
 * that we can't read, so there any short cell with a digit raises the question. A Markdown table often has its date in a heading above.
 */
export function columnQuestion(
  kind: "export" | "table",
  header: readonly string[],
  rows: Rows,
  chosen: ChosenColumns,
): string | undefined {
  const columns = columnsOf(header, rows, chosen);
  const ask = (part: ColumnPart, among?: number[]): string =>
    `it is not known which column holds the ${part}s. Pick one:\n${columnChoices(part, header, rows, among)}`;
  const dated = datedColumns(header, rows, columns);
  const mayBeDate = (cell: string): boolean => /\d/.test(cell) && cell.length <= MOST_DATE_LENGTH;
  const mayHoldDates = (at: number): boolean =>
    kind === "export" && !Object.values(columns).includes(at) && filledCells(rows, at).some(mayBeDate);
  const dates = dated.length > 0 ? dated : [...header.keys()].filter(mayHoldDates);
  const isDateKnown = filledCells(rows, columns.date).length > 0 || chosen.date?.includes("none") || dates.length === 0;
  // A column that over a third of the rows leave empty would drop those rows.
  const filledRows = rows.filter((row) => row.some((cell) => cell.trim() !== ""));
  const isMostlyFilled = filledCells(rows, columns.title).length * 3 >= filledRows.length * 2;
  const isTitleKnown = columns.title >= 0 && (isMostlyFilled || chosen.title !== undefined);
  const questions = [...(isTitleKnown ? [] : [ask("title")]), ...(isDateKnown ? [] : [ask("date", dates)])];
  return questions.join("\nAnd ") || undefined;
}
