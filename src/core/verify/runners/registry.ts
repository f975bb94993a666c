import { join, posix } from "node:path";
import { matchesPath } from "../../../lib/formats/globs/glob.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { readStat, realPath } from "../../../lib/system/read.ts";
import { startFailureOf } from "../../../lib/system/shell.ts";
import { writeFile } from "../../../lib/system/write.ts";
import type { Policy } from "../../model/config/schema.ts";
import { cargo } from "./cargo.ts";
import { detectJavascript } from "./detect-javascript.ts";
import { findFolderWith, foldersFrom, type ReadFile } from "./folders.ts";
import { go } from "./go.ts";
import { jest } from "./jest.ts";
import { junit } from "./junit.ts";
import { mocha } from "./mocha.ts";
import { node } from "./node.ts";
import { pytest } from "./pytest.ts";
import { allUnloaded, fewLines, foldResults, joinReports } from "./reports.ts";
import {
  JAVASCRIPT,
  NotRun,
  type Runner,
  type RunnerName,
  type TestCheckout,
  type TestJob,
  type TestRun,
  type TestSetup,
} from "./runner.ts";
import { tap } from "./tap.ts";
import { holdsTestsByConvention } from "./test-files.ts";
import { vitest } from "./vitest.ts";

export type { TestCheckout, TestRun, TestSetup } from "./runner.ts";
export { withInlineTests } from "./rust-inline-tests.ts";

type Configured = Policy["tests"][number];

const RUNNERS: Record<RunnerName, Runner> = { vitest, jest, mocha, node, pytest, go, cargo, junit, tap };

/** The files that mark a project's folder, for the languages that have one usual runner. */
const PROJECT_FILES: readonly [RunnerName, string[]][] = [
  ["go", ["go.mod"]],
  ["cargo", ["Cargo.toml"]],
  ["pytest", ["pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini"]],
];

/** Package managers must fetch nothing. */
const OFFLINE = {
  npm_config_offline: "true",
  npm_config_yes: "false",
  npm_config_update_notifier: "false",
  COREPACK_ENABLE_NETWORK: "0",
};

function pathFrom(folder: string, path: string): string {
  return posix.relative(`/${folder}`, `/${path}`);
}

function isInside(folder: string, path: string): boolean {
  return folder === "" || path.startsWith(`${folder}/`);
}

function namesFile(entry: Configured, path: string): boolean {
  return isInside(entry.in, path) && matchesPath(entry.files, pathFrom(entry.in, path));
}

/** The entry that lists the file, or else the nearest one whose runner takes such files. */
function configuredFor(configured: Policy["tests"], path: string): Configured | undefined {
  const nearestFirst = configured.filter((entry) => isInside(entry.in, path)).sort((a, b) => b.in.length - a.in.length);
  const takesFile = ({ runner, files }: Configured): boolean =>
    RUNNERS[runner].sources?.test(path) ?? files.length === 0;
  return nearestFirst.find((entry) => namesFile(entry, path)) ?? nearestFirst.find(takesFile);
}

/** How the project runs a test file: as the config says, or else as its own files do. Undefined if no runner is known. */
export async function findTestSetup(
  configured: Policy["tests"],
  testFile: string,
  read: ReadFile,
): Promise<TestSetup | undefined> {
  const entry = configuredFor(configured, testFile);
  if (entry) {
    const setup = { runner: entry.runner, run: entry.run ?? RUNNERS[entry.runner].command ?? "", in: entry.in };
    return entry.report === undefined ? setup : { ...setup, report: posix.join(entry.in, entry.report) };
  }
  if (JAVASCRIPT.test(testFile)) return detectJavascript(testFile, read);
  const [runner, marks] = PROJECT_FILES.find(([name]) => RUNNERS[name].sources?.test(testFile)) ?? [];
  if (!runner || !marks) return undefined;
  // Pytest needs no file of its own.
  const folder = (await findFolderWith(marks, testFile, read)) ?? (runner === "pytest" ? "" : undefined);
  return folder === undefined ? undefined : { runner, run: RUNNERS[runner].command ?? "", in: folder };
}

