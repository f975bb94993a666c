import { join } from "node:path";
import { readText } from "../../../lib/system/read.ts";
import { readJestReport } from "./jest-report.ts";
import { commandWith, JAVASCRIPT_LOAD_FAILURE, withoutReport } from "./reports.ts";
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
    return (
      readJestReport(readText(report), job.folder, job.files) ?? withoutReport(job.files, ran, JAVASCRIPT_LOAD_FAILURE)
    );
  },
};
