import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { withShOnPath } from "./find-sh.ts";

const PATIENCE_MS = 15_000;

/**
 * Starts a server that speaks line-delimited JSON-RPC, sends it the messages, and returns the result of the last one.
 * Undefined if the program is not installed or does not answer.
 */
export function askServer(
  command: readonly string[],
  folder: string,
  messages: readonly { id?: number; method: string; params?: object }[],
): Promise<unknown> {
  // On Windows, npm installs a program as a script, which only a shell can start.
  const child = spawn("sh", ["-c", 'exec "$@"', "sh", ...command], {
    cwd: folder,
    env: withShOnPath(),
    stdio: ["pipe", "pipe", "ignore"],
    timeout: PATIENCE_MS,
  });
  let result: unknown;
  createInterface(child.stdout).on("line", (line) => {
    try {
      const reply = JSON.parse(line);
      if (reply.id !== messages.at(-1)?.id) return;
      result = reply.result;
      child.stdin.end();
    } catch {
      // A program may print a notice among its replies.
    }
  });
  child.stdin.on("error", () => {}).write(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
  return new Promise((resolve) => child.on("error", () => resolve(undefined)).on("close", () => resolve(result)));
}
