import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { disablesAllHooks } from "../../../core/model/hook-files.ts";
import { readStat } from "../../../lib/system/read.ts";
import type { Agent, HookProtocol } from "../agent.ts";
import {
  type Answer,
  asPayload,
  asText,
  fileToolCall,
  type HookEvent,
  type Payload,
  shellToolCall,
  type ToolCall,
} from "../event.ts";
import { forShOrPowerShell } from "../hook-commands.ts";
import { inJsonSettings, type SettingsEvent } from "../hook-settings.ts";
import { mcpInJson } from "../mcp-settings.ts";
import { patchEdits } from "../patch.ts";

export const CLAUDE_SETTINGS = ".claude/settings.json";

/** Cursor, Copilot CLI and VS Code run these hooks too, with tools of their own. VS Code ignores the matcher. */
const SHELL_TOOLS = /^(?:Bash|PowerShell|Monitor|Shell|run_in_terminal)$/;
const EDIT_TOOLS =
  /^(?:Edit|Write|MultiEdit|NotebookEdit|apply_patch|create_file|(?:multi_)?replace_string_in_file|insert_edit_into_file|edit_notebook_file)$/;

const READ_TOOLS = /^(?:Read|Grep|Glob|view|rg|read_file|list_dir|\w+_search)$/i;

/** Matches the shells and MCP tools. Copilot CLI names an MCP tool SERVER-TOOL. */
const WRITING_TOOLS = "Bash|PowerShell|mcp__.*|.+-.+";

function mayWriteAnything(tool: unknown): boolean {
  const name = asText(tool) ?? "";
  return !READ_TOOLS.test(name) && !EDIT_TOOLS.test(name);
}

/** Cursor starts an event's name in lower case, and Copilot CLI leaves it out when a subagent starts. */
function eventName({ hook_event_name: name, agent_type: type, tool_name: tool }: Payload): string {
  if (name === undefined && type !== undefined && tool === undefined) return "SubagentStart";
  return (asText(name) ?? "").replace(/^./, (first) => first.toUpperCase());
}

export function toolCallOf(tool: unknown, given: unknown): ToolCall | undefined {
  const [name, input] = [asText(tool) ?? "", asPayload(given)];
  // Codex may send its patch through the shell.
  const command = asText(input.command) ?? "";
  if (/^\s*apply_patch\b.*\n?\*\*\* Begin Patch/.test(command))
    return { kind: "edit", edits: patchEdits(command.replace(/\n\*\*\* End Patch[\s\S]*/, "")) };
  if (SHELL_TOOLS.test(name)) return shellToolCall(input, name === "PowerShell" ? "powershell" : undefined);
  const path = asText(input.file_path, input.path);
  if (name === "Delete" && path) return { kind: "edit", edits: [{ path, deletes: true }] };
  if (!EDIT_TOOLS.test(name)) return undefined;
  if (Array.isArray(input.replacements)) {
    const calls = input.replacements.map((one) => fileToolCall(asPayload(one)));
    return { kind: "edit", edits: calls.flatMap((call) => (call?.kind === "edit" ? call.edits : [])) };
  }
  return fileToolCall(input) ?? { kind: "edit", edits: patchEdits(asText(given, input.command, input.input) ?? "") };
}

/** Only Copilot CLI and VS Code send a timestamp. */
function isFromCopilot({ timestamp }: Payload): boolean {
  return timestamp !== undefined;
}

function startOf(payload: Payload, isSubagent: boolean): HookEvent {
  const agentType = asText(payload.agent_type);
  // Of Copilot's subagents, only "general-purpose" was seen to get AGENTS.md.
  if (isFromCopilot(payload))
    return { kind: "start", agentType, readsAgentsFile: !isSubagent || agentType === "general-purpose" };
  // Claude Code's Explore and Plan subagents get no instructions file.
  return { kind: "start", agentType, readsAgentsFile: /^(?:Explore|Plan)$/.test(agentType ?? "") ? false : undefined };
}

/** Since 2.1.277, Claude Code reads AGENTS.md where it finds no instructions file of its own. */
function findsAgentsFile(_: string, folder: string): boolean {
  const version =
    /^claude-code\D(\d+)\D(\d+)\D(\d+)/
      .exec(process.env.AI_AGENT ?? "")
      ?.slice(1)
      .join(".") ?? "0";
  if (version.localeCompare("2.1.277", "en", { numeric: true }) < 0) return false;
  for (let place = folder; place !== dirname(place); place = dirname(place)) {
    const own = ["CLAUDE.md", "CLAUDE.local.md", ...(place === homedir() ? [] : [".claude/CLAUDE.md"])];
    if (own.some((name) => readStat(join(place, name)))) return false;
  }
  return true;
}

