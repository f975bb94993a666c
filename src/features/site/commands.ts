import type { Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";

export function defineSiteCommand(program: Command): void {
  define(program, "site", "write a static site that needs no server and no network", "site --out ../ledger-site")
    .requiredOption("--out <folder>", "where to write it")
    .action(lazily(async () => (await import("./site-command.ts")).run));
}
