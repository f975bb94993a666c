import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { delimiter, dirname } from "node:path";

/** A shell in which git knows nothing of the user: no config, no hooks of theirs, and no sign of an agent or of CI. */
export function scratchShell(folder: string): (command: string) => { status: number; output: string } {
  const kept = ["SYSTEMROOT", "TMPDIR", "TEMP", "TZ", "GIT_EXEC_PATH"].map((name) => [name, process.env[name]]);
  const env = {
    ...Object.fromEntries(kept),
    PATH: `${process.env.PATH}${delimiter}${dirname(process.execPath)}`,
    HOME: folder,
    LC_ALL: "C",
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
  };
  return (command) => {
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd: folder, env, encoding: "utf8" });
    return { status: status ?? 1, output: stdout ?? "" };
  };
}
