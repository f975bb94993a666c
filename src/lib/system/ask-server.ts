import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const PATIENCE_MS = 15_000;

/**
 * Starts a server that speaks line-delimited JSON-RPC, sends it the messages, and returns the result of the last one.
 * Undefined if the program is not installed or does not answer.
 */
export function askServer(
  [program = "", ...args]: readonly string[],
  folder: string,
  messages: readonly { id?: number; method: string; params?: object }[],
): Promise<unknown> {
  const child = spawn(program, args, { cwd: folder, stdio: ["pipe", "pipe", "ignore"], timeout: PATIENCE_MS });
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
