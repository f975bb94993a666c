import { diffText } from "../../lib/formats/diff.ts";
import { columns, indented } from "../../terminal/paint.ts";

export interface PlanLine {
  action: string;
  path: string;
  why?: string;
  before?: string;
  after?: string;
}

export function planText(lines: readonly PlanLine[], withDiffs: boolean): string {
  const rows = indented(columns(lines.map(({ action, path, why = "" }) => [action, path, why]))).split("\n");
  const diffOf = ({ before, after, action }: PlanLine): string =>
    (withDiffs || action === "ask") && before !== after
      ? `\n${indented(diffText(before ?? "", after ?? "", withDiffs ? undefined : 20), "      │ ")}`
      : "";
  return lines.map((line, at) => `${rows[at]}${diffOf(line)}`).join("\n");
}
