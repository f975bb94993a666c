import { type Command, Option } from "commander";
import { define, format, lazily } from "../../terminal/define.ts";
import { DATE_ORDERS, LESSON_UNITS } from "./lessons/choices.ts";

export function defineImportCommand(program: Command): void {
  define(
    program,
    "import <path>",
    "bring in lessons from a file, a folder or an export, or other tools' rules",
    "import LESSONS.md --dry-run",
  )
    .option("--dry-run", "show the plan, and write nothing")
    .addOption(new Option("--each <unit>", "what one lesson is, where that is in doubt").choices(LESSON_UNITS))
    .addOption(new Option("--dates <order>", "how to read 03/04/2025").choices(DATE_ORDERS))
    .addOption(format())
    .action(lazily(async () => (await import("./import-command.ts")).run));
}
