import { type Command, InvalidArgumentError, Option } from "commander";
import { define, format, lazily } from "../../terminal/define.ts";
import { type ChosenColumns, COLUMN_PARTS, DATE_ORDERS, LESSON_UNITS } from "./lessons/choices.ts";

function withColumn(typed: string, earlier: ChosenColumns = {}): ChosenColumns {
  const [, key = "", name = ""] = /^(\w+)=(.+)$/s.exec(typed) ?? [];
  const part = COLUMN_PARTS.find((one) => one === key.toLowerCase());
  if (!part) throw new InvalidArgumentError(`Write it as title=NAME. The parts are ${COLUMN_PARTS.join(", ")}.`);
  return { ...earlier, [part]: [...(earlier[part] ?? []), name] };
}

export function defineImportCommand(program: Command): void {
  define(
    program,
    "import <paths...>",
    "bring in lessons from files, a folder or an export, or other tools' rules",
    "import LESSONS.md --dry-run",
  )
    .option("--dry-run", "show the plan, and write nothing")
    .addOption(new Option("--each <unit>", "what one lesson is, where that is in doubt").choices(LESSON_UNITS))
    .option("--under <words>", "read only the sections whose heading has these words, or the list with this key")
    .option("--column <part=name>", `the column that holds a part: ${COLUMN_PARTS.join(", ")}`, withColumn)
    .option("--no-header", "the first row of CSV or TSV is an incident; the columns are column1, column2 and so on")
    .addOption(new Option("--dates <order>", "how to read 03/04/2025").choices(DATE_ORDERS))
    .option("--language <tag>", "the language of a month's name that two languages share, such as pl")
    .option("--skip-bad-dates", "treat a date that can't be read as no date")
    .addOption(format())
    .action(lazily(async () => (await import("./import-command.ts")).run));
}
