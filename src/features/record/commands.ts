import { type Command, Option } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";
import { withFixOptions } from "../prove/fix-flags.ts";

export function defineRecordCommands(program: Command): void {
  const add = define(
    program,
    "add",
    "record an incident, stage it with the index, and print its ID",
    'add --title "Cache key missed the locale" --rule "Every cache key includes the locale."',
  )
    .option("--title <text>", "what broke (default: the subject of --fix); with neither, a terminal asks")
    .option("--rule <text>", "what prevents it; without it the entry is pending")
    .addOption(many("--path <glob>", "where it applies, from the top of the repository"))
    .addOption(many("--tag <tag>", "a label to list it by"))
    .addOption(many("--field <key=value>", "a field to keep, such as severity=high"))
    .option("--body <text>", "the story; - reads standard input")
    .option("--date <day>", "when it happened, as 2026-12-25 (default: the day of --fix, or today)")
    .addOption(many("--promotes <id>", "a pending entry that now has its rule"))
    .addOption(many("--supersedes <id>", "an entry that this one replaces"))
    .addOption(many("--withdraws <id>", "an entry whose lesson was wrong"))
    .addOption(many("--recurs <id>", "an entry whose incident happened again"))
    .addOption(many("--corrects <id>", "an entry that takes this --title, --field or --tag"))
    .addOption(many("--redacts <id>", "an entry to take tokens or --remove's text out of, or that you have edited"))
    .addOption(many("--remove <text>", "with --redacts: text to take out of the entry and of every copy"))
    .option("--amend <id>", "change this draft, in place of adding an entry");
  withFixOptions(add)
    .addOption(format())
    .action(lazily(async () => (await import("./add-command.ts")).run));

  const merge = define(
    program,
    "merge <branch>",
    "merge a branch and record what was learned, in one go",
    'merge fix-cache --title "Cache key missed the locale"',
  )
    .addOption(new Option("--none", "nothing new was learned").conflicts(["title", "rule", "fix"]))
    .option("--title <text>", "what broke")
    .option("--rule <text>", "what prevents it")
    .addOption(many("--path <glob>", "where it applies"))
    .option("--body <text>", "the story")
    .option("-m, --message <text>", "the merge's message");
  withFixOptions(merge).action(lazily(async () => (await import("./merge-command.ts")).run));

  define(
    program,
    "settle [commit] [line...]",
    "supply a past commit's line, or waive a finding, without rewriting history",
    "settle 1a2b3c4 none",
  )
    .option("--waive <code>", "turn this finding on that commit into a warning")
    .option("--all", "waive all that an audit reports and no command repairs; with --waive, all with that code")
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

  define(program, "index", "rebuild the derived files from the working tree", "index --check")
    .option("--check", "write nothing, and exit 1 if one is stale")
    .addOption(new Option("--stage", "build them from what is staged, and stage them").conflicts("check"))
    .addOption(format())
    .action(lazily(async () => (await import("./index-command.ts")).run));
}
