import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { EXIT, type ExitCode, errorCode } from "../base/errors.ts";
import { withShOnPath } from "./find-sh.ts";
import { withInterruption } from "./interruption.ts";

/** A shell with a clean environment: none of the user's git config or hooks, and no agent or CI variables. */
export function scratchShell(folder: string): (command: string) => { status: number; output: string } {
  const kept = ["SYSTEMROOT", "TMPDIR", "TEMP", "TZ", "GIT_EXEC_PATH"].map((name) => [name, process.env[name]]);
  const env = {
    ...Object.fromEntries(kept),
    PATH: `${withShOnPath().PATH}${delimiter}${dirname(process.execPath)}`,
    HOME: folder,
    LC_ALL: "C",
    // Git for Windows accepts "/dev/null", but rejects Node's `os.devNull`.
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  return (command) => {
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd: folder, env, encoding: "utf8" });
    return { status: status ?? 1, output: stdout ?? "" };
  };
}

/** Hands the call over to another release's CLI. */
export function runRelease(folder: string, args: readonly string[]): ExitCode {
  const { status } = spawnSync(process.execPath, [join(folder, "bin", "ledgerline"), ...args], { stdio: "inherit" });
  return (status ?? EXIT.cannotVerify) as ExitCode;
}

export interface CommandResult {
  ok: boolean;
  /** Undefined if a signal ended the command. */
  status: number | undefined;
  timedOut: boolean;
  /** Why the shell itself could not be started. */
  spawnError?: string;
  /** Stdout and stderr together. Only the last 4 MiB are kept. */
  output: string;
}

/** Why a command did not start, if it didn't. Exit codes 126 and 127 are POSIX's, and npm passes them on. */
export function startFailureOf({ status, spawnError }: CommandResult): string | undefined {
  if (spawnError) return `it could not start: ${spawnError}`;
  if (status === 126) return "it could not start: a program that it needs can't be run (exit 126)";
  return status === 127 ? "it could not start: a program that it needs was not found (exit 127)" : undefined;
}

export interface CommandOptions {
  /** In milliseconds. If set, the command runs in its own process group, which is killed when the command ends. */
  timeout?: number;
  env?: NodeJS.ProcessEnv;
  onOutput?: (chunk: Buffer) => void;
}

const MOST_OUTPUT_BYTES = 4 << 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** How long to read output after the command exits. A server that it left running may keep the pipe open. */
const DRAIN_MS = 300;

/** Drops GIT_DIR and the like, which would make a test's own git commands act on this repository. */
function withoutGitLocation(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^GIT_(?:DIR|INDEX_FILE|WORK_TREE|PREFIX|COMMON_DIR)$/.test(name)),
  );
}

function endProcessGroup(leader: number | undefined): void {
  if (leader === undefined) return;
  try {
    if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(leader), "/t", "/f"]);
    else process.kill(-leader, "SIGKILL");
  } catch {
    // The group has ended already.
  }
}

function runShell(
  command: string,
  cwd: string,
  { timeout, env = process.env, onOutput }: CommandOptions,
  interruption?: AbortSignal,
): Promise<CommandResult> {
  const child = spawn("sh", ["-c", `exec 2>&1\n${command}`], {
    cwd,
    env: withShOnPath(withoutGitLocation(env)),
    stdio: ["ignore", "pipe", "pipe"],
    detached: timeout !== undefined && process.platform !== "win32",
  });
  const chunks: Buffer[] = [];
  let [size, timedOut] = [0, false];
  const keep = (chunk: Buffer): void => {
    onOutput?.(chunk);
    chunks.push(chunk);
    size += chunk.length;
    while (size > MOST_OUTPUT_BYTES) size -= chunks.shift()?.length ?? size;
  };
  const streams = [child.stdout, child.stderr].map((stream) => stream.on("data", keep));
  const end = (): void => endProcessGroup(child.pid);
  const expire = (): void => {
    timedOut = true;
    end();
  };
  let timer = timeout === undefined ? undefined : setTimeout(expire, Math.min(timeout, LONGEST_TIMER_MS));
  interruption?.addEventListener("abort", end);
  let spawnError: string | undefined;
  child.on("error", (error) => {
    // Node gives ENOENT for a missing folder as for a missing program.
    const missing = existsSync(cwd) ? "there is no sh on the PATH" : `there is no folder ${cwd}`;
    spawnError = errorCode(error) === "ENOENT" ? missing : error.message;
  });
  child.on("exit", () => {
    clearTimeout(timer);
    if (timeout !== undefined && process.platform !== "win32") end();
    timer = setTimeout(() => streams.map((stream) => stream.destroy()), DRAIN_MS);
  });
  return new Promise((resolve) =>
    child.on("close", (status) => {
      clearTimeout(timer);
      const output = Buffer.concat(chunks).toString();
      resolve({ ok: status === 0 && !timedOut, status: status ?? undefined, timedOut, spawnError, output });
    }),
  );
}

/** Runs a project's own command. With a timeout it has its own process group, so Ctrl-C must be forwarded. */
export function runProjectCommand(
  command: string,
  folder: string,
  options: CommandOptions = {},
): Promise<CommandResult> {
  return options.timeout === undefined
    ? runShell(command, folder, options)
    : withInterruption((interruption) => runShell(command, folder, options, interruption));
}

/** Runs another release's CLI in a project, and returns its output. */
export function captureRelease(
  folder: string,
  args: readonly string[],
  root: string,
): Pick<CommandResult, "ok" | "output"> {
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [join(folder, "bin", "ledgerline"), ...args], {
    cwd: root,
    encoding: "utf8",
  });
  return { ok: status === 0, output: status === 0 ? stdout : (error?.message ?? stdout + stderr) };
}
