import type { Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";

export function defineTeam(program: Command): void {
  define(
    program,
    "dispatch <role> [task]",
    "start a role with the runtime, model and effort of .agents/orchestrator.md; - reads the task from standard input",
    'dispatch builder "Do ticket 12"',
  )
    .option("--print", "print the command, and start nothing")
    .action(lazily(async () => (await import("./dispatch-command.ts")).run));
  define(
    program,
    "tie <findings...>",
    "put agents' findings on one topic; while their claims differ, all are withheld",
    "tie staging-has-a-replica staging-has-no-replica --topic staging-replica",
  )
    .requiredOption("--topic <name>", "the topic that they share")
    .action(lazily(async () => (await import("../knowledge/remember-command.ts")).tie));
}
