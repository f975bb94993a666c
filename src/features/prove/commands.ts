import type { Command } from "commander";
import { commandNamed, define, format, lazily, many } from "../../terminal/define.ts";
import { PROJECT } from "../rules/guard-flags.ts";
import { withFixOptions, withProofOptions } from "./fix-flags.ts";

export function defineProveCommands(program: Command): void {
  const promote = define(
    program,
    "promote <id>",
    "give a pending incident its rule, in a new entry, and its guards; --fix proves them",
    'promote INC-7K3QXM --rule "Every cache key includes the locale." --fix 1a2b3c4',
  )
    .option("--rule <text>", "what prevents it")
    .option("--title <text>", "the new entry's title (default: the incident's)")
    .addOption(
      many("--path <glob>", "where it applies, from the top of the repository (default: the incident's paths)"),
    )
    .option("--body <text>", "how the rule was found; - reads standard input");
  withFixOptions(promote, "also write it into this rule, role or skill; a new name makes a rule").action(
    lazily(async () => (await import("./promote-command.ts")).run),
  );

  const rule = commandNamed(program, "rule");
  const prove = define(
    rule,
    "prove <name>",
    "say whether a rule still holds today; with --fix, that it accepts a fix and refuses its undoing",
    "rule prove cache-locale",
  ).option("--fix <commit>", "the commit, merge or A..B that fixed the bug");
  withProofOptions(prove)
    .option(...PROJECT)
    .addOption(format())
    .action(lazily(async () => (await import("./prove-command.ts")).run));
}
