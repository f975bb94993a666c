import type { Command } from "commander";
import { define, lazily, many } from "../../terminal/define.ts";

export function defineKnowledgeCommands(program: Command): void {
  define(
    program,
    "remember <text>",
    "keep a fact, a fix or an agent's finding",
    'remember "Staging has no replica." --path "db/**"',
  )
    .option("--fix", "it is a condition and what solved it")
    .option("--finding", "an agent found it, so it is to be verified; automatic under an agent")
    .option("--topic <name>", "the claims of findings on one topic must agree")
    .option("--claim <text>", "the answer in a word or two, which is compared with the other claims on its topic")
    .addOption(many("--path <glob>", "where it applies"))
    .action(lazily(async () => (await import("./remember-command.ts")).remember));

  define(
    program,
    "prefer <choice>",
    "keep a preference, which forbids nothing",
    "prefer pnpm --over npm --topic package-manager",
  )
    .option("--over <other>", "what it is preferred to; it retires a preference for that")
    .option("--topic <name>", "it retires the earlier preference on this topic")
    .option("--personal", "keep it for yourself, outside the repository")
    .addOption(many("--path <glob>", "where it applies"))
    .action(lazily(async () => (await import("./remember-command.ts")).prefer));

  define(
    program,
    "tie <findings...>",
    "say that agents' findings contradict each other; all are withheld while their claims differ",
    "tie staging-has-a-replica staging-has-no-replica --topic staging-replica",
  )
    .requiredOption("--topic <name>", "the topic that they share")
    .action(lazily(async () => (await import("./remember-command.ts")).tie));
}
