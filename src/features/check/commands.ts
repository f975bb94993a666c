import { type Command, Option } from "commander";
import { define, format, lazily } from "../../terminal/define.ts";
import { FORGE_NAMES } from "../../tools/forges/registry.ts";

export const MESSAGE_OPTION: [string, string] = [
  "--message <file>",
  "judge this file as the message that will land the change; - reads standard input",
];

export function defineCheckCommands(program: Command): void {
  define(
    program,
    "check [range]",
    "judge what is staged, or the range A..B",
    "check main..HEAD --message description.md",
  )
    .option(...MESSAGE_OPTION)
    .addOption(format(...FORGE_NAMES))
    .action(lazily(async () => (await import("./check-command.ts")).run));

  define(program, "audit [ref]", "judge a branch's whole history, step by step", "audit main")
    .addOption(format(...FORGE_NAMES))
    .action(lazily(async () => (await import("./audit-command.ts")).run));

  define(
    program,
    "verify [paths...]",
    "run kept tests and verify commands for what has changed, for paths or for a range A..B",
    "verify",
  )
    .option("--all", "run every test and command")
    .addOption(new Option("--range <range>", "run the target's commands for what A..B touches").conflicts("all"))
    .addOption(format())
    .action(lazily(async () => (await import("./verify-command.ts")).run));
}
