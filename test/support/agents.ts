const SETTINGS = { claude: ".claude/settings.json", codex: ".codex/hooks.json", gemini: ".gemini/settings.json" };

/** Calls hooks as a coding agent does: it finds the command in the installed settings, and runs it in a shell. */
export class Agent {
  /** Every payload and answer, for the check against the makers' types. */
  readonly exchanges = [];
  /** Set to go on with these settings whatever the file holds, as a running client does. */
  settings: string | undefined;

  constructor(
    readonly repo,
    readonly name = "claude",
    readonly fields = {},
  ) {}

  with(fields) {
    return Object.assign(new Agent(this.repo, this.name, { ...this.fields, ...fields }), { exchanges: this.exchanges });
  }

  run(event, input, tool = "") {
    const groups = JSON.parse(this.settings ?? this.repo.read(SETTINGS[this.name])).hooks[event];
    const matching = groups.filter(({ matcher }) => !matcher || new RegExp(matcher).test(tool));
    const [{ command }] = matching.flatMap(({ hooks }) => hooks).filter((hook) => hook.command.includes("ledgerline"));
    const shell = this.repo.at(this.fields.cwd ?? ".").with({ CLAUDE_PROJECT_DIR: this.repo.dir });
    return shell.run("sh", ["-c", command], input);
  }

  send(event, fields) {
    const common = { session_id: "one", transcript_path: "/transcript", cwd: this.repo.dir, hook_event_name: event };
    const own = {
      claude: {},
      codex: { model: "model", permission_mode: "default", ...(event !== "SessionStart" && { turn_id: "turn" }) },
      gemini: { timestamp: "2026-12-25T10:00:00Z" },
    }[this.name];
    const payload = { ...common, ...own, ...this.fields, ...fields };
    const run = this.run(event, JSON.stringify(payload), fields.tool_name);
    if (run.status !== 0 || run.stdout.includes('"allow"'))
      throw new Error(`The hook exited ${run.status}:\n${run.output}`);
    const answer = run.stdout === "" ? {} : run.json;
    this.exchanges.push({ payload, answer });
    const specific = answer.hookSpecificOutput ?? {};
    const refuses = specific.permissionDecision === "deny" || ["deny", "block"].includes(answer.decision);
    const refusal = refuses ? (specific.permissionDecisionReason ?? answer.reason) : undefined;
    return { ...(refusal && { refusal }), ...(specific.additionalContext && { context: specific.additionalContext }) };
  }

  start(source = "startup") {
    return this.send("SessionStart", { source });
  }

  prompt(prompt = "Do it.") {
    return this.send(this.name === "gemini" ? "BeforeAgent" : "UserPromptSubmit", { prompt });
  }

  /** Reports a call that has run, whose changes the test has made. */
  ran(tool_name = "Bash") {
    return this.send("PostToolUse", { tool_name, tool_input: { command: "./script" }, tool_use_id: "call" });
  }

  finish(stop_hook_active = false) {
    return this.send("Stop", { stop_hook_active });
  }

  use(tool_name, tool_input) {
    if (this.name === "gemini") return this.send("BeforeTool", { tool_name, tool_input });
    return this.send("PreToolUse", { tool_name, tool_input, tool_use_id: "call" });
  }

  write(path, content = "text\n") {
    return this.use(this.name === "gemini" ? "write_file" : "Write", { file_path: this.repo.path(path), content });
  }

  replace(path, old_string, new_string) {
    return this.use("Edit", { file_path: this.repo.path(path), old_string, new_string });
  }
}
