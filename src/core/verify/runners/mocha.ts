import { join } from "node:path";
import { readText } from "../../../lib/system/read.ts";
import { writeFile } from "../../../lib/system/write.ts";
import { MOCHA_REPORTER } from "./mocha-reporter.ts";
import { commandWith, JAVASCRIPT_LOAD_FAILURE, parseJsonReport, runEach, withoutReport } from "./reports.ts";
import { JAVASCRIPT, type Runner, type TestJob, type TestReport, type TestResult } from "./runner.ts";

const LOAD_FAILURE = new RegExp(`Exception during run:|${JAVASCRIPT_LOAD_FAILURE.source}`, "m");

async function runMocha(job: TestJob, files: string[]): Promise<TestReport> {
  const [reporter, report] = [job.freshPath("mocha.cjs"), job.freshPath("mocha.cjs.json")];
  writeFile(reporter, MOCHA_REPORTER);
  const flags = ["--reporter", reporter, "--no-bail", "--no-watch", "--no-parallel", "--no-forbid-only", "--exit"];
  const ran = await job.sh(commandWith(job, [...flags, ...files.map((file) => `./${file}`)]));
  const reported = parseJsonReport<TestResult[]>(readText(report));
  if (reported) {
    const results = files.flatMap((file) =>
      reported.filter((test) => test.file === join(job.folder, file)).map((test) => ({ ...test, file })),
    );
    return { results, unloaded: [] };
  }
  // One file that doesn't load stops them all.
  return files.length > 1 ? runEach(files, (file) => runMocha(job, [file])) : withoutReport(files, ran, LOAD_FAILURE);
}

export const mocha: Runner = {
  command: "mocha",
  sources: JAVASCRIPT,
  config: /^(?:package\.json|\.mocharc\..+)$/,
  run: (job) => runMocha(job, job.files),
};
