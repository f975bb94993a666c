import { type Command, InvalidArgumentError } from "commander";
import { RUN_SECONDS } from "../../lib/base/limits.ts";
import { many } from "../../terminal/define.ts";
import { withGuardOptions } from "../rules/guard-flags.ts";

function parseSeconds(typed: string): number {
  if (!(Number(typed) > 0)) throw new InvalidArgumentError("Give a number of seconds above 0.");
  return Number(typed);
}

/** The options that `rule prove` shares with `--fix`. */
export function withProofOptions(command: Command): Command {
  return command
    .addOption(many("--keep <glob>", "files that stay while the fix is undone, or ignored ones that a command needs"))
    .option(
      "--timeout <seconds>",
      `how long each run of tests or a command may take (default: ${RUN_SECONDS})`,
      parseSeconds,
    );
}

/** Adds `--fix`, and the options that come with it. */
export function withFixOptions(
  command: Command,
  into = "with --fix: the rule to write (default: named by the title)",
): Command {
  command
    .option(
      "--fix <commit>",
      "the commit, merge or A..B that fixed it: find its tests, prove them, and keep them in a rule",
    )
    .option("--into <name>", into)
    .option("--project <folder>", "the project of that rule");
  return withProofOptions(withGuardOptions(command)).option(
    "--allow-unproved",
    "write the rule even if a guard given here fails its proof, and say so in the entry",
  );
}
