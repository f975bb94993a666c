import type { Agent, SettingsProblem } from "./agent.ts";
import { claude } from "./descriptors/claude.ts";
import { codex } from "./descriptors/codex.ts";
import { copilot } from "./descriptors/copilot.ts";
import { cursor } from "./descriptors/cursor.ts";
import { gemini } from "./descriptors/gemini.ts";
import { opencode } from "./descriptors/opencode.ts";

/** Add at the end: applied.json lists a project's agents in this order. */
export const AGENTS: readonly Agent[] = [claude, codex, gemini, cursor, copilot, opencode];

export const AGENT_NAMES: readonly string[] = AGENTS.map(({ name }) => name);

export const HOOKED_AGENT_NAMES: readonly string[] = AGENTS.filter(({ hooks }) => hooks).map(({ name }) => name);

/** Unknown names are ignored, since a newer release may have written them. */
export function agentsNamed(names: readonly string[]): Agent[] {
  return AGENTS.filter(({ name }) => names.includes(name));
}

function agentWithSettings(path: string): Agent | undefined {
  return AGENTS.find(({ hooks, hookSwitchPaths }) => hooks?.settingsPath === path || hookSwitchPaths?.includes(path));
}

/** What in this text of a project's file would keep an agent from running our hooks. */
export function hookProblemIn(path: string, text: string): SettingsProblem | undefined {
  return agentWithSettings(path)?.hooks?.problemIn(text, path);
}
