import { claude } from "./claude.ts";
import type { AgentTool } from "./event.ts";

/** Codex speaks Claude Code's format. Its edits arrive as a patch, and it passes on about 2,500 tokens. */
export const codex: AgentTool = {
  ...claude,
  settingsPath: ".codex/hooks.json",
  root: "$(git rev-parse --show-toplevel)",
  hooks: claude.hooks.map((hook) => (hook.matcher ? { ...hook, matcher: "Edit|Write|apply_patch|Bash" } : hook)),
  limitBytes: 8000,
};
