import type { Command } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";
import { PROJECT, withGuardOptions } from "./guard-flags.ts";

function withRuleFields(command: Command): Command {
  command
    .option(...PROJECT)
    .option("--title <text>", "its name in the trigger index")
    .option("--trigger <text>", "when it applies, in a line")
    .option("--body <markdown>", "its text; - reads standard input; without it, a terminal opens the editor")
    .addOption(many("--path <glob>", "where it applies, from the project's folder"))
    .addOption(many("--action <action>", "when it applies: commit, merge, push and so on"))
    .option("--always", "load it at every start")
    .option("--topic <name>", "what it decides; no project rule or preference may then take that topic")
    .addOption(many("--from <id>", "the incident behind it"));
  return withGuardOptions(command);
}

export function defineRuleCommands(program: Command): void {
  const write = (): Promise<typeof import("./write-command.ts")> => import("./write-command.ts");
  const read = (): Promise<typeof import("./read-command.ts")> => import("./read-command.ts");
  const example =
    'migrations --path "db/migrations/**" --forbid edit,delete --body "Never edit a migration that has shipped."';
  const rule = define(program, "rule", "write, read and try out rules", "rule list");
  withRuleFields(
    define(rule, "add [name]", "write and stage a rule; under an agent, a proposal", `rule add ${example}`),
  ).action(lazily(async () => (await write()).add));
  withRuleFields(
    define(
      rule,
      "edit <name>",
      "change what flags name (a guard is added, unless --guard names one), or open the editor",
      'rule edit migrations --trigger "Changing a migration"',
    ),
  )
    .option("--guard <which>", "the guard to replace or to give settings: its number in rule show, or KIND:VALUE")
    .addOption(many("--remove-guard <which>", "take a guard away: its number in rule show, or KIND:VALUE"))
    .action(lazily(async () => (await write()).edit));
  define(rule, "remove <name>", "remove a rule or a proposal", "rule remove migrations")
    .option(...PROJECT)
    .action(lazily(async () => (await write()).remove));
  define(rule, "list", "list the rules and the proposals", "rule list")
    .option(...PROJECT)
    .addOption(format())
    .action(lazily(async () => (await read()).list));
  define(
    rule,
    "show <name>",
    "show a rule's guards by number, what will bind, and what only advises",
    "rule show migrations",
  )
    .option(...PROJECT)
    .addOption(format())
    .action(lazily(async () => (await read()).show));
  define(rule, "scan [name]", "list today's violations of a rule, or of all", "rule scan migrations")
    .option(...PROJECT)
    .addOption(format("github", "gitlab"))
    .action(lazily(async () => (await import("./scan-command.ts")).run));
  define(
    rule,
    "test <name> [range]",
    "list the past commits that a rule or a proposal would have refused",
    "rule test migrations v1.0..main",
  )
    .option(...PROJECT)
    .addOption(format())
    .action(lazily(async () => (await import("./test-command.ts")).run));

  withRuleFields(
    define(program, "propose [name]", "write a rule for a person to approve", `propose ${example}`),
  ).action(lazily(async () => (await write()).propose));
  define(program, "approve <name>", "make a proposal a rule", "approve migrations").action(
    lazily(async () => (await write()).approve),
  );
}
