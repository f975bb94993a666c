import { spawn, spawnSync } from "node:child_process";
import { constants } from "node:os";
import { withShOnPath } from "./find-sh.ts";

/** How to start a coding agent's CLI. */
export interface ClientLaunch {
  program: string;
  args: string[];
  variables: Record<string, string>;
  folder: string;
  isHeadless: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function isOnPath(program: string): boolean {
  return spawnSync("sh", ["-c", 'command -v "$1"', "sh", program], { env: withShOnPath() }).status === 0;
}

/** Git for Windows' sh would rewrite a task such as "/review" as a path, unless this variable lists its start. */
function keptAsTyped(args: readonly string[]): NodeJS.ProcessEnv {
  const starts = args.flatMap((word) => /^\/[^;]{1,40}/.exec(word) ?? []);
  return process.platform === "win32" && starts.length > 0 ? { MSYS2_ARG_CONV_EXCL: starts.join(";") } : {};
}

/** Runs a client until it exits, and returns its exit code as a shell would report it. */
export function runClient({ program, args, variables, folder, isHeadless }: ClientLaunch): Promise<number> {
  // On Windows, npm installs a client as a script, which only a shell can start.
  const child = spawn("sh", ["-c", 'exec "$@"', "sh", program, ...args], {
    cwd: folder,
    env: withShOnPath({ ...process.env, ...keptAsTyped(args), ...variables }),
    // A headless client reads its input to the end, and a calling agent may never close it.
    stdio: [isHeadless ? "ignore" : "inherit", "inherit", "inherit"],
  });
  const passOn = (signal: NodeJS.Signals): void => {
    // The terminal already sends Ctrl-C to an interactive client, and a second one would end its session.
    if (isHeadless || signal !== "SIGINT") child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  return new Promise<number>((resolve, reject) => {
    child.on("error", reject);
    child.on("exit", (status, signal) => resolve(status ?? 128 + (signal ? constants.signals[signal] : 0)));
  }).finally(() => {
    for (const signal of SIGNALS) process.off(signal, passOn);
  });
}
