import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { CommandResult } from "./shell.ts";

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