export const CLAUDE_PROTOCOL: HookProtocol = {
  limitBytes: 9500,

  read(payload: Payload): HookEvent | undefined {
    const name = eventName(payload);
    if (name === "SessionStart" || name === "SubagentStart") return startOf(payload, name === "SubagentStart");
    if (name === "PreCompact") return { kind: "forget" };
    // A subagent's task is no new turn.
    if (name === "UserPromptSubmit" && !payload.agent_id) return { kind: "prompt", text: asText(payload.prompt) ?? "" };
    if (name.startsWith("PostToolUse")) return mayWriteAnything(payload.tool_name) ? { kind: "ran" } : undefined;
    if (name === "Stop" && (payload.status ?? "completed") === "completed")
      return { kind: "finish", wasBlocked: Boolean(payload.stop_hook_active || payload.loop_count) };
    const call = name === "PreToolUse" ? toolCallOf(payload.tool_name, payload.tool_input) : undefined;
    return call && { ...call, can: "refuse or tell" };
  },

  write(payload: Payload, { refusal, context }: Answer): object {
    const hookEventName = eventName(payload);
    if (["Stop", "PreCompact", ""].includes(hookEventName)) {
      if (refusal === undefined) return { systemMessage: context };
      const block = { decision: "block", reason: refusal };
      // VS Code reads the decision one level down.
      return isFromCopilot(payload) ? { ...block, hookSpecificOutput: { hookEventName, ...block } } : block;
    }
    const fields =
      refusal === undefined
        ? { additionalContext: context }
        : { permissionDecision: "deny", permissionDecisionReason: refusal };
    // Copilot CLI reads the answer at the top level.
    return { hookSpecificOutput: { hookEventName, ...fields }, ...(isFromCopilot(payload) && fields) };
  },
};

/** Copilot CLI sends no SessionStart after compacting, so only this event shows that the rules left its context. */
export const COMPACTION: SettingsEvent = { event: "PreCompact" };

/** Sent in place of PostToolUse for a command that fails, which may still have written files. */
export const FAILED_CALL: SettingsEvent = { event: "PostToolUseFailure" };

export function claudeEvents(toolMatcher?: string): SettingsEvent[] {
  return [
    { event: "SessionStart" },
    { event: "SubagentStart" },
    { event: "UserPromptSubmit" },
    { event: "PreToolUse", matcher: toolMatcher },
    { event: "PostToolUse", matcher: toolMatcher && WRITING_TOOLS },
    { event: "Stop", timeout: 600 },
  ];
}

export const claude: Agent = {
  name: "claude",
  projectPaths: [".claude", "CLAUDE.md"],
  // Other agents set AI_AGENT too. CLAUDECODE is left out: a person's terminal in an editor has it.
  shellVariables: ["CLAUDE_CODE_CHILD_SESSION", "AI_AGENT"],
  importingFile: "CLAUDE.md",
  // Claude Code does not expand the import when it is started in a subfolder.
  importNote: "If that file is not in your context, read it first, at the repository's top.",
  needsNoImportingFile: true,
  findsAgentsFile,
  skillsFolder: ".claude/skills",
  hooks: inJsonSettings({
    ...CLAUDE_PROTOCOL,
    settingsPath: CLAUDE_SETTINGS,
    // On Windows Claude Code runs these in Git Bash, and Copilot CLI and VS Code run them in PowerShell.
    commands: (call) => ({ command: forShOrPowerShell(call, "CLAUDE_PROJECT_DIR") }),
    events: [
      ...claudeEvents("Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor"),
      COMPACTION,
      { ...FAILED_CALL, matcher: WRITING_TOOLS },
    ],
    isSwitchedOff: disablesAllHooks,
  }),
  hookSwitchPaths: [".claude/settings.local.json"],
  mcp: mcpInJson(".mcp.json", "mcpServers"),
  launcher: {
    program: "claude",
    interactiveTask: (task) => [task],
    headlessTask: (task) => ["--print", task],
    effort: { levels: ["low", "medium", "high", "xhigh", "max"], args: (level) => ["--effort", level] },
  },
};
