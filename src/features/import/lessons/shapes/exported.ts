import { type Options, parse as parseCsv } from "csv-parse/sync";
import { isMap, isSeq, LineCounter, parseDocument, visit, type YAMLMap } from "yaml";
import { ok, type ParseResult, parseError } from "../../../../lib/base/result.ts";
import { unlessTooDeep } from "../../../../lib/base/runaway.ts";
import { counted } from "../../../../lib/base/text.ts";
import { isKeyMap } from "../../../../lib/formats/key-map.ts";
import { shellWord } from "../../../../lib/formats/shell-word.ts";
import type { ChosenColumns, ReadingChoices } from "../choices.ts";
import { withWrittenDate } from "../dates/guess-date.ts";
import { type Lesson, type LessonsFile, leftOut, type Remark } from "../lesson.ts";
import type { LineRange } from "../outline.ts";
import { isIncidentPartName } from "../vocabulary.ts";
import { columnQuestion, columnsOf, isIdHeader } from "./columns.ts";
import { lessonOfRecord } from "./records.ts";
import { isStructured, outlineText, parsedCell, plainText } from "./structured.ts";

interface ExportedRow<Cell = string> extends LineRange {
  cells: Cell[];
}

const DELIMITERS = [",", ";", "\t", "|"];
/** A spreadsheet may have a title and notes above its header. */
const MAX_ROWS_ABOVE_HEADER = 20;

interface ExportedTable {
  header: string[];
  rows: readonly ExportedRow<unknown>[];
  remarks: Remark[];
  /** One object is one incident, in which a key such as "ticket" or "updated" is not its ID or its date. */
  isAlone?: boolean;
  /** People write YAML, so its nested values are part of the story. */
  isHandWritten?: boolean;
}

/** The rows as text, and a remark for each column whose objects give only their names, or nothing. */
function asText(
  { header, rows, isHandWritten }: ExportedTable,
  chosen: ChosenColumns,
): { texts: string[][]; remarks: Remark[] } {
  const parts = Object.values(columnsOf(header, [], chosen));
  const remarks: Remark[] = [];
  const columns = header.map((name, at) => {
    const values = rows.map(({ cells }) => cells[at]);
    const objects = values.filter(isStructured);
    const hasNames = objects.some(plainText);
    if (objects.length === 0) return values.map(plainText);
    if (!parts.includes(at) && (isHandWritten || (!hasNames && isIncidentPartName(name))))
      return values.map(outlineText);
    const message = `"${name}" holds structured values, ${hasNames ? "of which only the names are kept" : "which are left out"}.`;
    remarks.push({ kind: "skipped", message, text: JSON.stringify(objects) });
    return values.map(plainText);
  });
  return { texts: rows.map((_, row) => columns.map((column) => column[row] ?? "")), remarks };
}

function lessonsOfTable(source: ExportedTable, chosen: ChosenColumns): ParseResult<LessonsFile> {
  const { header, rows, isAlone } = source;
  const { texts, remarks } = asText(source, chosen);
  const question = columnQuestion("export", header, texts, isAlone ? { date: ["none"], ...chosen } : chosen);
  if (question && rows.length > 0) return parseError(question);
  const columns = columnsOf(header, texts, chosen);
  if (isAlone && columns.id >= 0 && !chosen.id && !isIdHeader(header[columns.id] ?? "")) columns.id = -1;
  const table = { header, rows: texts };
  const lessons: Lesson[] = [];
  for (const [at, { from, to }] of rows.entries()) {
    const cells = texts[at] ?? [];
    const lesson = lessonOfRecord(header, cells, columns, { from, to });
    const isHeaderAgain = cells.join() === header.join();
    const isNote = header.length > 2 && columns.date >= 0 && cells.filter(Boolean).length === 1 && cells[0] !== "";
    if (isHeaderAgain || isNote || lesson.title === "") remarks.push(leftOut(from, [cells.join(", ")]));
    else lessons.push(withWrittenDate({ ...lesson, table, isReport: true }, []));
  }
  return ok({ lessons, remarks: [...source.remarks, ...remarks] });
}

function csvRows(text: string, delimiter: string, options: Options): ExportedRow[] {
  const rows: ExportedRow[] = [];
  let from = 0;
  parseCsv(text, {
    ...options,
    delimiter,
    trim: true,
    relax_column_count: true,
    on_record: (cells: string[], { lines }) => {
      if (cells.some(Boolean)) rows.push({ cells, from, to: lines });
      from = lines;
      return cells;
    },
  });
  return rows;
}

