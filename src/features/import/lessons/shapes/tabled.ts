import { typedCellsOf } from "../../../../core/model/derived-table.ts";
import type { Lesson } from "../lesson.ts";
import type { Outline } from "../outline.ts";
import { columnsOf, fieldName, isIdHeader, lessonOfRecord } from "./records.ts";

/** One lesson for each row of each table. */
export function tabledLessons({ lines, tables }: Outline): Lesson[] {
  return tables.flatMap(({ from, to }) => {
    const header = typedCellsOf(lines[from] ?? "");
    // Markdown takes any line right under a table for a row, so stop at the last line with a pipe.
    const end = lines.slice(from, to).findLastIndex((line) => line.includes("|")) + from + 1;
    const rows = lines.slice(from + 2, end).map(typedCellsOf);
    const columns = columnsOf(header, rows);
    const { id, date, status, title } = columns;
    // A table with no ID, date or title is something else, such as a legend.
    if (id < 0 && date < 0 && (title < 0 || /^(?:description|name)$/.test(fieldName(header[title] ?? "")))) return [];
    if (title < 0)
      columns.title = header.findIndex((name, at) => ![id, date, status].includes(at) && !isIdHeader(name));
    return rows.map((row, at) => lessonOfRecord(header, row, columns, { from: from + 2 + at, to: from + 3 + at }));
  });
}
