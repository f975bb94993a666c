import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const SH = process.platform === "win32" ? "sh.exe" : "sh";
/** Node prints the PATH, since Git for Windows' sh would print it in a form of its own. */
const PRINT_PATH = 'alias.ledgerline-path=!"$LEDGERLINE_NODE" -p process.env.PATH';

/**
 * An environment in which "sh" can be started. PowerShell and cmd.exe usually have git on their PATH, but not its sh
 * and the tools beside it. The PATH is then the one that git gives its own scripts, such as our hooks.
 */
export function withShOnPath(env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  // Windows spells it "Path", and a copy of the environment no longer ignores case.
  const { Path, ...others } = env;
  if ((env.PATH ?? Path)?.split(delimiter).some((folder) => existsSync(join(folder, SH)))) return env;
  const { status, stdout } = spawnSync("git", ["-c", PRINT_PATH, "ledgerline-path"], {
    env: { ...env, LEDGERLINE_NODE: process.execPath },
    encoding: "utf8",
  });
  return status === 0 ? { ...others, PATH: stdout.trim() } : env;
}
