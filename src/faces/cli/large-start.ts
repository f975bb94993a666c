import type { Command } from "commander";

const RULE_WRITERS = ["import", "approve", "promote", "rule add", "rule edit", "pack add", "pack update"];

/** Makes each command that writes rules warn if an agent's starting context has become too large. */
export function warnOfLargeStart(program: Command): void {
  let warn: (() => Promise<void>) | undefined;
  program
    .hook("preAction", async (_, command) => {
      const words = command.parent === program ? command.name() : `${command.parent?.name()} ${command.name()}`;
      if (!RULE_WRITERS.includes(words)) return;
      const { openProject } = await import("../../terminal/open-project.ts");
      const { printStderr } = await import("../../terminal/print.ts");
      const compare = await (await import("../../features/context/start-size.ts")).watchStartSize(await openProject());
      warn = async () => {
        const warning = await compare(await openProject());
        if (warning) printStderr(warning);
      };
    })
    .hook("postAction", () => warn?.());
}
