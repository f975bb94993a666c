import { type Command, InvalidArgumentError, Option } from "commander";
import { GUARD_KINDS } from "../../core/guards/registry.ts";
import { many } from "../../terminal/define.ts";

/** Adds a flag for each kind of guard, and one for each setting beside a guard. `guardItemsOf` reads them. */
export function withGuardOptions(command: Command): Command {
  for (const { flag } of GUARD_KINDS) command.addOption(many(flag.usage, flag.help, flag.choices));
  return command
    .addOption(many("--in <glob>", "where the guards given here apply, in place of the rule's paths"))
    .addOption(new Option("--level <level>", "whether they refuse or only warn").choices(["error", "warn"]))
    .option("--exceptions", "let a person excuse a finding with a reason (the default in a new rule)")
    .option("--no-exceptions", "let nothing excuse a finding")
    .addOption(many("--catches <text>", "a sample that the pattern must refuse"))
    .addOption(many("--spares <text>", "a sample that the pattern must accept"));
}

function parseSeconds(typed: string): number {
  if (!(Number(typed) > 0)) throw new InvalidArgumentError("Give a number of seconds above 0.");
  return Number(typed);
}

/** The options that `rule prove` and `promote --fix` share. */
export function withProofOptions(command: Command): Command {
  return command
    .addOption(many("--keep <glob>", "files that stay while the fix is undone, or ignored ones that a command needs"))
    .option("--timeout <seconds>", "how long each run of a command may take (default: 300)", parseSeconds);
}
