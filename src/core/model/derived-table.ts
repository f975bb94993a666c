import { byText, oneLine, unixText } from "../../lib/base/text.ts";

/** The cells of one row, each as Markdown. */
export type TableRow = string[];

const MARK = "Derived by Ledgerline";

export interface TableShape {
  title: string;
  /** What the table is derived from, as its header names it. */
  source: string;
  columns: readonly string[];
}

export function isDerived(text: string): boolean {
  return oneLine(text.slice(0, 1000)).includes(MARK);
}

export function rowLine(cells: readonly string[]): string {
  return `| ${cells.join(" | ")} |\n`;
}

export function writeTable({ title, source, columns }: TableShape, rows: readonly TableRow[]): string {
  const lines = [columns, columns.map(() => "---"), ...rows].map(rowLine);
  const header = `${MARK} from ${source}, which are the authority. This file is not: do not edit it.`;
  // Without prettier-ignore, Prettier pads the cells, and one long row then changes every other row.
  return `# ${title}\n\n${header}\n\n<!-- prettier-ignore -->\n${lines.join("")}`;
}

interface ParsedTable {
  /** Everything but the data rows, with white space normalized. */
  frame: string;
  rows: TableRow[];
}

export function cellsOf(line: string): TableRow {
  const cells = line.trim().split(/(?<!\\)\|/);
  if (cells[0] === "") cells.shift();
  if (cells.at(-1) === "") cells.pop();
  return cells.map((cell) => cell.trim());
}

/** A row's cells, with each `\|` unescaped. */
export function typedCellsOf(line: string): string[] {
  return cellsOf(line).map((cell) => cell.replaceAll("\\|", "|"));
}

function readTable(text: string): ParsedTable {
  const frame: string[] = [];
  const rows: TableRow[] = [];
  let tableLines = 0;
  for (const line of unixText(text).split("\n")) {
    if (!line.startsWith("|")) frame.push(line.includes("prettier-ignore") ? "" : line);
    else if (++tableLines > 2) rows.push(cellsOf(line));
    else if (tableLines === 1) frame.push(cellsOf(line).join("|"));
  }
  return { frame: oneLine(frame.join(" ")), rows };
}

/** A row in a form that ignores padding and escaping, which formatters change. */
function normalizeRow(row: TableRow): string {
  return row.map((cell) => oneLine(cell.replace(/\\([!-/:-@[-`{-~])/g, "$1"))).join("\0");
}

/** The keys of the rows in which two tables differ; "" stands for the header or the order. */
export function differingRows(actual: string, expected: string, keyOf: (row: TableRow) => string): string[] {
  if (actual === expected) return [];
  const [found, wanted] = [readTable(actual), readTable(expected)];
  const [foundRows, wantedRows] = [found.rows.map(normalizeRow), wanted.rows.map(normalizeRow)];
  const missingFrom = (rows: TableRow[], normalized: string[], others: string[]): string[] => {
    const known = new Set(others);
    return rows.filter((_, at) => !known.has(normalized[at] ?? "")).map(keyOf);
  };
  const keys = new Set([
    ...missingFrom(found.rows, foundRows, wantedRows),
    ...missingFrom(wanted.rows, wantedRows, foundRows),
  ]);
  if (found.frame !== wanted.frame || (keys.size === 0 && foundRows.join("\n") !== wantedRows.join("\n"))) keys.add("");
  return [...keys].sort(byText);
}

interface RowMerging {
  keyOf: (row: TableRow) => string;
  /** Resolves a cell that both sides changed. The result must not depend on which side is ours. */
  settle: (column: number, ours: string, theirs: string) => string;
}

function mergeRow(
  base: TableRow | undefined,
  ours: TableRow,
  theirs: TableRow,
  settle: RowMerging["settle"],
): TableRow {
  return ours.map((cell, column) => {
    const other = theirs[column] ?? cell;
    if (cell === other) return cell;
    const same = (a: string, b: string | undefined): boolean =>
      b !== undefined && normalizeRow([a]) === normalizeRow([b]);
    if (same(other, cell) || same(other, base?.[column])) return cell;
    return same(cell, base?.[column]) ? other : settle(column, cell, other);
  });
}

/** A three-way merge by row that never conflicts. It uses only the three texts, which is all a merge driver has. */
export function mergeRows(base: string, ours: string, theirs: string, { keyOf, settle }: RowMerging): TableRow[] {
  const byKey = (text: string): Map<string, TableRow> => new Map(readTable(text).rows.map((row) => [keyOf(row), row]));
  const [baseRows, ourRows, theirRows] = [byKey(base), byKey(ours), byKey(theirs)];
  const merged: TableRow[] = [];
  for (const key of [...new Set([...ourRows.keys(), ...theirRows.keys()])].sort(byText)) {
    const [before, our, their] = [baseRows.get(key), ourRows.get(key), theirRows.get(key)];
    const row = our && their ? mergeRow(before, our, their, settle) : before ? undefined : (our ?? their);
    if (row) merged.push(row);
  }
  return merged;
}
