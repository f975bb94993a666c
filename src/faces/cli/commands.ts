import { Argument, type Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";

/** The commands that serve the CLI or MCP themselves, and belong to no feature. */
export function defineFaceCommands(program: Command): void {
  define(program, "mcp", "serve context, search, record and propose over MCP; the client starts this", "mcp").action(
    lazily(async () => (await import("./mcp-command.ts")).run),
  );

  define(program, "completion", "print the script that makes Tab complete in a shell", "completion zsh")
    .addArgument(new Argument("<shell>", "the shell that will read it").choices(["bash", "zsh", "fish", "powershell"]))
    // At each Tab, the script calls this command again, with "complete --" and the words typed so far.
    .allowExcessArguments()
    .action(lazily(async () => (await import("./completion-command.ts")).run));
}
