import { disablesGeminiHooks } from "../../../core/model/hook-files.ts";
import type { Agent, HookProtocol } from "../agent.ts";
import { type Answer, asPayload, asText, fileToolCall, type HookEvent, type Payload, shellToolCall } from "../event.ts";
import { forShOrPowerShell } from "../hook-commands.ts";
import { inJsonSettings } from "../hook-settings.ts";
import { mcpInJson } from "../mcp-settings.ts";

const TOOLS = "^(write_file|replace|run_shell_command)$";

/** Gemini shows a hook with no name as its whole command. */
const HOOK_NAME = "ledgerline";

/** Gemini escapes angle brackets in added context, and a model would copy the escapes into code. */
function withBracketNote(context = ""): string {
  return /[<>]/.test(context) ? `Below, &lt; and &gt; stand for plain angle brackets.\n\n${context}` : context;
}

const PROTOCOL: HookProtocol = {
  limitBytes: 9500,

  read(payload: Payload): HookEvent | undefined {
    const { hook_event_name: name, tool_name: tool } = payload;
    if (name === "SessionStart") return { kind: "start" };
    // The "auto" trigger fires at every turn, compressed or not. Forgetting then would refuse each retry for ever.
    if (name === "PreCompress") return payload.trigger === "manual" ? { kind: "forget" } : undefined;
    if (name === "BeforeAgent") return { kind: "prompt", text: asText(payload.prompt) ?? "" };
    if (name === "AfterTool" && asText(tool)?.startsWith("mcp_")) return { kind: "ran" };
    if (name === "AfterAgent") return { kind: "finish", wasBlocked: Boolean(payload.stop_hook_active) };
    if ((name !== "BeforeTool" && name !== "AfterTool") || !new RegExp(TOOLS).test(asText(tool) ?? ""))
      return undefined;
    const call = (tool === "run_shell_command" ? shellToolCall : fileToolCall)(asPayload(payload.tool_input));
    return call && { ...call, can: name === "BeforeTool" ? "refuse" : "tell" };
  },

  write({ hook_event_name: hookEventName }: Payload, { refusal, context }: Answer): object {
    if (refusal !== undefined) return { decision: "deny", reason: refusal };
    const takesContext = hookEventName === "SessionStart" || hookEventName === "AfterTool";
    return takesContext
      ? { hookSpecificOutput: { hookEventName, additionalContext: withBracketNote(context) } }
      : { systemMessage: context };
  },
};

export const gemini: Agent = {
  name: "gemini",
  projectPaths: [".gemini", "GEMINI.md"],
  shellVariables: ["GEMINI_CLI"],
  importingFile: "GEMINI.md",
  skipsGitHooks: "Gemini CLI empties core.hooksPath in its shell, as a safety measure, so git runs no hooks there.",
  hooks: inJsonSettings({
    ...PROTOCOL,
    settingsPath: ".gemini/settings.json",
    commands: (call) => ({ command: forShOrPowerShell(call) }),
    events: [
      { event: "SessionStart" },
      { event: "PreCompress" },
      { event: "BeforeAgent" },
      { event: "BeforeTool", matcher: TOOLS },
      // Nothing can be added to the context before a tool runs, so advice follows it.
      { event: "AfterTool", matcher: `${TOOLS}|^mcp_` },
      { event: "AfterAgent", timeout: 600_000 },
    ],
    handlerName: HOOK_NAME,
    takesComments: true,
    isSwitchedOff: disablesGeminiHooks,
  }),
  mcp: mcpInJson(".gemini/settings.json", "mcpServers"),
  launcher: {
    program: "gemini",
    interactiveTask: (task) => ["--prompt-interactive", task],
    headlessTask: (task) => ["--prompt", task],
    trustsByFolder: true,
  },
};
