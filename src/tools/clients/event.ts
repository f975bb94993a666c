import { isPowerShell } from "../../lib/formats/powershell.ts";
import { quoted } from "../../lib/formats/shell-word.ts";
import type { Agent } from "./agent.ts";

export interface Replacement {
  old: string;
  new: string;
  everywhere?: boolean;
}

/** What a tool call would do to one file. With no `content` and no replacements, the new text is not known. */
export interface ToolEdit {
  path: string;
  deletes?: boolean;
  content?: string;
  replacements?: Replacement[];
}

export type ToolCall = { kind: "edit"; edits: ToolEdit[] } | { kind: "shell"; command: string; shell?: "powershell" };

/**
 * `can` says what our answer can do about a tool call; "tell" means that the call has already run. `readsAgentsFile`,
 * if set, overrides the descriptor's `findsAgentsFile`.
 */
export type HookEvent =
  | { kind: "start"; agentType?: string; readsAgentsFile?: boolean }
  | { kind: "forget" }
  | { kind: "prompt"; text: string }
  // A tool has run that may have written any file: the shell, or an MCP server's.
  | { kind: "ran" }
  | { kind: "finish"; wasBlocked: boolean }
  | (ToolCall & { can: "refuse or tell" | "refuse" | "tell" });

/** `contextId` names one agent's context window. A subagent has its own. */
export type AgentEvent = HookEvent & { contextId: string; folder: string; agent: Agent };

export type EventOf<K extends AgentEvent["kind"]> = AgentEvent & { kind: K };

/** There is no "allow": that would skip the user's own permission prompt. */
export interface Answer {
  refusal?: string;
  context?: string;
}

export type Payload = Record<string, unknown>;

export function asText(...values: unknown[]): string | undefined {
  return values.find((value) => typeof value === "string");
}

export function asPayload(value: unknown): Payload {
  return typeof value === "object" && value !== null ? (value as Payload) : {};
}

/** Reads a file edit from a tool's input, under any agent's field names. */
export function fileToolCall(input: Payload): ToolCall | undefined {
  const path = asText(input.file_path, input.filePath, input.notebook_path, input.path);
  const edits = Array.isArray(input.edits) ? input.edits.map(asPayload) : [input];
  const replacements = edits.flatMap((edit): Replacement[] => {
    const [old = "", text] = [
      asText(edit.old_string, edit.old_str, edit.oldString),
      asText(edit.new_string, edit.new_str, edit.newString, edit.new_source),
    ];
    return text === undefined
      ? []
      : [{ old, new: text, everywhere: Boolean(edit.replace_all ?? edit.replaceAll ?? edit.allow_multiple) }];
  });
  return path
    ? { kind: "edit", edits: [{ path, content: asText(input.content, input.contents, input.file_text), replacements }] }
    : undefined;
}

export function shellToolCall({ command }: Payload, shell?: "powershell"): ToolCall | undefined {
  const text = Array.isArray(command)
    ? command.map((word) => quoted(typeof word === "object" ? "" : String(word))).join(" ")
    : asText(command);
  if (text === undefined) return undefined;
  const isForPowerShell = text === command && (shell || isPowerShell(text, process.platform));
  return { kind: "shell", command: text, ...(isForPowerShell && { shell: "powershell" }) };
}
