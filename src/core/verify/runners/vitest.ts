import { join } from "node:path";
import { readText } from "../../../lib/system/read.ts";
import { readJestReport } from "./jest-report.ts";
import { allUnloaded, commandWith, JAVASCRIPT_LOAD_FAILURE, LEFT_OUT, withoutReport } from "./reports.ts";
import { JAVASCRIPT, type Runner } from "./runner.ts";

const FLAGS = [
  "--run",
  "--coverage.enabled=false",
  "--bail=0",
  "--no-cache",
  "--no-update",
  "--allowOnly",
  "--passWithNoTests",
];

export const vitest: Runner = {
  command: "vitest",
  sources: JAVASCRIPT,
  config: /^(?:package\.json|vite(?:st)?\.(?:[\w-]+\.)*(?:config|workspace|projects)\..+)$/,
  async run(job) {
    const report = job.freshPath("vitest.json");
    const files = job.files.map((file) => join(job.folder, file));
    const command = commandWith(job, [...FLAGS, "--reporter=json", `--outputFile.json=${report}`, ...files]);
    // Under CI, Vitest fails a test whose snapshot is missing. Otherwise it would write the snapshot, and pass.
    const ran = await job.sh(command, { CI: "true" });
    const read = readJestReport(readText(report), job.folder, job.files);
    if (!read) return withoutReport(job.files, ran, JAVASCRIPT_LOAD_FAILURE);
    // With no file to run Vitest exits 0. A global set-up that fails gives the same empty report, and another exit code.
    const isSetUpBroken =
      !ran.ok && read.results.length === 0 && read.unloaded.every(({ message }) => message === LEFT_OUT);
    return isSetUpBroken ? allUnloaded(job.files, ran.output) : read;
  },
};
