import { addTo, unique } from "../../../lib/base/text.ts";
import type { Breach, FileChange, FileLine, GuardKind, GuardTools } from "../guard-kind.ts";
import { lineChangesOf } from "../lines.ts";
import { backtrackingProblem } from "../matches.ts";
import { compilePattern, patternsSchema } from "../patterns/pattern.ts";

type PlacedLine = FileLine & { path: string };

/** The added lines that match. A line that was only moved or re-indented, even between files, doesn't count. */
function addedMatches(pattern: string, given: readonly FileChange[], tools: GuardTools): Breach[] {
  const { search, isExcused, reaches } = tools;
  // A file moved to the guard's new location keeps its old lines, wherever it comes from.
  const sources = given.flatMap(({ path, renamedFrom }) => (renamedFrom && !reaches(path, "now") ? renamedFrom : []));
  const files = unique([...given, ...sources]);
  const expression = compilePattern(pattern);
  const matching = (side: "added" | "removed"): PlacedLine[] => {
    const found: PlacedLine[] = [];
    for (const file of files)
      for (const line of lineChangesOf(file)[side])
        if (search(expression, line.text, file.path, line.line).length > 0) found.push({ ...line, path: file.path });
    return found;
  };
  let added = matching("added");
  let removed = added.length > 0 ? matching("removed") : [];
  const cancelBy = (keyOf: (line: PlacedLine) => string): void => {
    const left = new Map<string, PlacedLine[]>();
    for (const line of removed) addTo(left, keyOf(line), line);
    added = added.filter((line) => !left.get(keyOf(line))?.pop());
    removed = [...left.values()].flat();
  };
  cancelBy((line) => `${isExcused(line)} ${line.path}\0${line.text.trim()}`);
  cancelBy((line) => `${isExcused(line)} ${line.text.trim()}`);
  // Report a line that gains an exception, so the exception is recorded. One that loses it is still an old line.
  const excused = added.filter(isExcused);
  added = added.filter((line) => !isExcused(line));
  cancelBy((line) => line.text.trim());
  return [...added, ...excused].map((line) => ({ how: "text", ...line, quoted: line.text }));
}

export const forbidText: GuardKind<"forbid-text", string> = {
  key: "forbid-text",
  schema: patternsSchema("forbid-text"),
  pattern: "line",
  flag: { argument: "pattern", help: "have git refuse added lines that match" },
  reads: "lines",
  goesWithFiles: true,
  findProblem: backtrackingProblem,
  refuses: (pattern, sample) =>
    sample
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
      .some((line) => compilePattern(pattern).test(line)),
  judge: addedMatches,
  atom: (pattern, where) => ({
    kind: "must-not",
    text: `Must not add a line that matches \`${pattern}\`${where}; git refuses it.`,
  }),
  words: ({ quoted, isCommitted }) => ({
    says: `forbids this line: ${quoted}`,
    advice: `Take the line out, and ${isCommitted ? "commit" : "stage"} the file again.`,
    fix: "edit",
  }),
};
