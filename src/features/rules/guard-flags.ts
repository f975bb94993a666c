import { type Command, Option } from "commander";
import { GUARD_KINDS } from "../../core/guards/registry.ts";
import { many } from "../../terminal/define.ts";

/** Adds the flag of each kind of guard that has one, and one for each setting beside a guard. `guardItemsOf` reads them. */
export function withGuardOptions(command: Command): Command {
  for (const { key, flag, choices } of GUARD_KINDS)
    if (flag) command.addOption(many(`--${key} <${flag.argument}>`, flag.help, choices));
  return command
    .addOption(many("--in <glob>", "where the guards given here apply, in place of the rule's paths"))
    .addOption(new Option("--level <level>", "whether they refuse or only warn").choices(["error", "warn"]))
    .option("--exceptions", "let a person excuse a finding with a reason (the default in a new rule)")
    .option("--no-exceptions", "let nothing excuse a finding")
    .addOption(many("--catches <text>", "a sample that the pattern must refuse"))
    .addOption(many("--spares <text>", "a sample that the pattern must accept"));
}

export const PROJECT: [string, string] = ["--project <folder>", "a project's folder, for a rule of its own"];
