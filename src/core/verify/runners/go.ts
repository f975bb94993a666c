import { join, posix } from "node:path";
import { addTo } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { readText } from "../../../lib/system/read.ts";
import { allUnloaded, commandWith, joinReports, parseJsonReport, runEach } from "./reports.ts";
import { NotRun, type Runner, type TestJob, type TestReport, type TestResult } from "./runner.ts";

interface GoEvent {
  Action: string;
  Test?: string;
  Output?: string;
}

interface GoRun {
  /** The top-level tests that began. One with no outcome was cut short. */
  tests: Map<string, { outcome?: TestResult["outcome"]; message: string }>;
  /** The package's outcome. Undefined if the events stop before it. */
  outcome?: TestResult["outcome"];
  /** What was printed outside any test, such as a compiler's errors. */
  output: string;
}

const OUTCOMES: Record<string, TestResult["outcome"]> = { pass: "passed", fail: "failed", skip: "skipped" };
const TEST_FUNCTION = /^func\s+((?:Test|Fuzz|Example)[\p{L}\p{N}_]*)\s*\(/gmu;

export function goTestsIn(source: string): string[] {
  return [...source.matchAll(TEST_FUNCTION)].map(([, name = ""]) => name).filter((name) => name !== "TestMain");
}

export function readGoEvents(text: string): GoRun {
  const run: GoRun = { tests: new Map(), output: "" };
  const subtestsRan = new Map<string, boolean>();
  for (const line of text.split("\n")) {
    const { Action = "", Test, Output = "" } = parseJsonReport<GoEvent>(line) ?? { Output: `${line}\n` };
    if (Test === undefined) {
      run.output += Output;
      run.outcome = OUTCOMES[Action] ?? run.outcome;
      continue;
    }
    const [name = ""] = Test.split("/");
    const test = run.tests.get(name) ?? { message: "" };
    run.tests.set(name, test);
    if (!/^\s*(?:=== |--- )/.test(Output)) test.message += Output;
    const outcome = OUTCOMES[Action];
    if (!outcome) continue;
    if (Test !== name) subtestsRan.set(name, subtestsRan.get(name) || outcome !== "skipped");
    else test.outcome = outcome === "passed" && subtestsRan.get(name) === false ? "skipped" : outcome;
  }
  return run;
}

async function runPackage(
  job: TestJob,
  folder: string,
  files: string[],
  tests: [string, string][],
): Promise<TestReport> {
  const path = job.freshPath("go.json");
  const selected = `^(${tests.map(([name]) => name).join("|")})$`;
  const command = commandWith(job, ["-json", "-count=1", "-vet=off", "-run", selected, `./${folder}`]);
  const ran = await job.sh(`${command} > ${shellWord(path)}`, { GOPROXY: "off" });
  const run = readGoEvents(readText(path) ?? "");
  const output = ran.output + run.output;
  if (/\[(?:build|setup) failed\]|build constraints exclude all/.test(output)) return allUnloaded(files, output);
  if (!run.outcome) throw new NotRun("it wrote no report, or only part of one", output);
  // The package failed before its first test: in `init`, or in TestMain.
  if (run.outcome === "failed" && run.tests.size === 0) return allUnloaded(files, output);
  const results = tests.flatMap(([name, file]): TestResult[] => {
    const test = run.tests.get(name);
    // A test that ran alone, and never ended, took the process down itself.
    const outcome = test?.outcome ?? (test && tests.length === 1 ? "failed" : undefined);
    if (!test || !outcome) return [];
    return [{ file, name, outcome, message: test.outcome ? test.message : test.message + run.output }];
  });
  const hidden = tests.filter(([name]) => !results.some((result) => result.name === name));
  if (run.outcome !== "failed" || hidden.length === 0 || tests.length === 1) return { results, unloaded: [] };
  // A panic ends the process, and so hides the tests that had not ended.
  const batches = results.length > 0 ? [hidden] : hidden.map((test) => [test]);
  return joinReports([{ results, unloaded: [] }, await runEach(batches, (one) => runPackage(job, folder, files, one))]);
}

export const go: Runner = {
  command: "go test",
  sources: /\.go$/,
  config: /^go\.(?:mod|work)$/,
  run(job) {
    const packages = new Map<string, string[]>();
    for (const file of job.files) addTo(packages, posix.dirname(file), file);
    return runEach(packages, async ([folder, files]) => {
      // Go's events name no file, so each file says which tests are its own.
      const sources = new Map(files.map((file) => [file, readText(join(job.folder, file)) ?? ""]));
      const tests = [...sources]
        .flatMap(([file, source]) => goTestsIn(source).map((name): [string, string] => [name, file]))
        .filter(([name]) => job.names?.includes(name) ?? true);
      const report = await runPackage(job, folder, files, tests);
      const seen = new Set([...report.results, ...report.unloaded].map(({ file }) => file));
      const excluded = files.filter(
        (file) =>
          !seen.has(file) && tests.some(([, home]) => home === file) && /^\/\/go:build /m.test(sources.get(file) ?? ""),
      );
      return joinReports([report, allUnloaded(excluded, "its build constraints leave this file out")]);
    });
  },
};
