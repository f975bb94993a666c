import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";

/*
 * Settings files are committed, so one command must serve every system. On Windows a client runs it in PowerShell or
 * cmd.exe, with no sh on the PATH. Git has an sh of its own there, and runs an alias in it, at the repository's top.
 */

/** One hook's call of `ledgerline agent NAME`. */
export interface HookCall {
  agentName: string;
  /** The JSON to print if that call fails. Some agents treat a failing hook as a refusal, so no command may fail. */
  notice: string;
}

export const GIT_ROOT = "$(git rev-parse --show-toplevel)";

/** With `rootVariable`, in which the agent names the top of the project, git is not asked. */
function launcherCall(agentName: string, rootVariable?: string): string {
  return `sh "${rootVariable ? `\${${rootVariable}:-${GIT_ROOT}}` : GIT_ROOT}/${LAUNCHER_PATH}" agent ${agentName}`;
}

export function forSh({ agentName, notice }: HookCall): string {
  return `${launcherCall(agentName)} || echo '${notice}'`;
}

/** The arguments with which git runs a script. In a linked worktree git would tie it to that one repository. */
export function gitAliasArguments(script: string): [string, string, string] {
  return ["-c", `alias.ledgerline-sh=!unset GIT_DIR GIT_WORK_TREE; ${script}`, "ledgerline-sh"];
}

/**
 * One simple command that sh, cmd.exe and PowerShell read alike, since its quotes hold no `"`, `$`, `%` or backtick.
 * `skipIf` is an sh test, with none of those either.
 */
export function forAnyShell({ agentName, notice }: HookCall, skipIf?: string): string {
  const print = notice === "" ? "true" : `printf '${notice.replaceAll('"', "\\042")}'`;
  const steps = [skipIf, `sh ${LAUNCHER_PATH} agent ${agentName}`, print];
  const [flag, alias, name] = gitAliasArguments(steps.filter(Boolean).join(" || "));
  return `git ${flag} "${alias}" ${name}`;
}

export function forPowerShell(call: HookCall, skipIf?: string): string {
  return `${forAnyShell(call, skipIf)}; exit 0`;
}

/**
 * One line with a half for each shell, so that sh starts no further process. PowerShell takes all from `--%` to the
 * first `|` as text, and sh takes all from `#` as a comment.
 */
export function forShOrPowerShell(call: HookCall, rootVariable?: string): string {
  const inSh = `if ! ${launcherCall(call.agentName, rootVariable)}; then echo '${call.notice}'; fi`;
  return `echo --% >/dev/null; ${inSh} # | Out-Null; ${forPowerShell(call)}`;
}
