import type { Command } from "commander";
import { define, format, lazily, many } from "../../terminal/define.ts";

export function definePackCommands(program: Command): void {
  const load = (): Promise<typeof import("./pack-command.ts")> => import("./pack-command.ts");
  const pack = define(program, "pack", "take another repository's rules, with their incidents", "pack list");
  define(
    pack,
    "add <name> <source>",
    "copy and stage the rules of a governed repository; #REF names a branch, tag or commit",
    "pack add org git@example.com:acme/rules.git#v2",
  )
    .addOption(many("--rule <name>", "take only this rule"))
    .option("--project <dir>", "take the rules of this folder of the source, in place of its workspace's")
    .addOption(format())
    .action(lazily(async () => (await load()).add));
  define(pack, "update [name]", "bring a pack, or all, up to date with its source", "pack update org")
    .option("--check", "write nothing, and exit 1 if a pack is behind")
    .addOption(format())
    .action(lazily(async () => (await load()).update));
  define(pack, "list", "list the packs, and check their checksums", "pack list")
    .addOption(format())
    .action(lazily(async () => (await load()).list));
  define(pack, "remove <name>", "remove a pack", "pack remove org").action(lazily(async () => (await load()).remove));
}
