import { type Command, InvalidArgumentError } from "commander";
import { define, format, lazily } from "../../terminal/define.ts";

function parseCount(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give a whole number, such as 50.");
  return Number(value);
}

export function defineSuggestCommand(program: Command): void {
  define(
    program,
    "suggest [range]",
    "list the commits of A..B, or of this branch's history, that look like incidents",
    "suggest main..fix-cache",
  )
    .option("--limit <count>", "how many to show (default: 20, and all as JSON)", parseCount)
    .addOption(format())
    .action(lazily(async () => (await import("./suggest-command.ts")).run));
}
