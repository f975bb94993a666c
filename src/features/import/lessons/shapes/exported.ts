import { parse as parseCsv } from "csv-parse/sync";
import { isMap, isSeq, LineCounter, parseDocument, type YAMLMap } from "yaml";
import { ok, type ParseResult, parseError } from "../../../../lib/base/result.ts";
import { unlessTooDeep } from "../../../../lib/base/runaway.ts";
import { clip, oneLine, someOf } from "../../../../lib/base/text.ts";
import { withWrittenDate } from "../dates/guess-date.ts";
import { type Lesson, type LessonsFile, leftOut, type Remark } from "../lesson.ts";
import type { LineRange } from "../outline.ts";
import { cellOf, columnsOf, lessonOfRecord } from "./records.ts";

interface ExportedRow extends LineRange {
  cells: string[];
}

const DELIMITERS = [",", ";", "\t", "|"];
/** A spreadsheet may have a title and notes above its header. */
const MAX_ROWS_ABOVE_HEADER = 20;

function noTitle(names: readonly string[], what: string, line: number): ParseResult<LessonsFile> {
  const found = someOf(names.map((name) => clip(oneLine(name), 30)));
  return parseError(`no ${what} holds the titles (there are: ${found}). Name that one "title".`, line);
}

function lessonsOfRows(
  header: string[],
  rows: readonly ExportedRow[],
  remarks: Remark[],
  isAlone = false,
): LessonsFile {
  const columns = columnsOf(
    header,
    rows.map(({ cells }) => cells),
    isAlone,
  );
  const lessons: Lesson[] = [];
  for (const { cells, ...lines } of rows) {
    const lesson = lessonOfRecord(header, cells, columns, lines);
    const isHeaderAgain = cells.join() === header.join();
    const isNote = header.length > 2 && columns.date >= 0 && cells.filter(Boolean).length === 1 && cells[0] !== "";
    if (isHeaderAgain || isNote || lesson.title === "") remarks.push(leftOut(lines.from, [cells.join(", ")]));
    else lessons.push(withWrittenDate({ ...lesson, isReport: true }, []));
  }
  return { lessons, remarks };
}

function csvRows(text: string, delimiter: string, options: { to?: number; relax_quotes?: boolean }): ExportedRow[] {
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

/** Finds the header and the delimiter: the row near the top that has the most known column names. */
function csvHeader(text: string): (ExportedRow & { delimiter: string }) | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const top = text.split("\n", MAX_ROWS_ABOVE_HEADER);
    return top.flatMap((line, from) => {
      try {
        const cells = csvRows(line, delimiter, {})[0]?.cells ?? [];
        const columns = columnsOf(cells, []);
        const parts = Object.values(columns).filter((at) => at >= 0).length;
        const score = columns.title < 0 ? 0 : parts + Math.min(cells.filter(Boolean).length, 2);
        return cells.every((cell) => cell.length < 80) ? [{ cells, from, to: from + 1, delimiter, score }] : [];
      } catch {
        return [];
      }
    });
  });
  return candidates.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score || a.from - b.from)[0];
}

export function readCsvLessons(text: string): ParseResult<LessonsFile> {
  const header = csvHeader(text);
  const lines = text.split("\n");
  if (!header || (header.cells.length === 1 && lines.slice(header.to).some((line) => /[;\t]|,.*,/.test(line))))
    return noTitle((lines.find((line) => /[,;\t]/.test(line)) ?? "").split(/[,;\t]/), "column", 1);
  let rows: ExportedRow[];
  try {
    rows = csvRows("\n".repeat(header.to) + lines.slice(header.to).join("\n"), header.delimiter, {
      relax_quotes: true,
    });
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
  return ok(lessonsOfRows(header.cells, rows, above.join("").trim() === "" ? [] : [leftOut(0, above)]));
}

/** Reads YAML, and JSON, which is YAML too: a list of objects, alone or under one key, or one object. */
export function readListedLessons(text: string, format: "JSON" | "YAML"): ParseResult<LessonsFile> {
  const lineCounter = new LineCounter();
  const schema = format === "JSON" ? "json" : "failsafe";
  // `prettyErrors` quotes the line for every error, which is slow on an export that is one long line.
  const document = unlessTooDeep(() => parseDocument(text, { lineCounter, schema, prettyErrors: false }));
  if (!document) return parseError(`this ${format} nests too deeply. Export the incidents alone.`);
  const lineOf = (offset = 0): number => lineCounter.linePos(offset).line - 1;
  const [error] = document.errors;
  if (error) return parseError(`it is not valid ${format}: ${error.message}.`, lineOf(error.pos[0]) + 1);
  const top = document.contents;
  const pairs = isMap(top) ? top.items : [];
  const isOne =
    isMap(top) &&
    columnsOf(
      pairs.map(({ key }) => String(key)),
      [],
    ).title >= 0;
  const lists = pairs.filter(({ value }) => isSeq(value) && value.items.some(isMap));
  const holder = lists.find(({ key }) => /^(?:incidents|lessons|learnings|entries|issues|items)$/i.test(String(key)));
  const pair = holder ?? (lists.length === 1 && !isOne ? lists[0] : undefined);
  const list = pair?.value ?? top;
  const items: unknown[] = isSeq(list) ? list.items : isOne ? [top] : [];
  if (isSeq(list) && items.length === 0)
    return ok({ lessons: [], remarks: [{ kind: "skipped", message: "It is empty." }] });
  if (items.length === 0 || !items.every(isMap))
    return parseError(`this ${format} is not one list of objects. Export the incidents alone, each with a title.`);
  try {
    const objects = (items as YAMLMap[]).map((item) => {
      // Jira nests everything but the issue key under "fields".
      const { fields, ...others } = item.toJS(document) as Record<string, unknown>;
      const nested = typeof fields === "object" && !Array.isArray(fields) ? fields : { fields };
      return { values: new Map(Object.entries({ ...nested, ...others })), from: lineOf(item.range?.[0]) };
    });
    const header = [...new Set(objects.flatMap(({ values }) => [...values.keys()]))];
    if (columnsOf(header, []).title < 0)
      return noTitle(
        header.filter((key) => key !== "fields"),
        "key",
        1,
      );
    const rows = objects.map(({ values, from }) => ({
      cells: header.map((key) => cellOf(values.get(key))),
      from,
      to: from + 1,
    }));
    const beside = (pair ? pairs : []).filter((one) => one !== pair);
    const remarks = beside.map(({ key, value }) =>
      leftOut(lineOf(key.range[0]), [`${key}: ${cellOf(value?.toJS(document))}`]),
    );
    return ok(lessonsOfRows(header, rows, remarks, !isSeq(list)));
  } catch (thrown) {
    return parseError(`this ${format} can't be read: ${(thrown as Error).message}.`);
  }
}
