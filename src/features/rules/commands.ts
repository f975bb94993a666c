import type { Command } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";
import { withGuardOptions, withProofOptions } from "./guard-flags.ts";

const PROJECT: [string, string] = ["--project <folder>", "a project's folder, for a rule of its own"];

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

export function defineRules(program: Command): void {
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
  const prove = define(
    rule,
    "prove <name>",
    "show that a rule or a proposal accepts a fix and refuses its undoing",
    "rule prove cache-locale --fix 1a2b3c4",
  ).requiredOption("--fix <commit>", "the commit that fixed the bug, or a range A..B");
  withProofOptions(prove)
    .option(...PROJECT)
    .addOption(format())
    .action(lazily(async () => (await import("../prove/prove-command.ts")).run));

  withRuleFields(
    define(program, "propose [name]", "write a rule for a person to approve", `propose ${example}`),
  ).action(lazily(async () => (await write()).propose));
  define(program, "approve <name>", "make a proposal a rule", "approve migrations").action(
    lazily(async () => (await write()).approve),
  );

  define(
    program,
    "remember <text>",
    "keep a fact, a fix or an agent's finding",
    'remember "Staging has no replica." --path "db/**"',
  )
    .option("--fix", "it is a condition and what solved it")
    .option("--finding", "an agent found it, so it is to be verified; automatic under an agent")
    .option("--topic <name>", "findings on one topic must agree")
    .option("--claim <text>", "what is compared with other findings (default: the text)")
    .addOption(many("--path <glob>", "where it applies"))
    .action(lazily(async () => (await import("../knowledge/remember-command.ts")).remember));

  define(
    program,
    "prefer <choice>",
    "keep a preference, which forbids nothing",
    "prefer pnpm --over npm --topic package-manager",
  )
    .option("--over <other>", "what it is preferred to")
    .option("--topic <name>", "it retires the earlier preference on this topic")
    .option("--personal", "keep it for yourself, outside the repository")
    .addOption(many("--path <glob>", "where it applies"))
    .action(lazily(async () => (await import("../knowledge/remember-command.ts")).prefer));
}
