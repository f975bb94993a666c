import { stripVTControlCharacters } from "node:util";
import { addTo, clip } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import type { CommandResult } from "../../../lib/system/shell.ts";
import { NotRun, type TestJob, type TestReport, type TestResult } from "./runner.ts";

export const LEFT_OUT = "the runner's config leaves this file out";

/** How Node and TypeScript say that a file didn't load, when they stop before there is a report. */
export const JAVASCRIPT_LOAD_FAILURE =
  /^.*(?:\bSyntaxError\b|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|\berror TS\d+)/m;

/** The setup's command, with more arguments. */
export function commandWith({ setup }: TestJob, words: readonly string[]): string {
  return [setup.run.trim(), ...words.map(shellWord)].join(" ");
}

/** A few lines of what a runner said, without colours or stack frames. */
export function fewLines(text: string): string {
  const lines = stripVTControlCharacters(text).split(/\r?\n/);
  const telling = lines.filter((line) => line.trim() !== "" && !/^\s+at .*(?:\d|\))(?: \{)?$/.test(line));
  return telling
    .slice(0, 10)
    .map((line) => clip(line.trimEnd(), 200))
    .join("\n")
    .trim();
}

/** The text from the first match on. Undefined if there is none. */
export function textFrom(text: string, start: RegExp): string | undefined {
  const at = text.search(start);
  return at < 0 ? undefined : text.slice(at);
}

export function allUnloaded(files: readonly string[], message: string): TestReport {
  return { results: [], unloaded: files.map((file) => ({ file, message })) };
}

/** For a run with no whole report: the files didn't load if the output has that sign, and otherwise nothing is known. */
export function withoutReport(files: readonly string[], { output }: CommandResult, sign: RegExp): TestReport {
  const message = textFrom(stripVTControlCharacters(output), sign);
  if (message === undefined) throw new NotRun("it wrote no report, or only part of one", output);
  return allUnloaded(files, message);
}

/** Undefined for a report that is missing or cut short. */
export function parseJsonReport<T>(text: string | undefined): T | undefined {
  try {
    return JSON.parse(text ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

export function joinReports(reports: readonly TestReport[]): TestReport {
  return { results: reports.flatMap((one) => one.results), unloaded: reports.flatMap((one) => one.unloaded) };
}

/** Runs one part after another, since parts may share a build or a database. */
export async function runEach<T>(parts: Iterable<T>, run: (part: T) => Promise<TestReport>): Promise<TestReport> {
  const reports: TestReport[] = [];
  for (const part of parts) reports.push(await run(part));
  return joinReports(reports);
}

/** One result for each name in a file: failed if any of its rows failed, and skipped only if all were. */
export function foldResults(results: readonly TestResult[]): TestResult[] {
  const rowsByTest = new Map<string, TestResult[]>();
  for (const result of results) addTo(rowsByTest, `${result.file}\0${result.name}`, result);
  return [...rowsByTest.values()].flatMap(
    (rows) =>
      rows.find((row) => row.outcome === "failed") ?? rows.find((row) => row.outcome === "passed") ?? rows.slice(0, 1),
  );
}
