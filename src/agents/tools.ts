import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { AgentTool } from "./event.ts";
import { gemini } from "./gemini.ts";

export const HOOKED_TOOLS: Readonly<Record<string, AgentTool>> = { claude, codex, gemini };

export const AGENT_NAMES = ["claude", "codex", "gemini", "cursor", "copilot"] as const;
