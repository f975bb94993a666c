import type { Command } from "commander";
import { define, format, lazily } from "./define.ts";

export function defineJudging(program: Command): void {
  define(program, "check", "judge what is staged", "check --format json")
    .addOption(format())
    .action(lazily(async () => (await import("../check.ts")).run));

  define(
    program,
    "hook <name> [args...]",
    "run one git hook; git calls this",
    "hook commit-msg .git/COMMIT_EDITMSG",
  ).action(lazily(async () => (await import("../hook.ts")).run));
}
