import { join } from "node:path";
import { readText } from "../../../lib/system/read.ts";
import { readJestReport } from "./jest-report.ts";
import { commandWith, JAVASCRIPT_LOAD_FAILURE, withoutReport } from "./reports.ts";
import { JAVASCRIPT, type Runner } from "./runner.ts";

const FLAGS = ["--ci", "--coverage=false", "--bail=0", "--watchman=false", "--passWithNoTests", "--json"];

export const jest: Runner = {
  command: "jest",
  sources: JAVASCRIPT,
  config: /^(?:package\.json|jest\.(?:[\w-]+\.)*config\..+)$/,
  async run(job) {
    const report = job.freshPath("jest.json");
    const places = [`--outputFile=${report}`, `--cacheDirectory=${join(job.top, ".git/jest-cache")}`];
    const files = job.files.map((file) => join(job.folder, file));
    // Wrappers such as react-scripts watch for changes unless CI is set.
    const ran = await job.sh(commandWith(job, [...FLAGS, ...places, "--runTestsByPath", ...files]), { CI: "true" });
    return (
      readJestReport(readText(report), job.folder, job.files) ?? withoutReport(job.files, ran, JAVASCRIPT_LOAD_FAILURE)
    );
  },
};
