import type { Command } from "commander";
import { define, lazily } from "../../terminal/define.ts";
import { HOOKED_AGENT_NAMES } from "../../tools/clients/registry.ts";

export function defineAgentCommand(program: Command): void {
  define(
    program,
    "agent <tool>",
    `answer one hook of ${HOOKED_AGENT_NAMES.join(", ").replace(/, (?!.*,)/, " or ")}; the tool calls this`,
    "agent claude <event.json",
  ).action(lazily(async () => (await import("./agent-command.ts")).run));
}
