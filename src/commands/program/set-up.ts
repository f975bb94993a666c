import type { Command } from "commander";
import { define, lazily } from "./define.ts";

export function defineSettingUp(program: Command): void {
  define(program, "init [folder]", "stage this release in a repository, and apply it", "init")
    .option("--stage-only", "stage it, and touch nothing else")
    .action(lazily(async () => (await import("../init.ts")).run));

  define(program, "demo", "play the whole loop in a scratch repository", "demo").action(
    lazily(async () => (await import("../demo.ts")).run),
  );
}