/** R and MySQL write a quote inside a cell as \", which is read only where the standard form fails. */
function csvBody(text: string, delimiter: string): ExportedRow[] {
  try {
    return csvRows(text, delimiter, { relax_quotes: true });
  } catch (error) {
    if (!text.includes('\\"')) throw error;
    return csvRows(text, delimiter, { escape: "\\" });
  }
}

/**
 * Finds the header and the delimiter: the row near the top that has the most known column names. With no known name, it
 * is the first of the widest rows, whose columns the user is then asked about.
 */
function csvHeader(text: string, chosen: ChosenColumns): (ExportedRow & { delimiter: string }) | undefined {
  const top = text.split("\n", MAX_ROWS_ABOVE_HEADER);
  const candidates = DELIMITERS.flatMap((delimiter) =>
    top.flatMap((line, from) => {
      try {
        const cells = csvRows(line, delimiter, {})[0]?.cells ?? [];
        const columns = columnsOf(cells, [], chosen);
        const parts = Object.values(columns).filter((at) => at >= 0).length;
        const width = cells.filter(Boolean).length;
        const score = columns.title < 0 ? 0 : parts + Math.min(width, 2);
        const isNames = width > 0 && cells.every((cell) => cell.length < 200);
        return isNames ? [{ cells, from, to: from + 1, delimiter, score, width }] : [];
      } catch {
        return [];
      }
    }),
  );
  const width = Math.max(...candidates.map((one) => one.width));
  const widest = candidates
    .filter((one) => one.width * 2 > width)
    .sort((a, b) => a.from - b.from || b.width - a.width)[0];
  // Below a wide row, a known name such as "Bug" is only a cell's value.
  const known = candidates.filter(
    (one) => one.score > 0 && one.from <= (widest?.from ?? 0) && (one.width > 1 || width < 3),
  );
  return known.sort((a, b) => b.score - a.score || a.from - b.from)[0] ?? widest;
}

const NO_HEADER = 'If the first row is an incident, and names no columns, add "--no-header".';

/** Numbered names for CSV with no header, by the delimiter that cuts its first row into the most cells. */
function numberedHeader(text: string): (ExportedRow & { delimiter: string }) | undefined {
  const headers = DELIMITERS.flatMap((delimiter) => {
    try {
      const cells = csvRows(text.trimStart(), delimiter, { to: 1 })[0]?.cells.map((_, at) => `column${at + 1}`) ?? [];
      return { cells, from: 0, to: 0, delimiter };
    } catch {
      return [];
    }
  });
  return headers.sort((a, b) => b.cells.length - a.cells.length)[0];
}

export function readCsvLessons(
  text: string,
  { column: chosen = {}, header: hasHeader = true }: ReadingChoices = {},
): ParseResult<LessonsFile> {
  const header = hasHeader ? csvHeader(text, chosen) : numberedHeader(text);
  const lines = text.split("\n");
  if (!header)
    return parseError(
      hasHeader
        ? `no row near the top names the columns. ${NO_HEADER}`
        : "its first row is not valid CSV. Check the quotes.",
    );
  let rows: ExportedRow[];
  try {
    rows = csvBody("\n".repeat(header.to) + lines.slice(header.to).join("\n"), header.delimiter);
  } catch (error) {
    const { message, lines: line } = error as Error & { lines?: number };
    return parseError(`it is not valid CSV (${message}). Check the quotes.`, line);
  }
  const long = rows.find(({ cells }) => cells.slice(header.cells.length).some(Boolean));
  if (long)
    return parseError(
      `this row has more cells than the header. Put quotes around a cell that holds "${header.delimiter}".`,
      long.from + 1,
    );
  const above = lines.slice(0, header.from);
  const remarks = above.join("").trim() === "" ? [] : [leftOut(0, above)];
  const parsed = rows.map((row) => ({ ...row, cells: row.cells.map(parsedCell) }));
  const file = lessonsOfTable({ header: header.cells, rows: parsed, remarks }, chosen);
  const mayBeData = hasHeader && Object.values(columnsOf(header.cells, [])).every((at) => at < 0);
  return file.ok || !mayBeData ? file : parseError(`${file.problem.cause}\n${NO_HEADER}`);
}

/** An object's keys and values. Jira, JSON:API and GraphQL put most of them one level down, under these keys. */
function entriesOf(object: object): [string, unknown][] {
  const isWrapper = ([key, value]: [string, unknown]): boolean =>
    /^(?:fields|attributes|node)$/.test(key) && isKeyMap(value);
  const entries = Object.entries(object);
  return [
    ...entries.filter(isWrapper).flatMap(([, value]) => Object.entries(value)),
    ...entries.filter((one) => !isWrapper(one)),
  ];
}

/** An inner object's keys as columns, such as "event.headline", so that `--column` can name one. */
function withInnerKeys([key, value]: [string, unknown]): [string, unknown][] {
  if (!isKeyMap(value) || !isStructured(value)) return [[key, value]];
  return Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item]);
}

