import { join } from "node:path";
import { disablesCodexHooks } from "../../../core/model/hook-files.ts";
import { readStat } from "../../../lib/system/read.ts";
import type { Agent } from "../agent.ts";
import { forAnyShell, forSh } from "../hook-commands.ts";
import { inJsonSettings } from "../hook-settings.ts";
import { mcpInToml } from "../mcp-settings.ts";
import { CLAUDE_PROTOCOL, claudeEvents } from "./claude.ts";

const CONFIG = ".codex/config.toml";

/**
 * Codex trusts a hook by its command's text and position. Changing either disables it until each user trusts it again.
 */
const HOOKS = inJsonSettings({
  ...CLAUDE_PROTOCOL,
  limitBytes: 8000,
  settingsPath: ".codex/hooks.json",
  // On Windows Codex uses the session's shell, which may be PowerShell or cmd.exe.
  commands: (call) => ({ command: forSh(call), commandWindows: forAnyShell(call) }),
  events: claudeEvents("Edit|Write|apply_patch|Bash"),
});

/**
 * Codex uses Claude Code's hook format. Edits arrive as a patch, and about 2,500 tokens of an answer reach the model.
 */
export const codex: Agent = {
  name: "codex",
  projectPaths: [".codex"],
  shellVariables: ["CODEX_THREAD_ID", "CODEX_SANDBOX"],
  agentsFileLimit: {
    bytes: 32 * 1024,
    cause: "AGENTS.md fills the 32 KiB that Codex reads, so Codex misses our block.",
  },
  findsAgentsFile: (root) => !readStat(join(root, "AGENTS.override.md")),
  hooks: {
    ...HOOKS,
    problemIn(text, path) {
      if (path !== CONFIG) return HOOKS.problemIn(text);
      return disablesCodexHooks(text) ? "switched off" : undefined;
    },
  },
  hookSwitchPaths: [CONFIG],
  advice: () => "Codex skips new hooks until each user trusts them, under /hooks.",
  mcp: mcpInToml(".codex/config.toml", "mcp_servers"),
  launcher: {
    program: "codex",
    headlessCommand: ["exec"],
    interactiveTask: (task) => [task],
    headlessTask: (task) => [task],
    effort: {
      levels: ["none", "minimal", "low", "medium", "high", "xhigh", "max"],
      args: (level) => ["--config", `model_reasoning_effort=${level}`],
    },
  },
};
