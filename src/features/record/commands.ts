import { type Command, InvalidArgumentError, Option } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";
import { DATE_ORDERS, LESSON_UNITS } from "../import/lessons/choices.ts";
import { withGuardOptions, withProofOptions } from "../rules/guard-flags.ts";

function parseCount(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give a whole number, such as 50.");
  return Number(value);
}

export function defineRecording(program: Command): void {
  define(
    program,
    "add",
    "record an incident, stage it with the index, and print its ID",
    'add --title "Cache key missed the locale" --rule "Every cache key includes the locale."',
  )
    .option("--title <text>", "what broke; without it, a terminal asks and opens the editor")
    .option("--rule <text>", "what prevents it; without it the entry is pending")
    .addOption(many("--path <glob>", "where it applies, from the top of the repository"))
    .addOption(many("--tag <tag>", "a label to list it by"))
    .option("--body <text>", "the story; - reads standard input")
    .option("--date <day>", "when it happened, as 2026-12-25 (default: today)")
    .addOption(many("--promotes <id>", "a pending entry that now has its rule"))
    .addOption(many("--supersedes <id>", "an entry that this one replaces"))
    .addOption(many("--withdraws <id>", "an entry whose lesson was wrong"))
    .addOption(many("--recurs <id>", "an entry whose incident happened again"))
    .addOption(many("--redacts <id>", "an entry to take tokens or --remove's text out of, or that you have edited"))
    .addOption(many("--remove <text>", "with --redacts: text to take out of the entry and of every copy"))
    .option("--amend <id>", "change this draft, in place of adding an entry")
    .addOption(format())
    .action(lazily(async () => (await import("./add-command.ts")).run));

  const promote = define(
    program,
    "promote <id>",
    "give a pending incident its rule, in a new entry; with --fix, also a proved guard",
    'promote INC-7K3QXM --rule "Every cache key includes the locale." --fix 1a2b3c4 --verify "npm test"',
  )
    .option("--rule <text>", "what prevents it")
    .option("--into <name>", "also write it into this rule, role or skill; a new name makes a rule")
    .option("--project <folder>", "the project of that rule")
    .option("--title <text>", "the new entry's title (default: the incident's)")
    .addOption(
      many("--path <glob>", "where it applies, from the top of the repository (default: the incident's paths)"),
    )
    .option("--body <text>", "how the rule was found; - reads standard input")
    .option("--fix <commit>", "the commit or A..B that fixed it: keep its tests in a rule, and prove that rule");
  withProofOptions(withGuardOptions(promote))
    .option("--allow-unproved", "write the rule even if its proof fails, and say so in the entry")
    .action(lazily(async () => (await import("../prove/promote-command.ts")).run));

  define(
    program,
    "merge <branch>",
    "merge a branch and record what was learned, in one go",
    'merge fix-cache --title "Cache key missed the locale"',
  )
    .addOption(new Option("--none", "nothing new was learned").conflicts(["title", "rule"]))
    .option("--title <text>", "what broke")
    .option("--rule <text>", "what prevents it")
    .addOption(many("--path <glob>", "where it applies"))
    .option("--body <text>", "the story")
    .option("-m, --message <text>", "the merge's message")
    .action(lazily(async () => (await import("./merge-command.ts")).run));

  define(
    program,
    "suggest [range]",
    "list the commits of A..B, or of this branch's history, that look like incidents",
    "suggest main..fix-cache",
  )
    .option("--limit <count>", "how many to show (default: 20, and all as JSON)", parseCount)
    .addOption(format())
    .action(lazily(async () => (await import("../suggest/suggest-command.ts")).run));

  define(
    program,
    "settle <commit> [line...]",
    "supply a past commit's line, or waive a finding, without rewriting history",
    "settle 1a2b3c4 none",
  )
    .option("--waive <code>", "turn this finding on that commit into a warning")
    .option("--why <text>", "the reason for the waiver")
    .option("-m, --message <text>", "the commit's message, above the lines that settle")
    .action(lazily(async () => (await import("./settle-command.ts")).run));

  define(
    program,
    "restore <entries...>",
    "put back entries that landed, or that an aborted merge discarded, and stage them with the index; ID@COMMIT takes that commit's text",
    "restore INC-7K3QXM --commit",
  )
    .option("--commit", "also commit them, and nothing else")
    .action(lazily(async () => (await import("./restore-command.ts")).run));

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
    .action(lazily(async () => (await import("../import/import-command.ts")).run));

  define(program, "index", "rebuild the derived files from the working tree", "index --check")
    .option("--check", "write nothing, and exit 1 if one is stale")
    .addOption(new Option("--stage", "build them from what is staged, and stage them").conflicts("check"))
    .addOption(format())
    .action(lazily(async () => (await import("./index-command.ts")).run));
}