const LIST_KEY = /^(?:incidents|lessons|learnings|entries|issues|items)$/i;

const keysOf = (node: unknown): string[] => (isMap(node) ? node.items.map(({ key }) => String(key)) : []);

/** Reads YAML, and JSON, which is YAML too: a list of objects, alone or under one key, or one object. */
export function readListedLessons(
  text: string,
  format: "JSON" | "YAML",
  { column: chosen = {}, under, each }: ReadingChoices = {},
): ParseResult<LessonsFile> {
  const lineCounter = new LineCounter();
  const schema = format === "JSON" ? "json" : "failsafe";
  // `prettyErrors` quotes the line for every error, which is slow on an export that is one long line.
  const document = unlessTooDeep(() => parseDocument(text, { lineCounter, schema, prettyErrors: false }));
  if (!document) return parseError(`this ${format} nests too deeply. Export the incidents alone.`);
  const lineOf = (offset = 0): number => lineCounter.linePos(offset).line - 1;
  const [error] = document.errors;
  if (error) return parseError(`it is not valid ${format}: ${error.message}.`, lineOf(error.pos[0]) + 1);
  // YAML would cut `title: Worker #4 hung` to "Worker". A real comment has a space after its "#".
  if (format === "YAML")
    visit(document, {
      Scalar: (_, node) => {
        const rest = node.type === "PLAIN" && /^ +#\S.*/.exec(text.slice(node.range?.[1], node.range?.[2]))?.[0];
        if (rest) node.value = `${node.value}${rest.trimEnd()}`;
      },
    });
  const top = document.contents;
  const pairs = isMap(top) ? top.items : [];
  const own = columnsOf(keysOf(top), [], chosen);
  const lists = pairs.filter(({ value }) => isSeq(value) && value.items.some(isMap));
  const sizes = lists.map(({ key, value }): [string, unknown[]] => [
    String(key),
    isSeq(value) ? value.items.filter(isMap) : [],
  ]);
  const flags = sizes
    .map(([key, objects]) => `\n  --under ${shellWord(key)}  ${counted(objects.length, "entry", "entries")}`)
    .join("");
  const holder = lists.find(({ key }) => (under ? String(key) === under : LIST_KEY.test(String(key))));
  if (under && !holder)
    return parseError(
      `no list of objects has the key "${under}". ${flags ? `Pick one:${flags}` : 'Leave out "--under".'}`,
    );
  const pair = holder ?? (lists.length === 1 && own.title < 0 ? lists[0] : undefined);
  // A board has a name, as one incident does, but no date, and its cards have names too.
  const mayBeBoard = own.date < 0 && sizes.some(([, [first]]) => columnsOf(keysOf(first), [], chosen).title >= 0);
  if (!pair && lists.length > 0 && (own.title < 0 || (mayBeBoard && each !== "file")))
    return parseError(
      `it is not clear which list holds the incidents. Pick one:${flags}${own.title < 0 ? "" : "\n  --each file  1 entry"}`,
    );
  const list = pair?.value ?? top;
  const items: unknown[] = isSeq(list) ? list.items : isMap(top) ? [top] : [];
  if (isSeq(list) && items.length === 0)
    return ok({ lessons: [], remarks: [{ kind: "skipped", message: "It is empty." }] });
  if (items.length === 0 || !items.every(isMap))
    return parseError(`this ${format} is not one list of objects. Export the incidents alone, each with a title.`);
  try {
    const entries = (items as YAMLMap[]).map((item) => entriesOf(item.toJS(document)));
    const hasTitle = columnsOf([...new Set(entries.flat().map(([key]) => key))], [], chosen).title >= 0;
    const objects = (items as YAMLMap[]).map((item, at) => ({
      values: new Map(hasTitle ? entries[at] : entries[at]?.flatMap(withInnerKeys)),
      from: lineOf(item.range?.[0]),
    }));
    const header = [...new Set(objects.flatMap(({ values }) => [...values.keys()]))];
    const rows = objects.map(({ values, from }) => ({
      cells: header.map((key) => values.get(key)),
      from,
      to: from + 1,
    }));
    const beside = (pair ? pairs : []).filter((one) => one !== pair);
    const remarks = beside.map(({ key, value }) =>
      leftOut(lineOf(key.range[0]), [`${key}: ${outlineText(value?.toJS(document))}`]),
    );
    return lessonsOfTable({ header, rows, remarks, isAlone: !isSeq(list), isHandWritten: format === "YAML" }, chosen);
  } catch (thrown) {
    return parseError(`this ${format} can't be read: ${(thrown as Error).message}.`);
  }
}
