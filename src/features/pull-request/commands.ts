import type { Command } from "commander";
import { define, format, lazily } from "../../terminal/define.ts";
import { FORGE_NAMES } from "../../tools/forges/registry.ts";
import { MESSAGE_OPTION } from "../check/commands.ts";

export function definePullRequestCommands(program: Command): void {
  define(program, "ci", "judge the pull request, merge queue or push that a forge's job runs for", "ci")
    .addOption(format(...FORGE_NAMES).default(undefined))
    .action(lazily(async () => (await import("./ci-command.ts")).run));

  define(program, "comment", "keep the reviewer's page as one comment, from a pull request's job", "comment").action(
    lazily(async () => (await import("./comment-command.ts")).run),
  );

  define(program, "report <range>", "write the reviewer's page, in Markdown", "report main..HEAD")
    .option(...MESSAGE_OPTION)
    .addOption(format())
    .action(lazily(async () => (await import("./report-command.ts")).run));
}
