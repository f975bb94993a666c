import type { Command } from "commander";
import { STATUSES } from "../../ledger/status.ts";
import { define, format, lazily, many } from "./define.ts";

export function defineLookingUp(program: Command): void {
  define(program, "list", "list the entries, oldest first", "list --status pending")
    .addOption(many("--status <status>", `only these: ${STATUSES.join(", ")}`, STATUSES))
    .addOption(many("--tag <tag>", "only entries with this tag"))
    .addOption(many("--path <path>", "only entries whose paths reach this file or folder"))
    .addOption(format())
    .action(lazily(async () => (await import("../list.ts")).run));

  define(program, "show <id>", "show one entry, with its status and what came after", "show INC-7K3QXM")
    .addOption(format())
    .action(lazily(async () => (await import("../show.ts")).run));
}
