import type { CommandOptions, CommandResult } from "../../../lib/system/shell.ts";
import type { RunnerName } from "../../model/config/schema.ts";

export type { RunnerName };

/** How a project runs some of its tests. Paths here start at the top of the repository, and have forward slashes. */
export interface TestSetup {
  runner: RunnerName;
  /** The command, to which we add the flags that select and report. */
  run: string;
  /** The folder that the command runs in: "" for the top. */
  in: string;
  /** For `junit`: a glob of the reports. */
  report?: string;
}

export interface TestCheckout {
  /** The absolute top of a scratch checkout. */
  folder: string;
  /** Runs a shell command in a subfolder. `options.env` holds only the extra variables. */
  run(command: string, folder: string, options: CommandOptions): Promise<CommandResult>;
}

export interface TestResult {
  file: string;
  /** The top-level test after its groups, as in "cache > keeps the locale". */
  name: string;
  outcome: "passed" | "failed" | "skipped";
  message?: string;
}

export interface TestReport {
  results: TestResult[];
  /** The files that didn't compile or import, or that the runner's config left out. */
  unloaded: { file: string; message: string }[];
}

export type TestRun =
  ({ kind: "ran" } & TestReport) | { kind: "unrun"; cause: string; output: string; timedOut: boolean };

/** What a runner is asked to do. Its `files`, and those that it reports, start at `folder`. */
export interface TestJob {
  setup: TestSetup;
  /** The real paths of the checkout, and of the setup's folder in it. */
  top: string;
  folder: string;
  files: string[];
  names: string[] | undefined;
  /** Makes an empty file under the checkout's `.git`, in place of any old one, and gives its absolute path. */
  freshPath(name: string): string;
  /** Runs a shell command in `folder`. Throws `NotRun` if the command can't start, or hangs. */
  sh(command: string, env?: Record<string, string>): Promise<CommandResult>;
}

export interface Runner {
  /** The command where the project names none. */
  command?: string;
  /** The files that this runner can run. Undefined for any file. */
  sources?: RegExp;
  /** The names of the files that decide what it runs, and how. */
  config?: RegExp;
  run(job: TestJob): Promise<TestReport>;
}

/** Nothing was learned of the tests. */
export class NotRun extends Error {
  readonly output: string;
  readonly timedOut: boolean;

  constructor(cause: string, output: string, timedOut = false) {
    super(cause);
    this.output = output;
    this.timedOut = timedOut;
  }
}

export const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
