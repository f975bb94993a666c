import { differingRows, mergeRows, type Row, type TableShape, writeTable } from "../text/derived-table.ts";
import { inlineText, linkTarget } from "../text/markdown-text.ts";
import { type PlacedEntry, type Standing, type Status, standingText, strongerStanding, withStatus } from "./status.ts";

export const INDEX_NAME = "RULES.md";

const SHAPE: TableShape = { title: "Rules", source: "the ledger's entries", columns: ["Entry", "Status", "Rule"] };
const STATUS_COLUMN = 1;

function idOfRow([link = ""]: Row): string {
  return /^\[([^\]]*)\]/.exec(link)?.[1] ?? link;
}

function standingOfCell(cell: string): Standing {
  const [status, successor] = cell.split(" by ");
  return { status: status as Status, successor };
}

export function writeIndex(entries: readonly PlacedEntry[]): string {
  const rows = withStatus(entries).map((entry) => [
    `[${entry.id}](${linkTarget(entry.path)})`,
    standingText(entry),
    inlineText(entry.rule ?? entry.title),
  ]);
  return writeTable(SHAPE, rows);
}

/** The IDs whose rows are wrong; "" stands for the header or the order. An empty ledger needs no index. */
export function staleRows(actual: string | undefined, expected: string): string[] {
  return differingRows(actual ?? writeIndex([]), expected, idOfRow);
}

export function mergeIndex(base: string, ours: string, theirs: string): string {
  const settle = (column: number, our: string, their: string): string => {
    if (column !== STATUS_COLUMN) return our < their ? our : their;
    return standingText(strongerStanding(standingOfCell(our), standingOfCell(their)));
  };
  return writeTable(SHAPE, mergeRows(base, ours, theirs, { keyOf: idOfRow, settle }));
}
