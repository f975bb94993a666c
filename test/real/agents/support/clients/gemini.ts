import { MODEL_URL } from "../namespace.ts";
import { tool } from "../script.ts";

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
  model: { name: "gemini-2.5-pro", disableLoopDetection: true },
};

export const gemini = {
  package: "@google/gemini-cli@0.72.0",
  setUp({ project, home }) {
    home.write({
      ".gemini/settings.json": JSON.stringify(SETTINGS),
      ".gemini/trustedFolders.json": JSON.stringify({
        [project]: "TRUST_FOLDER",
        [`${project}.worktrees`]: "TRUST_FOLDER",
      }),
    });
    return { GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_NO_RELAUNCH: "true" };
  },
  command: (prompt) => ["gemini", "--approval-mode", "yolo", "-p", prompt],
  asksForSummary: /<state_snapshot>`?[^<]*$/,
  overflowTokens: 700_000,
  /** A subagent ends by calling a tool. */
  finishingCall: ({ tools }) =>
    tools.some(({ name }) => name === "complete_task") && tool("complete_task", { result: { response: "Done." } }),
  tools: {
    shell: ({ command }) => ({ name: "run_shell_command", input: { command } }),
    read: ({ file }) => ({ name: "read_file", input: { file_path: file } }),
    write: ({ file, content }) => ({ name: "write_file", input: { file_path: file, content } }),
    edit: ({ file, old, text }) => ({
      name: "replace",
      input: { file_path: file, instruction: "Change it.", old_string: old, new_string: text },
    }),
    mcp: ({ name, input }) => ({ name: `mcp_ledgerline_${name}`, input }),
    subagent: ({ prompt, type = "generalist" }) => ({ name: "invoke_agent", input: { agent_name: type, prompt } }),
  },
};
