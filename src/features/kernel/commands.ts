import type { Command } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";

export function defineRfcCommands(program: Command): void {
  const rfc = define(program, "rfc", "change the kernel by RFC", 'rfc new "Allow squash merges" --changes I3');
  define(rfc, "new <title>", "write and stage a draft RFC", 'rfc new "Allow squash merges" --changes I3')
    .addOption(many("--changes <invariants>", "the invariants that it changes, as I3 or I3,I4"))
    .action(lazily(async () => (await import("./rfc-command.ts")).create));
  define(rfc, "accept <number>", "mark an RFC accepted, and stage it", "rfc accept 4").action(
    lazily(async () => (await import("./rfc-command.ts")).accept),
  );
  define(rfc, "list", "list the RFCs", "rfc list")
    .addOption(format())
    .action(lazily(async () => (await import("./rfc-command.ts")).list));
  define(
    rfc,
    "bump <major> <file>",
    "set the kernel's MAJOR version, and stage the file",
    "rfc bump 2 kernel/invariants.md",
  ).action(lazily(async () => (await import("./rfc-command.ts")).bump));
}
