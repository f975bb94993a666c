import type { Command } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";

export function defineContextCommand(program: Command): void {
  define(
    program,
    "context",
    "print the rules that apply; with no selector, what an agent starts with",
    "context --path db/migrations/0042.sql",
  )
    .addOption(many("--path <path>", "what applies to this file, which need not exist"))
    .addOption(many("--action <action>", "what applies to commit, merge, push and so on"))
    .option("--query <question>", "what answers this question")
    .option("--role <role>", "add this role's contract")
    .option("--project <folder>", "as if run in this folder")
    .option("--budget <bytes>", "trim from the bottom to fit; requirements always stay")
    .addOption(format())
    .action(lazily(async () => (await import("./context-command.ts")).run));
}
