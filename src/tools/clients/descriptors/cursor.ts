import { writeYaml } from "../../../lib/formats/yaml/write-yaml.ts";
import type { Agent, HookProtocol } from "../agent.ts";
import { type Answer, asPayload, asText, type HookEvent, type Payload } from "../event.ts";
import { forAnyShell } from "../hook-commands.ts";
import { inJsonSettings } from "../hook-settings.ts";
import { mcpInJson } from "../mcp-settings.ts";
import { toolCallOf } from "./claude.ts";

const TOOLS = "Write|Delete|Shell";

const PROTOCOL: HookProtocol = {
  limitBytes: 9500,

  read(payload: Payload): HookEvent | undefined {
    const { hook_event_name: name, status, loop_count: loops } = payload;
    if (name === "sessionStart") return { kind: "start" };
    if (name === "preCompact") return { kind: "forget" };
    if (name === "beforeSubmitPrompt") return { kind: "prompt", text: asText(payload.prompt) ?? "" };
    // Answering a turn that the user aborted would restart the agent.
    if (name === "stop") return status === "completed" ? { kind: "finish", wasBlocked: Boolean(loops) } : undefined;
    if (name !== "preToolUse" && name !== "postToolUse") return undefined;
    const call = toolCallOf(payload.tool_name, asPayload(payload.tool_input));
    if (!call && name === "postToolUse") return { kind: "ran" };
    return call && { ...call, can: name === "preToolUse" ? "refuse" : "tell" };
  },

  write({ hook_event_name: name }: Payload, { refusal, context }: Answer): object | undefined {
    if (name === "beforeSubmitPrompt") return { continue: true };
    if (name === "stop") return { followup_message: refusal };
    if (refusal !== undefined) return { permission: "deny", user_message: refusal, agent_message: refusal };
    // Cursor's schema has no answer that only warns, and one with no `permission` blocks the call. `postToolUse` warns.
    if (name === "preToolUse") return undefined;
    return name === "preCompact" ? { user_message: context } : { additional_context: context };
  },
};

export const cursor: Agent = {
  name: "cursor",
  projectPaths: [".cursor", ".cursorrules"],
  shellVariables: ["CURSOR_AGENT"],
  // Cursor runs Claude Code's hooks only with a setting on, and its cloud agents never do.
  hooks: inJsonSettings({
    ...PROTOCOL,
    settingsPath: ".cursor/hooks.json",
    // On Windows Cursor pipes its input into the command's first program, in PowerShell.
    commands: (call) => ({ command: forAnyShell(call) }),
    events: [
      { event: "sessionStart" },
      { event: "preCompact" },
      { event: "beforeSubmitPrompt" },
      { event: "preToolUse", matcher: TOOLS },
      { event: "postToolUse", matcher: `${TOOLS}|MCP:.*` },
      { event: "stop", timeout: 600 },
    ],
    flat: { timeoutKey: "timeout" },
  }),
  isCaller: (payload) => payload.cursor_version !== undefined,
  ruleFiles: {
    folder: ".cursor/rules/ledgerline",
    ending: ".mdc",
    // Cursor's front matter is not YAML: it reads the globs bare, even where they start with a star.
    frontMatter: (trigger, globs) => `${writeYaml({ description: trigger })}globs: ${globs}\nalwaysApply: false\n`,
  },
  mcp: mcpInJson(".cursor/mcp.json", "mcpServers"),
  // Taken from Cursor's docs. The program is also installed as `agent`, but other tools use that name too.
  launcher: {
    program: "cursor-agent",
    interactiveTask: (task) => [task],
    headlessTask: (task) => ["--print", task],
  },
};
