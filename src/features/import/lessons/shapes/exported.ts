import { ok, type ParseResult, parseError } from "../../../../lib/base/result.ts";
import type { ChosenColumns } from "../choices.ts";
import { withWrittenDate } from "../dates/guess-date.ts";
import { type Lesson, type LessonsFile, leftOut, type Remark } from "../lesson.ts";
import type { LineRange } from "../outline.ts";
import { isIncidentPartName } from "../vocabulary.ts";
import { columnQuestion, columnsOf, isIdHeader } from "./columns.ts";
import { lessonOfRecord } from "./records.ts";
import { isStructured, outlineText, plainText } from "./structured.ts";

export interface ExportedRow<Cell = string> extends LineRange {
  cells: Cell[];
}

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

export function lessonsOfTable(source: ExportedTable, chosen: ChosenColumns): ParseResult<LessonsFile> {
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
