import type { Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";

export function defineDispatchCommand(program: Command): void {
  define(
    program,
    "dispatch <role> [task]",
    "start a role with the runtime, model and effort of .agents/orchestrator.md; - reads the task from standard input",
    'dispatch builder "Do ticket 12"',
  )
    .option("--worktree", "give it a checkout and a branch of its own, which start at HEAD")
    .option("--print", "print the command, and start nothing")
    .action(lazily(async () => (await import("./dispatch-command.ts")).run));
}
