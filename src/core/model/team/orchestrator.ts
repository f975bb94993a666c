import type { Problem } from "../../../lib/base/result.ts";
import { isOneTypoFrom } from "../../../lib/base/spelling.ts";
import { oneLine, unixText } from "../../../lib/base/text.ts";
import { linesOutsideFencesAndComments, markdownTokens, type Token } from "../../../lib/formats/markdown/markdown.ts";
import { AGENTS_DIR } from "../rules/locations.ts";

export const ORCHESTRATOR_PATH = `${AGENTS_DIR}/orchestrator.md`;

/** The role that is served the orchestrator file. */
export const LEAD_ROLE = "lead";

/** One row of the orchestrator's table. A cell that is not set is undefined. */
export interface RoleAssignment {
  role: string;
  runtime?: string;
  model?: string;
  effort?: string;
  line: number;
}

export interface Orchestrator {
  assignments: RoleAssignment[];
  /** The `Tracker:` line, if there is one. */
  tracker?: { name: string | undefined; line: number };
  /** A line looks like a misspelt `Tracker:` line. */
  hasMistypedTracker?: boolean;
  problems: Problem[];
}

const COLUMNS = {
  role: /^roles?$/,
  runtime: /^(?:runtime|agent|client|tool)s?$/,
  model: /^model(?:s| id| name)?$/,
  effort: /^(?:(?:reasoning )?effort(?:s| level)?|reasoning)$/,
};

/** An empty cell, as people write one, and the placeholders of 0.1.0's file. */
const NOT_SET = /^(?:[-–—?.]*|n\/a|tbd|default|not set|your (?:agent|strongest|usual))$/i;

const TRACKER_LINE = /^[\s>#*_`+-]*(?:issue )?(\p{L}+)[\s*_`]*[:=](.*)$/iu;

interface OrchestratorRow {
  cells: string[];
  line: number;
}

function roleCellText({ children }: Token): string {
  const words = (children ?? []).filter(({ type }) => type === "text" || type === "code_inline");
  return oneLine(words.map(({ content }) => content).join("")).replace(/^["'“‘](.*)["'”’]$/, "$1");
}

function tablesIn(tokens: readonly Token[]): OrchestratorRow[][] {
  const tables: OrchestratorRow[][] = [];
  for (const [at, token] of tokens.entries()) {
    if (token.type === "table_open") tables.push([]);
    else if (token.type === "tr_open") tables.at(-1)?.push({ cells: [], line: (token.map?.[0] ?? 0) + 1 });
    else if (/^t[hd]_open$/.test(tokens[at - 1]?.type ?? "")) tables.at(-1)?.at(-1)?.cells.push(roleCellText(token));
  }
  return tables;
}

function valueIn(cell = ""): string | undefined {
  return NOT_SET.test(cell) ? undefined : cell;
}

/** The cells as they were typed. Markdown pads a short row and cuts a long one. */
function typedCells(line = ""): string[] {
  return line.replace(/^[\s>]*\||\|\s*$/g, "").split(/(?<!\\)\|/);
}

/** Adds a table's rows to `into`. Returns false if it is not a table of roles. */
function readTable([head, ...rows]: OrchestratorRow[], lines: readonly string[], into: Orchestrator): boolean {
  const names = head?.cells.map((cell) => cell.toLowerCase()) ?? [];
  const places = Object.values(COLUMNS).map((pattern) => names.findIndex((name) => pattern.test(name)));
  const [role = -1, runtime = -1, model = -1, effort = -1] = places;
  if (!head || role < 0 || runtime < 0) return false;
  const missing = Object.keys(COLUMNS).find((_, at) => places[at] === -1);
  const other = head.cells.find((cell, at) => cell !== "" && !places.includes(at));
  if (missing && other)
    into.problems.push({
      cause: `the table has a column "${other}", and none for the ${missing}. Name its columns Role, Runtime, Model and Effort.`,
      line: head.line,
    });
  for (const { cells, line } of rows.filter((row) => row.cells.some(valueIn))) {
    const name = valueIn(cells[role])?.toLowerCase();
    const earlier = into.assignments.find((one) => one.role === name);
    const typed = typedCells(lines[line - 1]);
    if (typed.slice(names.length).some((cell) => cell.trim() !== ""))
      into.problems.push({ cause: "this row has more cells than the table has columns. Remove one.", line });
    else if (typed.length < names.length)
      into.problems.push({
        cause: "this row has fewer cells than the table has columns. Write an empty cell for each that is not set.",
        line,
      });
    else if (name === undefined) into.problems.push({ cause: "this row names no role. Fill in its Role.", line });
    else if (earlier)
      into.problems.push({ cause: `${name} already has a row, on line ${earlier.line}. Keep one.`, line });
    else
      into.assignments.push({
        role: name,
        runtime: valueIn(cells[runtime]),
        model: valueIn(cells[model]),
        effort: valueIn(cells[effort])?.toLowerCase(),
        line,
      });
  }
  return true;
}

/** Reads the `Tracker:` line and blanks it, since directly below the table Markdown would take it for a row. */
function takeTrackerLine(lines: string[], into: Orchestrator): void {
  for (const [at, text] of lines.entries()) {
    const [, key = "", value = ""] =
      TRACKER_LINE.exec(text.replace(/<!--.*?(-->|$)/g, (all, end) => (end ? "" : all))) ?? [];
    const line = at + 1;
    if (key.toLowerCase() === "tracker") {
      const name = valueIn(value.replace(/^[\s*_`"'“‘]+|(?<![\s*_`"'”’.])[\s*_`"'”’.]+$/g, ""))?.toLowerCase();
      if (into.tracker)
        into.problems.push({ cause: `line ${into.tracker.line} already names the tracker. Keep one.`, line });
      into.tracker ??= { name: name === "none" ? undefined : name, line };
      lines[at] = "";
    } else if (isOneTypoFrom(key.toLowerCase(), "tracker") && /^\s*\S+\s*$/.test(value)) {
      into.hasMistypedTracker = true;
      into.problems.push({ cause: `"${key}:" is not read. Did you mean "Tracker:"?`, line });
    }
  }
}

/** Parses the table of roles and the `Tracker:` line. The rest of the file is free prose. */
export function readOrchestrator(text: string): Orchestrator {
  const orchestrator: Orchestrator = { assignments: [], problems: [] };
  const lines = linesOutsideFencesAndComments(unixText(text).normalize("NFKC"));
  takeTrackerLine(lines, orchestrator);
  const tables = tablesIn(markdownTokens(lines.join("\n")));
  const inTables = new Set(tables.flatMap((rows) => [(rows[0]?.line ?? 0) + 1, ...rows.map(({ line }) => line)]));
  const ofRoles = tables.filter((rows) => readTable(rows, lines, orchestrator));
  const stray = lines.findIndex((line, at) => /^\s*\|.*\|/.test(line) && !inTables.has(at + 1));
  if (stray >= 0)
    orchestrator.problems.push({
      cause:
        "this row is in no table. A table has a header, a line of dashes with as many cells, and its rows, with no empty line between.",
      line: stray + 1,
    });
  else if (ofRoles.length === 0 && (tables.length > 0 || !orchestrator.tracker))
    orchestrator.problems.push({
      cause: "there is no table of roles. Write one whose header is: | Role | Runtime | Model | Effort |",
      line: tables[0]?.[0]?.line ?? 1,
    });
  return orchestrator;
}
