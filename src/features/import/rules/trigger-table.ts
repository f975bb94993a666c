import { typedCellsOf } from "../../../core/model/derived-table.ts";
import { unixText } from "../../../lib/base/text.ts";
import { linesOutsideFencesAndComments } from "../../../lib/formats/markdown/markdown.ts";
import { bare } from "../lessons/headline.ts";

/** A row of a hand-written `Rule | Trigger | File` table. */
export interface TriggerRow {
  line: number;
  title: string;
  trigger: string;
  /** The file that the row names, without its extension. */
  file: string;
}

function fileIn(cell: string): string {
  const path = /\]\(<?([^)>#]+)/.exec(cell)?.[1]?.replaceAll("%20", " ") ?? /`([^`]+)`/.exec(cell)?.[1] ?? bare(cell);
  return path
    .trim()
    .replaceAll("\\", "/")
    .replace(/\.(?:md|mdc|markdown)$/i, "");
}

export function readTriggerRows(source: string): TriggerRow[] {
  let header: string[] | undefined;
  return linesOutsideFencesAndComments(unixText(source)).flatMap((line, at): TriggerRow[] => {
    if (!line.includes("|")) header = undefined;
    if (!line.includes("|") || /^[\s|:-]*$/.test(line)) return [];
    const cells = typedCellsOf(line);
    if (!header) {
      header = cells.map((cell) => bare(cell).toLowerCase());
      return [];
    }
    const [title = "", trigger, file] = [/^(?:rule|name)/, /^(?:trigger|when)/, /^(?:file|path|link)/].map(
      (name) => cells[header?.findIndex((one) => name.test(one)) ?? -1],
    );
    if (trigger === undefined) return [];
    return [
      { line: at + 1, title: bare(title.replace(/^\[(.*)\]\(.*\)$/, "$1")), trigger, file: fileIn(file ?? title) },
    ];
  });
}

/** The rows that name a rule's file: by its path under `rules/`, or else by the end of that path. */
export function rowsFor(rows: readonly TriggerRow[], name: string, otherNames: ReadonlySet<string>): TriggerRow[] {
  const wanted = name.toLowerCase();
  return rows.filter(({ file }) => {
    const written = file.toLowerCase().replace(/^(?:.*\/)?rules\/|^\.\//, "");
    return written === wanted || (!otherNames.has(written) && wanted.endsWith(`/${written}`));
  });
}
