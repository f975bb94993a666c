import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readText } from "../../../lib/system/read.ts";
import { writeFile } from "../../../lib/system/write.ts";
import {
  allUnloaded,
  commandWith,
  JAVASCRIPT_LOAD_FAILURE,
  parseJsonReport,
  runEach,
  textFrom,
  withoutReport,
} from "./reports.ts";
import { JAVASCRIPT, NotRun, type Runner, type TestReport, type TestResult } from "./runner.ts";

/** Node's own reports don't tell a group of tests from a test with subtests. */
const REPORTER = `export default async function* (source) {
  const ended = [];
  let stderr = "";
  for await (const { type, data } of source) {
    if (type === "test:stderr") stderr += data.message;
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, type: kind } = data.details;
    const outcome = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
    const message = error && String(error.cause?.message ?? error.message);
    ended.push({ name: data.name, nesting: data.nesting, isGroup: kind === "suite", outcome, message });
  }
  yield JSON.stringify({ ended, stderr });
}
`;

interface Ended extends Omit<TestResult, "file"> {
  nesting: number;
  isGroup: boolean;
}

/** Each test or group ends after all that it holds. */
export function resultsOfNodeEvents(file: string, ended: readonly Ended[]): TestResult[] {
  const waiting: TestResult[][] = [];
  for (const { name, nesting, isGroup, outcome, message } of ended) {
    const inner = waiting.splice(nesting + 1).flat();
    const cause = inner.find((test) => test.outcome === "failed")?.message ?? message;
    const results = isGroup
      ? inner.map((test) => ({ ...test, name: `${name} > ${test.name}` }))
      : [{ file, name, outcome, message: cause }];
    waiting[nesting] ??= [];
    waiting[nesting].push(...results);
  }
  return waiting.flat();
}

export const node: Runner = {
  command: "node --test",
  sources: JAVASCRIPT,
  config: /^(?:package\.json|node\.config\.json)$/,
  // An event names the file that declared the test, which may be a helper. So each file runs alone.
  run: (job) =>
    runEach(job.files, async (file): Promise<TestReport> => {
      const [reporter, report] = [job.freshPath("node.mjs"), job.freshPath("node.json")];
      writeFile(reporter, REPORTER);
      const flags = [`--test-reporter=${pathToFileURL(reporter)}`, `--test-reporter-destination=${report}`];
      const ran = await job.sh(commandWith(job, [...flags, `./${file}`]));
      const reported = parseJsonReport<{ ended: Ended[]; stderr: string }>(readText(report));
      if (!reported) return withoutReport([file], ran, JAVASCRIPT_LOAD_FAILURE);
      // Node reports the file itself as a test when the file has none, or when its process fails.
      const isFile = ({ name }: TestResult): boolean => resolve(job.folder, name) === join(job.folder, file);
      const all = resultsOfNodeEvents(file, reported.ended);
      const results = all.filter((test) => !isFile(test));
      if (results.length > 0 || !all.some((test) => test.outcome === "failed")) return { results, unloaded: [] };
      const error = textFrom(reported.stderr, /^\w*Error\b/m);
      if (error === undefined) throw new NotRun("it ended before it reported a test", reported.stderr + ran.output);
      return allUnloaded([file], error);
    }),
};
