import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { matchesPath } from "../../../lib/formats/globs/glob.ts";
import { listFiles, pathWithin, readStat, readText, realPath } from "../../../lib/system/read.ts";
import { remove } from "../../../lib/system/write.ts";
import { decodeReport, type JunitCase, readJunitCases } from "./junit-xml.ts";
import { allUnloaded, commandWith, JAVASCRIPT_LOAD_FAILURE, joinReports, withoutReport } from "./reports.ts";
import { NotRun, type Runner, type TestJob, type TestResult } from "./runner.ts";

const COMPILE_FAILURE = new RegExp(
  `^.*(?:COMPILATION ERROR|Compilation (?:failed|error)|error CS\\d+|Parse error:)|${JAVASCRIPT_LOAD_FAILURE.source}`,
  "m",
);

/** What JUnit and PHPUnit add to the name of one row of a test. */
const ROW = /(?:\([\w\s,.[\]]*\))?\[\d+\]$|\(\)$| with data set .*$/s;

/** The groups of a case that belongs to this file. Undefined for the case of another file. */
function groupsOf(test: JunitCase, file: string, source: string, namesFiles: boolean): string[] | undefined {
  const isFile = (path: string): boolean => `/${path}`.endsWith(`/${file}`) || `/${file}`.endsWith(`/${path}`);
  if (test.file !== undefined && !isFile(posix.normalize(test.file.replaceAll("\\", "/")))) return undefined;
  if (isFile(test.classname)) return [];
  const { dir, name } = posix.parse(file);
  const classes = test.classname.split(/[.$\\]|::/);
  const at = classes.indexOf(name);
  if (test.file !== undefined) return at < 0 ? [test.classname].filter(Boolean) : classes.slice(at + 1);
  if (at < 0) return !namesFiles && source.includes(test.name.replace(ROW, "")) ? [] : undefined;
  // Two packages may each have a class of this name.
  const home = classes.slice(0, at).join(".");
  return dir.replaceAll("/", ".").endsWith(home) || source.includes(home) ? classes.slice(at + 1) : undefined;
}

/** A case names its file, or a class that is named as the file. In a report with neither, the file holds the name. */
export function junitResultsOf(cases: readonly JunitCase[], file: string, source: string): TestResult[] {
  const namesFiles = cases.some((test) => /[./\\]/.test(test.classname) || groupsOf(test, file, source, true));
  return cases.flatMap((test) => {
    const groups = groupsOf(test, file, source, namesFiles);
    if (!groups) return [];
    const name = [...groups, test.name.replace(ROW, "")].join(" > ");
    return [{ file, name, outcome: test.outcome, message: test.message }];
  });
}

function listReports({ top, setup: { report = "" } }: TestJob): string[] {
  const start = posix.dirname(report.replace(/[*?[{].*/s, "*"));
  const folder = realPath(join(top, start));
  if (pathWithin(top, folder) === undefined) throw new NotRun(`its report, ${report}, is outside the checkout`, "");
  if (!readStat(folder)?.isDirectory()) return [];
  const globs = [report];
  return listFiles(folder, (name) => name !== "node_modules" && name !== ".git")
    .filter((path) => matchesPath(globs, posix.join(start, path)))
    .map((path) => join(folder, path));
}

/** Any command that writes JUnit XML. We know none of its flags, so it runs as it is written. */
export const junit: Runner = {
  async run(job) {
    for (const old of listReports(job)) remove(old);
    const ran = await job.sh(commandWith(job, []));
    const reports = listReports(job).map((path) => readJunitCases(decodeReport(readFileSync(path))));
    if (reports.length === 0 || reports.includes(undefined)) return withoutReport(job.files, ran, COMPILE_FAILURE);
    const cases = reports.flatMap((one) => one ?? []);
    return joinReports(
      job.files.map((file) => {
        const results = junitResultsOf(cases, file, readText(join(job.folder, file)) ?? "");
        // Several runners report a file that didn't load as one failed case, named as the file.
        const whole = results.find(({ name, outcome }) => outcome === "failed" && name.endsWith(posix.basename(file)));
        if (results.length > 0 && !whole) return { results, unloaded: [] };
        return allUnloaded([file], whole?.message ?? "the report has no test of this file");
      }),
    );
  },
};
