import { Argument, type Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";

export function defineCompletion(program: Command): void {
  define(program, "completion", "print the script that makes Tab complete in a shell", "completion zsh")
    .addArgument(new Argument("<shell>", "the shell that will read it").choices(["bash", "zsh", "fish", "powershell"]))
    // At each Tab, the script calls this command again, with "complete --" and the words typed so far.
    .allowExcessArguments()
    .action(lazily(async () => (await import("./completion-command.ts")).run));
}
