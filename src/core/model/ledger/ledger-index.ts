import { byText, unique } from "../../../lib/base/text.ts";
import { inlineText, linkTarget } from "../../../lib/formats/markdown/markdown-text.ts";
import { differingRows, mergeRows, rowLine, type TableRow, type TableShape, writeTable } from "../derived-table.ts";
import {
  type ListedEntry,
  type PlacedEntry,
  type Standing,
  type Status,
  standingText,
  strongerStanding,
  successions,
  withStatus,
} from "./status.ts";

export const INDEX_NAME = "RULES.md";

const SHAPE: TableShape = { title: "Rules", source: "the ledger's entries", columns: ["Entry", "Status", "Rule"] };
const STATUS_COLUMN = 1;

function idOfRow([link = ""]: TableRow): string {
  return /^\[([^\]]*)\]/.exec(link)?.[1] ?? link;
}

function standingOfCell(cell: string): Standing {
  const [status, successor] = cell.split(" by ");
  return { status: status as Status, successor };
}

function rowOf(entry: ListedEntry): TableRow {
  return [`[${entry.id}](${linkTarget(entry.path)})`, standingText(entry), inlineText(entry.rule ?? entry.title)];
}

export function writeIndex(entries: readonly PlacedEntry[]): string {
  return writeTable(SHAPE, withStatus(entries).map(rowOf));
}

/** The ledger's index, with what `patchIndex` needs to update it row by row. */
export interface KnownIndex {
  text: string;
  /** IDs that have no entry yet, but that another entry withdraws, supersedes or promotes; and both ends of each correction. */
  awaited: string[];
}

export function knownIndex(entries: readonly PlacedEntry[]): KnownIndex {
  const ids = new Set(entries.map(({ id }) => id));
  const missing = [...successions(entries).keys()].filter((id) => !ids.has(id));
  const corrected = entries.flatMap(({ id, relations: { corrects } }) => (corrects ? [id, ...corrects] : []));
  return { text: writeIndex(entries), awaited: [...missing, ...corrected] };
}

/** Where the first row with this ID starts, or would start. The rows are sorted, so it is a binary search. */
function rowStart(text: string, id: string): number {
  let [low, high] = [text.indexOf("\n| [") + 1 || text.length, text.length];
  while (low < high) {
    const start = text.lastIndexOf("\n", ((low + high) >> 1) - 1) + 1;
    if (text.slice(start + 3, text.indexOf("]", start)) < id) low = text.indexOf("\n", start) + 1;
    else high = start;
  }
  return low;
}

/**
 * Updates the index for removed and added entries, without reading any others. Undefined if a full rebuild is needed,
 * as when a status is taken back or two files share an ID.
 */
export function patchIndex(
  { text, awaited }: KnownIndex,
  removed: readonly PlacedEntry[],
  added: readonly PlacedEntry[],
): KnownIndex | undefined {
  if (successions(removed).size > 0 || added.some(({ id }) => awaited.includes(id))) return undefined;
  const changesCorrection = ({ relations: { corrects, withdraws } }: PlacedEntry): boolean =>
    corrects !== undefined || (withdraws?.some((id) => awaited.includes(id)) ?? false);
  if ([...removed, ...added].some(changesCorrection)) return undefined;
  const [removedIds, standings] = [new Set(removed.map(({ id }) => id)), successions(added)];
  const addedById = new Map(withStatus(added).map((entry) => [entry.id, entry]));
  if (addedById.size < added.length) return undefined;
  const [parts, stillAwaited] = [[] as string[], [...awaited]];
  let copied = 0;
  for (const id of unique([...removedIds, ...addedById.keys(), ...standings.keys()]).sort(byText)) {
    const start = rowStart(text, id);
    const end = text.startsWith(`| [${id}]`, start) ? text.indexOf("\n", start) + 1 : start;
    const [link, status = ""] = text.slice(start + 2, Math.max(end, start + 2)).split(" | ", 2);
    const [entry, standing] = [addedById.get(id), standings.get(id)];
    const stays = end > start && !removedIds.has(id);
    if (text.startsWith(`| [${id}]`, end) || (removedIds.has(id) && status.includes(" by ")) || (stays && entry))
      return undefined;
    parts.push(text.slice(copied, start));
    if (entry) parts.push(rowLine(rowOf(entry)));
    else if (stays && standing)
      parts.push(
        `| ${link} | ${standingText(strongerStanding(standingOfCell(status), standing))}`,
        text.slice(start + `| ${link} | ${status}`.length, end),
      );
    else if (standing) stillAwaited.push(id);
    copied = end;
  }
  return { text: parts.join("") + text.slice(copied), awaited: stillAwaited };
}

export function isIndexStale(actual: string | undefined, expected: string): boolean {
  if (actual === expected) return false;
  // Different row counts prove it stale without any parsing.
  return rowCount(actual ?? "") !== rowCount(expected) || staleRows(actual, expected).length > 0;
}

function rowCount(text: string): number {
  return text.match(/^\|\s*\[/gm)?.length ?? 0;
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
