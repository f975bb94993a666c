import { type Command, InvalidArgumentError } from "commander";
import { commandNamed, define, format, lazily, many } from "../../terminal/define.ts";
import { PROJECT, withGuardOptions } from "../rules/guard-flags.ts";

function parseSeconds(typed: string): number {
  if (!(Number(typed) > 0)) throw new InvalidArgumentError("Give a number of seconds above 0.");
  return Number(typed);
}

/** The options that `rule prove` and `promote --fix` share. */
function withProofOptions(command: Command): Command {
  return command
    .addOption(many("--keep <glob>", "files that stay while the fix is undone, or ignored ones that a command needs"))
    .option("--timeout <seconds>", "how long each run of a command may take (default: 300)", parseSeconds);
}

export function defineProveCommands(program: Command): void {
  const promote = define(
    program,
    "promote <id>",
    "give a pending incident its rule, in a new entry; with --fix, also a proved guard",
    'promote INC-7K3QXM --rule "Every cache key includes the locale." --fix 1a2b3c4 --verify "npm test"',
  )
    .option("--rule <text>", "what prevents it")
    .option("--into <name>", "also write it into this rule, role or skill; a new name makes a rule")
    .option("--project <folder>", "the project of that rule")
    .option("--title <text>", "the new entry's title (default: the incident's)")
    .addOption(
      many("--path <glob>", "where it applies, from the top of the repository (default: the incident's paths)"),
    )
    .option("--body <text>", "how the rule was found; - reads standard input")
    .option("--fix <commit>", "the commit or A..B that fixed it: keep its tests in a rule, and prove that rule");
  withProofOptions(withGuardOptions(promote))
    .option("--allow-unproved", "write the rule even if its proof fails, and say so in the entry")
    .action(lazily(async () => (await import("./promote-command.ts")).run));

  const rule = commandNamed(program, "rule");
  const prove = define(
    rule,
    "prove <name>",
    "show that a rule or a proposal accepts a fix and refuses its undoing",
    "rule prove cache-locale --fix 1a2b3c4",
  ).requiredOption("--fix <commit>", "the commit that fixed the bug, or a range A..B");
  withProofOptions(prove)
    .option(...PROJECT)
    .addOption(format())
    .action(lazily(async () => (await import("./prove-command.ts")).run));
}
