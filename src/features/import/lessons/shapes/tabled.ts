import { typedCellsOf } from "../../../../core/model/derived-table.ts";
import type { ChosenColumns } from "../choices.ts";
import type { Lesson } from "../lesson.ts";
import type { Outline } from "../outline.ts";
import { columnQuestion, columnsOf, datedColumns, fieldName, isIdHeader } from "./columns.ts";
import { lessonOfRecord } from "./records.ts";

/** One lesson for each row of each table. `isAnyTable` also takes those of which no column is known. */
export function tabledLessons(
  { lines, tables }: Outline,
  chosen: ChosenColumns,
  { isAnyTable = false } = {},
): Lesson[] {
  return tables.flatMap(({ from, to }) => {
    const header = typedCellsOf(lines[from] ?? "");
    // Markdown takes any line right under a table for a row, so stop at the last line with a pipe.
    const end = lines.slice(from, to).findLastIndex((line) => line.includes("|")) + from + 1;
    const rows = lines.slice(from + 2, end).map(typedCellsOf);
    const columns = columnsOf(header, rows, chosen);
    const { id, status, title } = columns;
    const date =
      columns.date < 0 && !chosen.date?.includes("none")
        ? (datedColumns(header, rows, columns)[0] ?? -1)
        : columns.date;
    // A table with no ID, date or title may be something else, such as a legend.
    const isUntitled = title < 0 || (!chosen.title && fieldName(header[title] ?? "") === "name");
    if (id < 0 && date < 0 && isUntitled && !isAnyTable) return [];
    // Where a column is not known, a stand-in lets the readings be compared. The question keeps it out of the ledger.
    const standIn = header.findIndex((name, at) => ![id, date, status].includes(at) && !isIdHeader(name));
    const shown = { ...columns, date, title: title < 0 ? standIn : title };
    const table = { header, rows, question: columnQuestion("table", header, rows, chosen) };
    return rows.map((row, at) => ({
      ...lessonOfRecord(header, row, shown, { from: from + 2 + at, to: from + 3 + at }),
      table,
    }));
  });
}
