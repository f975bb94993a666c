import { type Command, Option } from "commander";
import { define, format, lazily } from "../../terminal/define.ts";
import { FORGE_NAMES } from "../../tools/forges/registry.ts";

export function defineJudging(program: Command): void {
  const message = "judge this file as the message that will land the change; - reads standard input";
  define(
    program,
    "check [range]",
    "judge what is staged, or the range A..B",
    "check main..HEAD --message description.md",
  )
    .option("--message <file>", message)
    .addOption(format(...FORGE_NAMES))
    .action(lazily(async () => (await import("./check-command.ts")).run));

  define(program, "audit [ref]", "judge a branch's whole history, step by step", "audit main")
    .addOption(format(...FORGE_NAMES))
    .action(lazily(async () => (await import("./audit-command.ts")).run));

  define(program, "ci", "judge the pull request, merge queue or push that a forge's job runs for", "ci")
    .addOption(format(...FORGE_NAMES).default(undefined))
    .action(lazily(async () => (await import("../pull-request/ci-command.ts")).run));

  define(program, "report <range>", "write the reviewer's page, in Markdown", "report main..HEAD")
    .option("--message <file>", message)
    .addOption(format())
    .action(lazily(async () => (await import("../pull-request/report-command.ts")).run));

  define(
    program,
    "verify [paths...]",
    "run the rules' verify commands for what has changed, for paths or for a range A..B",
    "verify",
  )
    .option("--all", "run every command")
    .addOption(new Option("--range <range>", "run the target's commands for what A..B touches").conflicts("all"))
    .addOption(format())
    .action(lazily(async () => (await import("./verify-command.ts")).run));

  define(
    program,
    "hook <name> [args...]",
    "run one git hook; git calls this",
    "hook commit-msg .git/COMMIT_EDITMSG",
  ).action(lazily(async () => (await import("../git-hooks/hook-command.ts")).run));
}
