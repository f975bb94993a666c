import { byText, unique } from "../../../lib/base/text.ts";
import { inlineText, linkTarget } from "../../../lib/formats/markdown/markdown-text.ts";
import { isReadFromHistory } from "../../guards/registry.ts";
import { hasOnlyGuards } from "../context/atoms.ts";
import { differingRows, mergeRows, type TableRow, type TableShape, writeTable } from "../derived-table.ts";
import type { AgentDocument } from "./document.ts";
import { AGENTS_DIR, projectOfFile, triggerIndexPath } from "./locations.ts";
import { isSwitchedOn, type Rulebook, rulesIn } from "./rulebook.ts";

const SHAPE: TableShape = {
  title: "Rule triggers",
  source: "the rule documents",
  columns: ["Rule", "Trigger", "File"],
};

function fileOfRow(row: TableRow): string {
  return /\]\(([^)]*)\)$/.exec(row[2] ?? "")?.[1] ?? row[0] ?? "";
}

export function triggerOf({ always, trigger, title }: AgentDocument): string {
  return !always || /^always/i.test(trigger) ? trigger : trigger === title ? "Always" : `Always: ${trigger}`;
}

/**
 * A rule that only keeps a test or a fix has nothing to open it for. Other rules with no sentence keep their rows,
 * since 0.2.0 wrote those and judges the index of an upgrade.
 */
export function takesIndexRow(rule: AgentDocument): boolean {
  return !(rule.guards.some(isReadFromHistory) && hasOnlyGuards(rule));
}

function writeTriggerIndex(rules: readonly AgentDocument[]): string {
  const rows = rules
    .filter(takesIndexRow)
    .map((rule) => [
      inlineText(rule.title),
      inlineText(triggerOf(rule)),
      `[${inlineText(rule.path)}](${linkTarget(rule.pack ? rule.path.slice(`${AGENTS_DIR}/`.length) : `rules/${rule.name}.md`)})`,
    ]);
  return writeTable(
    SHAPE,
    rows.sort((a, b) => byText(fileOfRow(a), fileOfRow(b))),
  );
}

export function isTriggerIndex(text: string): boolean {
  return text.replace(/^\uFEFF/, "").startsWith(`# ${SHAPE.title}`);
}

export function mergeTriggerIndex(base: string, ours: string, theirs: string): string {
  return writeTable(
    SHAPE,
    mergeRows(base, ours, theirs, {
      keyOf: fileOfRow,
      settle: (_, our, their) => (byText(our, their) < 0 ? our : their),
    }),
  );
}

export interface StaleIndex {
  path: string;
  rows: string[];
  actual: string | undefined;
  /** Undefined when there should be no index. */
  expected: string | undefined;
}

export function staleTriggerIndexes(book: Rulebook): StaleIndex[] {
  const rules = rulesIn(book);
  const indexed = [...book.indexes.keys()].flatMap((path) => projectOfFile(path) ?? []);
  return unique([...rules.map(({ project }) => project), ...indexed]).flatMap((project): StaleIndex[] => {
    const path = triggerIndexPath(project);
    const actual = book.indexes.get(path);
    if (!isSwitchedOn(book, project))
      return actual !== undefined && isTriggerIndex(actual) ? [{ path, rows: [""], actual, expected: undefined }] : [];
    const expected = writeTriggerIndex(rules.filter((rule) => rule.project === project));
    const rows = differingRows(actual ?? "", expected, fileOfRow);
    return rows.length > 0 ? [{ path, rows, actual, expected }] : [];
  });
}
