import type { Command } from "commander";
import { STATUSES } from "../../core/model/ledger/status.ts";
import { STATES } from "../../core/model/lessons/protection-words.ts";
import { SEARCH_KINDS } from "../../core/search/search-kinds.ts";
import { define, format, lazily, many } from "../../terminal/define.ts";

export function defineLookUpCommands(program: Command): void {
  define(program, "list", "list the entries, oldest first", "list --status pending")
    .addOption(many("--status <status>", `only these: ${STATES.join(", ")}`, [...new Set([...STATES, ...STATUSES])]))
    .addOption(many("--tag <tag>", "only entries with this tag"))
    .addOption(many("--path <path>", "only entries whose paths reach this file or folder"))
    .addOption(many("--field <key=value>", "only entries with this field"))
    .option("--since <date>", "only entries from this day or month on")
    .addOption(format())
    .action(lazily(async () => (await import("./list-command.ts")).run));

  define(program, "show <id>", "show one entry, with its state and what came after", "show INC-7K3QXM")
    .addOption(format())
    .action(lazily(async () => (await import("./show-command.ts")).run));

  define(program, "search <text...>", "search entries, rules, knowledge and RFCs", "search cache locale")
    .addOption(many("--kind <kind>", `only these: ${SEARCH_KINDS.join(", ")}`, SEARCH_KINDS))
    .option("--limit <count>", "how many results to show", "10")
    .addOption(format())
    .action(lazily(async () => (await import("./search-command.ts")).run));

  define(
    program,
    "why <subject>",
    "trace a path, FILE:LINE, a rule, an entry or an invariant to what lies behind it",
    "why db/migrations/0042.sql",
  )
    .addOption(format())
    .action(lazily(async () => (await import("./why-command.ts")).run));

  define(
    program,
    "stats",
    "say what was learned, what came back, and which guards need a look",
    "stats --since 2026-12",
  )
    .option("--since <date>", "count only from this day or month on")
    .addOption(format())
    .action(lazily(async () => (await import("./stats-command.ts")).run));
}
