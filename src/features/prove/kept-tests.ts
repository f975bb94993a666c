import { isTestPath } from "../../core/model/rules/test-paths.ts";
import { languagesOf, type TestLanguage } from "../../core/verify/test-languages.ts";
import { unique, unixText } from "../../lib/base/text.ts";
import { escapePattern } from "../../lib/formats/escape-pattern.ts";

/** A file that a fix changed. A side that lacks it is "". */
export interface FixedFile {
  path: string;
  before: string;
  after: string;
}

export interface KeptTests {
  path: string;
  /** For `require-text`: what the fix added, then the tests and suites around that. */
  patterns: string[];
}

/** Nothing tells which added row shows the bug, so all are kept up to this many. */
const MOST_LINES = 12;
/** Each kept test costs every commit a search of its file. */
const MOST_TESTS = 100;
const ASSERTION = /assert|expect|should|require\.|\bt\.\w+\(/i;
const COMMENT_OR_IMPORT = /^(?:\/\/|\/?\*|#|--|import\b|from\b|use\b|using\b)|\brequire\(/;
/** In a lookbehind: the rest of a line, and the lines from there down to the declaration, none of them empty. */
const DOWN_TO_HERE = String.raw`.*(?:\r?\n.+)*`;
/** A line up to where a comment could open: not within a string, as in a glob, and not after `//`. */
const CODE_BEFORE = String.raw`^(?:[^"'\x60/\n]|"[^"\n]*"|'[^'\n]*')*(?<![\w*])`;
const OUTSIDE_BLOCK_COMMENT = String.raw`(?<!${CODE_BEFORE}/\*(?:[^*]|\*(?!/))*)`;
const LONGEST_CODE = 160;
/** A longer line is generated, or data, and the patterns below would be slow on it. */
const LONGEST_DECLARATION = 1000;

/** The numbers, from 0, of the lines that `text` has more often than `other`, however they are indented. */
export function linesOnlyIn(text: string, other: string): number[] {
  const lines = text.split("\n").map((line) => line.trim());
  const surplus = new Map<string, number>();
  for (const line of lines) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of other.split("\n")) surplus.set(line.trim(), (surplus.get(line.trim()) ?? 0) - 1);
  return lines.flatMap((line, at) => (line !== "" && (surplus.get(line) ?? 0) > 0 ? [at] : []));
}

/** A pattern for a line that starts with this code. A formatter may change its quotes, or wrap it after a bracket. */
function startingWith(code: string): string {
  const body = escapePattern(code)
    .replace(/\\\((?:\s*(?=["'`])|\s+)/, String.raw`\(\s*`)
    .replace(/["']/g, `["']`)
    .replace(/\s+/g, (space) => (space === " " ? space : String.raw`\s+`));
  return String.raw`^[ \t]*${body}${/\w$/.test(code) ? String.raw`\b` : ""}`;
}

function countMatches(pattern: string, text: string): number {
  return text.match(new RegExp(pattern, "gm"))?.length ?? 0;
}

/** It stops as soon as it knows, since each match of a kept test looks through the whole file. */
function hasMoreMatches(pattern: string, text: string, than = 0): boolean {
  let count = 0;
  for (const _ of text.matchAll(new RegExp(pattern, "gm"))) if (++count > than) return true;
  return false;
}

/** A condition that the test fails already, as one that is skipped on Windows does, is left out. */
function withConditions(start: string, conditions: (string | false | undefined)[], text: string): string {
  return start + conditions.filter((one) => one && hasMoreMatches(start + one, text)).join("");
}

function declarationPattern(
  language: TestLanguage,
  kind: "test" | "suite",
  lines: string[],
  at: number,
): string | undefined {
  const { mark, skipAbove, skipAfter, focus, hasBlockComments } = language;
  const code = language[kind]?.exec(`${lines[at]?.trim()}\n${lines[at + 1]}`)?.[0];
  if (code === undefined || `${lines[at]}${code}`.length > LONGEST_DECLARATION) return undefined;
  const text = lines.join("\n");
  const marked = kind === "test" && mark ? String.raw`(?<=^[ \t]*${mark}${DOWN_TO_HERE})` : "";
  const start = startingWith(code) + marked;
  if (!hasMoreMatches(start, text)) return undefined;
  const conditions = [
    skipAbove && `(?<!${skipAbove}${DOWN_TO_HERE})`,
    skipAfter && kind === "test" && `(?!${skipAfter})`,
    focus && kind === "test" && `(?<!${focus}[^]*)(?![^]*${focus})`,
    hasBlockComments && OUTSIDE_BLOCK_COMMENT,
  ];
  return withConditions(start, conditions, text);
}

/** The lines that a line is indented under, innermost first. */
function enclosingLines(lines: readonly string[], at: number): number[] {
  const found: number[] = [];
  let depth = lines[at]?.search(/\S/) ?? 0;
  for (let above = at - 1; above >= 0 && depth > 0; above--) {
    const indent = lines[above]?.search(/[^\s{})]/) ?? -1;
    if (indent < 0 || indent >= depth || /^\s*[{})]/.test(lines[above] ?? "")) continue;
    found.push(above);
    depth = indent;
  }
  return found;
}

/** A line's code without its comment. An assertion that the line leaves open goes on over the lines below. */
function statementAt(lines: readonly string[], at: number): string {
  const bare = (line = ""): string => line.trim().replace(/(?<=[,;)]) +(?:\/\/|#) [^"'`]*$/, "");
  let code = bare(lines[at]);
  const isOpen = (): boolean => ASSERTION.test(code) && code.split("(").length > code.split(")").length;
  for (let next = at + 1; next < lines.length && code.length <= LONGEST_CODE && isOpen(); next++) {
    if (bare(lines[next - 1]) !== lines[next - 1]?.trim() || COMMENT_OR_IMPORT.test(bare(lines[next]))) break;
    code += `\n${bare(lines[next])}`;
  }
  const cut = code.length > LONGEST_CODE ? code.slice(0, LONGEST_CODE).replace(/\w+$/, "") : code;
  return cut.replace(/,?\s*\n\)[,;]?$/, "").replace(/[\s,;]+$/, "");
}

function patternsOf(file: FixedFile): string[] {
  const [before, after] = [unixText(file.before), unixText(file.after)];
  const [languages, lines, added] = [languagesOf(file.path), after.split("\n"), linesOnlyIn(after, before)];
  const declared = (at: number, ...kinds: ("test" | "suite")[]): string | undefined =>
    languages.flatMap((language) => kinds.flatMap((kind) => declarationPattern(language, kind, lines, at) ?? []))[0];
  const newOnes = (patternAt: (at: number) => string | undefined, among: number[]): { at: number; pattern: string }[] =>
    among.flatMap((at) => {
      const pattern = patternAt(at);
      return pattern && hasMoreMatches(pattern, after, countMatches(pattern, before)) ? [{ at, pattern }] : [];
    });
  const declaring = added.filter((at) =>
    languages.some(({ test }) => test.test(`${lines[at]?.trim()}\n${lines[at + 1]}`)),
  );
  let kept = newOnes((at) => declared(at, "test"), declaring.slice(0, MOST_TESTS));
  if (kept.length === 0 && isTestPath(file.path)) {
    // The fix only added to a test: assertions, or rows of a table.
    const codes = new Map(added.map((at) => [at, statementAt(lines, at)]));
    const codeAt = (at: number): string => codes.get(at) ?? "";
    // A line that the file had before, in any test, is not particular to the fix.
    const telling = added.filter(
      (at) =>
        /[\p{L}\d]/u.test(codeAt(at)) &&
        !COMMENT_OR_IMPORT.test(codeAt(at)) &&
        !hasMoreMatches(startingWith(codeAt(at)), before),
    );
    const assertions = telling.filter((at) => ASSERTION.test(codeAt(at)));
    const longest = (assertions.length > 0 ? assertions : telling).sort((a, b) => codeAt(b).length - codeAt(a).length);
    const comments = [languages[0]?.hasBlockComments && OUTSIDE_BLOCK_COMMENT];
    kept = newOnes((at) => withConditions(startingWith(codeAt(at)), comments, after), longest.slice(0, 50))
      .slice(0, MOST_LINES)
      .sort((a, b) => a.at - b.at);
  }
  const around = unique(kept.flatMap(({ at }) => enclosingLines(lines, at)));
  return unique([
    ...kept.map(({ pattern }) => pattern),
    ...around.flatMap((at) => declared(at, "test", "suite") ?? []),
  ]);
}

/** Patterns that hold for as long as the tests that a fix added are there and switched on. */
export function keptTestsOf(files: readonly FixedFile[]): KeptTests[] {
  const keptIn = (some: readonly FixedFile[]): KeptTests[] =>
    some.map((file) => ({ path: file.path, patterns: patternsOf(file) })).filter(({ patterns }) => patterns.length > 0);
  const texts = files.filter(({ after }) => !after.includes("\0"));
  const inCode = keptIn(
    texts.filter(({ path }) => languagesOf(path).some(({ inlineTests }) => inlineTests || isTestPath(path))),
  );
  // Some suites are files of cases, or are in a language that the table lacks.
  return inCode.length > 0 ? inCode : keptIn(texts.filter(({ path }) => isTestPath(path)));
}
