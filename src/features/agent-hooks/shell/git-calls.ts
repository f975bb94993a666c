import { type SimpleCommand, simpleCommandsIn } from "../../../lib/formats/simple-commands.ts";

/** A call of git that runs hooks, or that changes which hooks run. */
export interface GitCall {
  action: string | undefined;
  /** The word by which it gets past the hooks. */
  skip: string | undefined;
  /** Each `cd` and `-C` that leads to where it runs. */
  folders: string[];
}

const ACTIONS = new Map([
  ["commit", "commit"],
  ["merge", "merge"],
  ["pull", "merge"],
  ["push", "push"],
]);
const RUNS_HOOKS = [...ACTIONS.keys(), "am", "rebase", "cherry-pick", "revert"];
const SKIPPING_VARIABLE =
  /^(?:HUSKY=0|LEDGERLINE_SKIP=.+|LEFTHOOK=(?:0|false)|(?:LEFTHOOK_EXCLUDE|SKIP)=.*ledgerline.*|GIT_CONFIG_\w+=.*core\.hookspath.*)$/is;
const TAKES_VALUE =
  /^--(?:message|file|author|date|trailer|template|reuse-message|reedit-message|fixup|squash|push-option)$/;

function skippingFlag(name: string, args: readonly string[]): string | undefined {
  let found: string | undefined;
  for (let at = 0; at < args.length && args[at] !== "--"; at++) {
    const word = args[at] ?? "";
    // Git takes any unambiguous start of a long option, and the last of two opposite ones.
    if (word.length >= 9 && "--no-verify".startsWith(word)) found = word;
    else if (word === "--verify") found = undefined;
    else if (TAKES_VALUE.test(word) || /^-[^-mFCctuS]*[mFCct]$/.test(word)) at++;
    // Elsewhere -n is a dry run, or no diffstat.
    if ((name === "commit" || name === "am") && /^-[^-mFCctuS]*n/.test(word)) found = word;
  }
  return found;
}

function setsHooksPath(args: readonly string[]): boolean {
  const at = args.findIndex((word) => word.toLowerCase() === "core.hookspath");
  if (at < 0 || args.some((word) => /^(?:--)?get/.test(word))) return false;
  return args.slice(at + 1).some((word) => !word.startsWith("-")) || args.some((word) => /^(?:--)?unset/.test(word));
}

/** A command of git's, split at its name. */
export interface GitWords {
  /** Git's own options, before the name. */
  options: string[];
  name: string;
  rest: string[];
  folders: string[];
}

export function gitWordsOf({ program, args, folders: from }: SimpleCommand): GitWords | undefined {
  if (program !== "git") return undefined;
  const folders = [...from];
  let at = 0;
  for (; args[at]?.startsWith("-"); at++) {
    if (args[at] === "-C") folders.push(args[at + 1] ?? "");
    if (/^(?:-[cC]|--(?:git-dir|work-tree|namespace|config-env))$/.test(args[at] ?? "")) at++;
  }
  return { options: args.slice(0, at), name: args[at] ?? "", rest: args.slice(at + 1), folders };
}

export function gitCallOf(command: SimpleCommand): GitCall | undefined {
  const { program, args, variables } = command;
  if (program === "ledgerline" && args[0] === "uninstall" && !args.includes("--help"))
    return { action: undefined, skip: "uninstall", folders: command.folders };
  const isOurMerge = program === "ledgerline" && args[0] === "merge";
  const words = gitWordsOf(isOurMerge ? { ...command, program: "git", args: ["merge"] } : command);
  if (!words) return undefined;
  const { options, name, rest, folders } = words;
  if (name === "config" && setsHooksPath(rest)) return { action: undefined, skip: "core.hooksPath", folders };
  if (!RUNS_HOOKS.includes(name)) return undefined;
  const setting = options.find((word) => /^(?:--config-env=)?core\.hookspath=/i.test(word));
  const skip = skippingFlag(name, rest) ?? setting ?? variables.find((word) => SKIPPING_VARIABLE.test(word));
  return { action: ACTIONS.get(name), skip, folders };
}

export function gitCallsIn(script: string): GitCall[] {
  return simpleCommandsIn(script).flatMap((command) => gitCallOf(command) ?? []);
}
