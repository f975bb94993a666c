import { type Options, parse as parseCsv } from "csv-parse/sync";
import { type ParseResult, parseError } from "../../../../lib/base/result.ts";
import type { ChosenColumns, ReadingChoices } from "../choices.ts";
import { type LessonsFile, leftOut } from "../lesson.ts";
import { columnsOf } from "./columns.ts";
import { type ExportedRow, lessonsOfTable } from "./exported.ts";
import { parsedCell } from "./structured.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** A spreadsheet may have a title and notes above its header. */
const MAX_ROWS_ABOVE_HEADER = 20;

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
    // The library's own `escape` would drop every other backslash too, as in C:\temp.
    const standard = text.replace(/\\./g, (pair) => (pair === '\\"' ? '""' : pair));
    return csvRows(standard, delimiter, {});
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
    return parseError(
      `it is not valid CSV (${message}). A quote inside a cell is written twice, as in "a ""b"" c".`,
      line,
    );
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
