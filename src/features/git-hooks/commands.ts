import type { Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";

export function defineHookCommand(program: Command): void {
  define(
    program,
    "hook <name> [args...]",
    "run one git hook; git calls this",
    "hook commit-msg .git/COMMIT_EDITMSG",
  ).action(lazily(async () => (await import("./hook-command.ts")).run));
}
