import { oneLine } from "../../lib/base/text.ts";
import type { FileChange, FileLine, GuardTools, TextMatch } from "./guard-kind.ts";
import { linesOf } from "./lines.ts";
import { backtracksBadly, compilePattern, type PatternOptions } from "./patterns/pattern.ts";

export const WHOLE_FILE = { wholeFile: true } satisfies PatternOptions;

/** A match in a whole file. `text` is the lines that it spans, joined into one. */
export interface FileMatch extends FileLine {
  /** The line on which the match starts. */
  first: FileLine;
}

export function backtrackingProblem(pattern: string): string | undefined {
  return backtracksBadly(pattern)
    ? `its pattern ${pattern} can take for ever. Avoid a repeat inside a repeat.`
    : undefined;
}

export function hasMatch(pattern: string, sample: string): boolean {
  return compilePattern(pattern, WHOLE_FILE).test(sample.replaceAll("\r\n", "\n"));
}

/** What a search found in one version of a file. */
export interface SearchedText {
  text: string;
  found: TextMatch[];
}

export function searchVersion(
  expression: RegExp,
  text: string | undefined,
  path: string,
  tools: GuardTools,
): SearchedText {
  return { text: text ?? "", found: text === undefined ? [] : tools.search(expression, text, path) };
}

/** Searches a file's earlier versions, or an empty one if it is new. Follows a rename, unless that brings it under the guard. */
export function searchEarlier(expression: RegExp, file: FileChange, tools: GuardTools): SearchedText[] {
  const { path, renamedFrom } = file;
  const keepsPast = renamedFrom && (tools.reaches(renamedFrom.path, "now") || !tools.reaches(path, "now"));
  const { earlier } = keepsPast ? renamedFrom : file;
  return (earlier.length > 0 ? earlier : [undefined]).map((version) => searchVersion(expression, version, path, tools));
}

/** Finds the lines of the matches. This costs more than the search, so call it only once a count has changed. */
export function locateMatches({ text, found }: SearchedText): FileMatch[] {
  const lines = linesOf(text);
  let [at, start] = [0, 0];
  return found.map(({ index, text: matched }) => {
    // Skip leading white space, since `^\s*` also matches the blank lines above the intended text.
    const from = index + Math.max(0, matched.search(/\S/));
    while (at < lines.length - 1 && start + (lines[at]?.text.length ?? 0) < from)
      start += (lines[at++]?.text.length ?? 0) + 1;
    const first = lines[at] ?? { line: 1, text: "" };
    const touched = lines.slice(at, at + matched.trim().split("\n").length);
    return { line: first.line, first, text: oneLine(touched.map((line) => line.text.slice(0, 400)).join(" ")) };
  });
}

/** Up to `count` matches whose text `others` lacks, or has less often. */
export function surplus(matches: readonly FileMatch[], others: readonly FileMatch[], count: number): FileMatch[] {
  const left = new Map<string, number>();
  for (const { text } of others) left.set(text, (left.get(text) ?? 0) + 1);
  const unpaired = matches.filter(({ text }) => (left.set(text, (left.get(text) ?? 0) - 1).get(text) ?? 0) < 0);
  return unpaired.slice(0, Math.max(0, count));
}