/** Whether a runner would run this file, in any language. A helper, a fixture or a snapshot holds no tests. */
export function holdsTests(configured: Policy["tests"], path: string, text: string): boolean {
  const isListed = (entry: Configured): boolean =>
    namesFile(entry, path) && (RUNNERS[entry.runner].sources?.test(path) ?? true) && !isConfigOf(entry.runner, path);
  return configured.some(isListed) || holdsTestsByConvention(path, text);
}

function isConfigOf(runner: RunnerName, path: string): boolean {
  return RUNNERS[runner].config?.test(posix.basename(path)) ?? false;
}

/** Whether a file decides what a setup runs: the runner's config in, above or below its folder, or one that its command names. */
export function isRunnerConfig(setup: TestSetup, path: string): boolean {
  const folder = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
  if (isConfigOf(setup.runner, path)) return isInside(setup.in, path) || foldersFrom(setup.in).includes(folder);
  return setup.run.split(/[\s="']+/).some((word) => word.includes(".") && posix.join(setup.in, word) === path);
}

function jobFor(
  checkout: TestCheckout,
  setup: TestSetup,
  files: string[],
  names: string[] | undefined,
  timeoutMs: number,
): TestJob {
  const top = realPath(checkout.folder);
  const reports = join(top, ".git", "test-reports");
  const programs = foldersFrom(setup.in).map((folder) => `${shellWord(join(top, folder, "node_modules/.bin"))}:`);
  return {
    setup,
    top,
    folder: join(top, setup.in),
    files: files.map((file) => pathFrom(setup.in, file)),
    names,
    freshPath(name) {
      writeFile(join(reports, name), "");
      return join(reports, name);
    },
    async sh(command, env) {
      const options = { timeout: timeoutMs, env: { ...OFFLINE, ...env } };
      const result = await checkout.run(`export PATH=${programs.join("")}"$PATH"\n${command}`, setup.in, options);
      const cause = result.timedOut ? `it did not end within ${timeoutMs / 1000} s` : startFailureOf(result);
      if (cause) throw new NotRun(cause, result.output, result.timedOut);
      return result;
    },
  };
}

/** Runs test files in a checkout, and reads each test's outcome from the runner's report. The timeout is for each command. */
export async function runTests(
  checkout: TestCheckout,
  setup: TestSetup,
  wanted: { files: string[]; names?: string[] },
  timeoutMs: number,
): Promise<TestRun> {
  const present = wanted.files.filter((file) => readStat(join(checkout.folder, file)));
  const missing = allUnloaded(
    wanted.files.filter((file) => !present.includes(file)),
    "there is no such file",
  );
  // Given no file, a runner would run them all.
  if (present.length === 0) return { kind: "ran", ...missing };
  const job = jobFor(checkout, setup, present, wanted.names, timeoutMs);
  const tidy = (message: string): string =>
    fewLines(message.replaceAll(`file://${job.top}/`, "").replaceAll(`${job.top}/`, ""));
  try {
    const report = await RUNNERS[setup.runner].run(job);
    const results = foldResults(report.results).map(({ file, name, outcome, message }) => ({
      file: posix.join(setup.in, file),
      name,
      outcome,
      ...(outcome === "failed" && message ? { message: tidy(message) } : {}),
    }));
    const unloaded = [...new Map(report.unloaded.map(({ file, message }) => [file, message]))].map(
      ([file, message]) => ({
        file: posix.join(setup.in, file),
        message: tidy(message),
      }),
    );
    return { kind: "ran", ...joinReports([{ results, unloaded }, missing]) };
  } catch (error) {
    if (error instanceof NotRun)
      return { kind: "unrun", cause: error.message, output: error.output, timedOut: error.timedOut };
    throw error;
  }
}
