import type { SimpleCommand } from "../../../lib/formats/simple-commands.ts";
import { type GitArguments, gitCommandOf, hasOption, optionValues } from "./git-arguments.ts";

/** A call of git that runs hooks, or that changes which hooks run. */
export interface GitCall {
  action: string | undefined;
  /** The flag, setting or variable that bypasses the hooks, such as `--no-verify`. */
  skip: string | undefined;
  /** What to do instead, where leaving `skip` out is no answer. */
  way?: string;
  /** The arguments of each `cd` and `-C` before the command, in order. */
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

function skippingFlag(command: string, { options }: GitArguments): string | undefined {
  // Git takes any unambiguous start of a long option. In other commands -n is a dry run, or no diffstat.
  const skips = (name: string): boolean =>
    (name.length >= 9 && "--no-verify".startsWith(name)) || (name === "-n" && ["commit", "am"].includes(command));
  // The last of two opposite options wins.
  const last = options.findLast(({ name }) => skips(name) || name === "--verify");
  return last && skips(last.name) ? last.word : undefined;
}

function setsHooksPath(given: GitArguments): boolean {
  const { operands } = given;
  const at = operands.findIndex((word) => word.toLowerCase() === "core.hookspath");
  if (at < 0 || operands[0] === "get" || hasOption(given, /^--get/)) return false;
  return at + 1 < operands.length || operands[0] === "unset" || hasOption(given, /^--unset/);
}

/** `git history` and `git replay` make commits, and run no hook. Before git had them, each was a common alias for a log. */
function commitsWithoutHooks(command: string, given: GitArguments): boolean {
  const onlyPrints =
    hasOption(given, /^(?:-h|--help|--dry-run)$/) || optionValues(given, /^--ref-action$/).includes("print");
  if (command === "history") return !onlyPrints && /^(?:reword|split|fixup|drop|squash)$/.test(given.operands[0] ?? "");
  return command === "replay" && !onlyPrints && hasOption(given, /^--(?:onto|advance|revert)$/);
}

function gitCallOf(command: SimpleCommand): GitCall | undefined {
  const { program, args, variables } = command;
  if (program === "ledgerline" && args[0] === "uninstall" && !args.includes("--help"))
    return { action: undefined, skip: "uninstall", way: "ask a person to run it", folders: command.folders };
  const isOurMerge = program === "ledgerline" && args[0] === "merge";
  const git = gitCommandOf(isOurMerge ? { ...command, program: "git", args: ["merge"] } : command);
  if (!git) return undefined;
  const { name, given, globalWords, folders } = git;
  if (name === "config" && setsHooksPath(given)) return { action: undefined, skip: "core.hooksPath", folders };
  if (commitsWithoutHooks(name, given))
    return {
      action: undefined,
      skip: `git ${name}`,
      way: "use git commit --amend, git rebase or git cherry-pick",
      folders,
    };
  if (!RUNS_HOOKS.includes(name)) return undefined;
  const setting = globalWords.find((word) => /^(?:--config-env=)?core\.hookspath=/i.test(word));
  const skip = skippingFlag(name, given) ?? setting ?? variables.find((word) => SKIPPING_VARIABLE.test(word));
  return { action: ACTIONS.get(name), skip, folders };
}

export function gitCallsIn(commands: readonly SimpleCommand[]): GitCall[] {
  return commands.flatMap((command) => gitCallOf(command) ?? []);
}
