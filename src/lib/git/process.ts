import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { cannotVerify, errorCode, type Failure, usageError } from "../base/errors.ts";
import { startDebugLine } from "../system/debug-log.ts";

export interface Finished {
  status: number;
  stdout: Buffer;
  stderr: string;
}

export interface RunOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Receives the output as it arrives; `stdout` then stays empty. */
  onOutput?: (chunk: Buffer, stop: () => void) => void;
}

// Replacement refs and grafts could show us a different history from the one that lands, and the caches would keep it.
// Before git 2.42, core.useReplaceRefs overrides GIT_NO_REPLACE_OBJECTS, so GIT_REPLACE_REF_BASE points at an empty
// namespace too. A flag such as "git --icase-pathspecs" reaches a hook as a variable, and must not change what our
// paths mean.
const OWN_ENVIRONMENT = {
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_REPLACE_REF_BASE: "refs/ledgerline-none/",
  GIT_GRAFT_FILE: "",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_GLOB_PATHSPECS: "0",
  GIT_NOGLOB_PATHSPECS: "0",
  GIT_ICASE_PATHSPECS: "0",
  LC_ALL: "C",
};

/** Makes git buffer its output. By default it flushes a pipe after every commit that it lists. */
export const BUFFERED = { GIT_FLUSH: "0" };

/** Stops a partial clone from fetching missing objects one by one. GIT_ALLOW_PROTOCOL is for git before 2.39.4. */
export const OFFLINE = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1" };

/** Spawns git with our whole environment: hooks need GIT_INDEX_FILE, and servers the quarantine variables. */
export function startGit(
  cwd: string,
  args: readonly string[],
  env?: NodeJS.ProcessEnv,
): ChildProcessWithoutNullStreams {
  const log = startDebugLine("git");
  const child = spawn("git", args, { cwd, env: { ...process.env, ...OWN_ENVIRONMENT, ...env } });
  child.on("close", () => log(args.join(" ")));
  // A git that exits early is reported through its status.
  child.stdin.on("error", () => {});
  return child;
}

/**
 * Overrides `safe.bareRepository=explicit` for this process. Call it only once the user has named a bare repository.
 * Setting GIT_DIR would work too, but it also turns off git's check of who owns the repository.
 */
export function allowBareRepositories(): void {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  process.env[`GIT_CONFIG_KEY_${count}`] = "safe.bareRepository";
  process.env[`GIT_CONFIG_VALUE_${count}`] = "all";
  process.env.GIT_CONFIG_COUNT = String(count + 1);
}

export function startFailure(error: Error): Error {
  return errorCode(error) === "ENOENT" ? usageError("git is not on the PATH. Install git 2.39 or newer.") : error;
}

export function couldNotWrite(said: string): boolean {
  return /No space left on device|Out of diskspace|quota exceeded|File too large|(?:unable to|failed to|could(?: not|n't)) write/i.test(
    said,
  );
}

/** Adds advice about a full disk to git's error text if a write failed. Git's own messages name no fix. */
export function withDiskAdvice(said: string, shown = said): string {
  const advice = "Git could not write. If the disk is full, free some space and run the command again.";
  return couldNotWrite(said) ? `${shown.trimEnd()}\n${advice}` : shown;
}

export function gitFailure(args: readonly string[], stderr: string): Failure {
  const said = withDiskAdvice(stderr, stderr.trim().split("\n").slice(0, 4).join("\n"));
  return cannotVerify(`git ${args[0] === "-c" ? args[2] : args[0]} failed: ${said}`);
}

export function runGit(
  cwd: string,
  args: readonly string[],
  { input, env, onOutput }: RunOptions = {},
): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const child = startGit(cwd, args, env);
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    // Closing the pipe makes git exit at its next write.
    const stop = (): void => void child.stdout.destroy();
    child.stdout.on("data", (chunk: Buffer) => (onOutput ? onOutput(chunk, stop) : stdout.push(chunk)));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.on("error", (error) => reject(startFailure(error)));
    child.on("close", (status) =>
      resolve({ status: status ?? 128, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
    child.stdin.end(input);
  });
}
