import { join } from "node:path";
import { allUnloaded, joinReports, LEFT_OUT, parseJsonReport } from "./reports.ts";
import type { TestReport, TestResult } from "./runner.ts";

interface FileResult {
  name: string;
  status: string;
  message?: string;
  assertionResults: { ancestorTitles: string[]; title: string; status: string; failureMessages?: string[] | null }[];
}

function reportOfFile(file: string, { status, message, assertionResults }: FileResult): TestReport {
  if (assertionResults.length === 0 && status === "failed") return allUnloaded([file], message ?? "");
  // Vitest marks a test as skipped when a `beforeAll` above it throws.
  const hookFailed = status === "failed" && !assertionResults.some((test) => test.status === "failed");
  const results = assertionResults.map((test): TestResult => {
    const name = [...test.ancestorTitles, test.title].filter(Boolean).join(" > ");
    if (test.status === "passed") return { file, name, outcome: "passed" };
    if (test.status === "failed") return { file, name, outcome: "failed", message: test.failureMessages?.join("\n") };
    if (hookFailed && test.status === "skipped")
      return { file, name, outcome: "failed", message: message || "a hook of this file failed" };
    return { file, name, outcome: "skipped" };
  });
  return { results, unloaded: [] };
}

/** Reads the JSON that both Jest and Vitest write. Undefined unless it is whole. */
export function readJestReport(text: string | undefined, folder: string, files: string[]): TestReport | undefined {
  const reported = parseJsonReport<{ testResults?: FileResult[] }>(text)?.testResults;
  if (!Array.isArray(reported)) return undefined;
  return joinReports(
    files.flatMap((file) => {
      // A file appears once for each project that includes it.
      const runs = reported.filter(({ name }) => join(name) === join(folder, file));
      return runs.length > 0 ? runs.map((run) => reportOfFile(file, run)) : allUnloaded([file], LEFT_OUT);
    }),
  );
}
