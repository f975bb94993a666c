/** Only agents set these. CLAUDECODE is not among them: a person's terminal in an editor has it too. */
const SIGNS = [
  "CLAUDE_CODE_CHILD_SESSION",
  "AI_AGENT",
  "CODEX_THREAD_ID",
  "CODEX_SANDBOX",
  "CURSOR_AGENT",
  "GEMINI_CLI",
];

/** The variable that says a coding agent is running this command. */
export function agentSign(): string | undefined {
  return SIGNS.find((name) => !["", "0", "false", undefined].includes(process.env[name]));
}
