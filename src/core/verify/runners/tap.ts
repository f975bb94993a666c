import { Parser, type Result } from "tap-parser";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { readText } from "../../../lib/system/read.ts";
import { allUnloaded, commandWith, JAVASCRIPT_LOAD_FAILURE, runEach, textFrom, withoutReport } from "./reports.ts";
import type { Runner, TestReport, TestResult } from "./runner.ts";

type TapEvent = [type: string, value: unknown];

/** AVA reports trouble with a whole file as failed tests. */
const FILE_TROUBLE =
  /^(?:Uncaught exception in |Unhandled rejection in |No tests found in |Couldn.t find any )|exited with a non-zero exit code/;
const STACK_TRACE = /^\w*Error\b.*\n(?:.*\n)*?\s+at /m;

function resultOf(file: string, name: string, point: Result): TestResult {
  if (point.skip || point.todo) return { file, name, outcome: "skipped" };
  if (point.ok) return { file, name, outcome: "passed" };
  const details = Object.entries(point.diag ?? {}).filter(([key]) => key !== "stack" && key !== "at");
  const lines = details.map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return { file, name, outcome: "failed", message: [point.name, ...lines].join("\n") };
}

function resultsIn(events: readonly TapEvent[], file: string, namedByComments: boolean): TestResult[] {
  const results: TestResult[] = [];
  let [heading, inner]: [string | undefined, TapEvent[]] = [undefined, []];
  for (const [type, value] of events) {
    if (type === "child") inner = value as TapEvent[];
    if (type === "plan") heading = undefined;
    if (type === "comment" && namedByComments) {
      heading = String(value).replace(/^# /, "").trim();
      if (heading.startsWith("SKIP ")) results.push({ file, name: heading.slice(5), outcome: "skipped" });
    }
    if (type !== "assert") continue;
    const point = value as Result;
    // node-tap wraps a file's tests in one that is named as the file.
    if (point.name.replace(/^\.\//, "") === file && inner.length > 0) results.push(...resultsIn(inner, file, false));
    else results.push(resultOf(file, heading ?? (point.name || `test ${point.id}`), point));
    inner = [];
  }
  return results;
}

/** `isWhole` says that the stream has its plan and all that it planned. `open` is the test that tape was in last. */
export function readTap(text: string, file: string): { report: TestReport; isWhole: boolean; open?: string } {
  // tape gives each assertion a line, with no dash, under a comment that names the test.
  const namedByComments = /^TAP version 13\r?\n# (?!Subtest)/m.test(text) && !/^(?:not )?ok \d+ - /m.test(text);
  const events = Parser.parse(text) as TapEvent[];
  const valuesOf = (wanted: string): unknown[] => events.filter(([type]) => type === wanted).map(([, value]) => value);
  const all = resultsIn(events, file, namedByComments);
  const isTrouble = ({ name, outcome }: TestResult): boolean =>
    outcome === "failed" && (name === file || FILE_TROUBLE.test(name));
  const [trouble, results] = [all.find(isTrouble), all.filter((test) => !isTrouble(test))];
  // AVA gives the error that kept a file from loading a line of its own, named by its message.
  if (trouble && results.length <= 1 && all.every(({ outcome }) => outcome === "failed"))
    return { report: allUnloaded([file], all[0]?.message ?? ""), isWhole: true };
  // The parser makes up a plan for a stream that has none.
  const planned = Number(/^1\.\.(\d+)/m.exec(text)?.[1]);
  const isWhole = valuesOf("assert").length >= planned && valuesOf("bailout").length === 0;
  const open = namedByComments && !isWhole ? [...text.matchAll(/^# (.*)/gm)].at(-1)?.[1] : undefined;
  return { report: { results, unloaded: [] }, isWhole, open };
}

/** Any command that takes a test file and prints TAP. TAP names no file, so each file runs alone. */
export const tap: Runner = {
  config: /^(?:package\.json|ava\.config\..+|\.taprc)$/,
  run: (job) =>
    runEach(job.files, async (file) => {
      const path = job.freshPath("tests.tap");
      const command = commandWith(job, [file.startsWith("-") ? `./${file}` : file]);
      // Under CI, AVA writes no snapshot.
      const ran = await job.sh(`${command} > ${shellWord(path)}`, { CI: "true" });
      const text = readText(path) ?? "";
      const { report, isWhole, open } = readTap(text, file);
      if (isWhole) return report;
      // A throw ends tape's process. The test that threw has failed, and nothing is known of the later ones.
      const thrown = textFrom(ran.output, STACK_TRACE);
      if (open !== undefined && thrown !== undefined) {
        report.results.push({ file, name: open, outcome: "failed", message: thrown });
        if ((job.names ?? []).every((name) => report.results.some((test) => test.name === name))) return report;
      }
      if (thrown !== undefined && text.trim() === "") return allUnloaded([file], thrown);
      return withoutReport([file], { ...ran, output: ran.output + text }, JAVASCRIPT_LOAD_FAILURE);
    }),
};
