import { disablesAllHooks } from "../../../core/model/hook-files.ts";
import type { Agent } from "../agent.ts";
import { forPowerShell, forSh, GIT_ROOT, type HookCall } from "../hook-commands.ts";
import { inJsonSettings } from "../hook-settings.ts";
import { mcpInJson } from "../mcp-settings.ts";
import { CLAUDE_PROTOCOL, CLAUDE_SETTINGS, COMPACTION, claudeEvents, FAILED_CALL } from "./claude.ts";

/** Set only in the sandbox of the cloud agent, which reads no hooks but those in .github/hooks/. */
const CLOUD_VARIABLE = "COPILOT_AGENT_PROMPT";

/** The CLI and VS Code run Claude Code's hooks too, so these do nothing where those are installed. */
function commands(call: HookCall): Record<string, string> {
  const findsClaude = "grep -qs 'ledgerline.. agent claude'";
  return {
    bash: `[ -z "$${CLOUD_VARIABLE}" ] && ${findsClaude} "${GIT_ROOT}/${CLAUDE_SETTINGS}" || ${forSh(call)}`,
    powershell: forPowerShell(call, `${findsClaude} ${CLAUDE_SETTINGS} && ! printenv ${CLOUD_VARIABLE} >/dev/null`),
  };
}

/** Copilot CLI, VS Code's agent and the cloud agent. Given Claude Code's event names, they send its payload format. */
export const copilot: Agent = {
  name: "copilot",
  projectPaths: [".github/copilot-instructions.md", ".github/instructions", ".github/copilot", ".github/hooks"],
  shellVariables: ["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_AGENT", CLOUD_VARIABLE],
  hooks: inJsonSettings({
    ...CLAUDE_PROTOCOL,
    settingsPath: ".github/hooks/ledgerline.json",
    events: [...claudeEvents(), COMPACTION, FAILED_CALL],
    flat: { timeoutKey: "timeoutSec" },
    commands,
    isSwitchedOff: disablesAllHooks,
  }),
  hookSwitchPaths: [".github/copilot/settings.json", ".github/copilot/settings.local.json"],
  ruleFiles: {
    folder: ".github/instructions/ledgerline",
    ending: ".instructions.md",
    frontMatter: (_, globs) => `applyTo: ${JSON.stringify(globs)}\n`,
  },
  mcp: mcpInJson(".mcp.json", "mcpServers"),
  launcher: {
    program: "copilot",
    interactiveTask: (task) => ["--interactive", task],
    headlessTask: (task) => ["--prompt", task],
    effort: {
      levels: ["none", "minimal", "low", "medium", "high", "xhigh", "max"],
      args: (level) => ["--reasoning-effort", level],
    },
  },
};
