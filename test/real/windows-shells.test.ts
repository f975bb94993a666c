import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { CLI, KERNEL } from "../support/repo.ts";
import { findDebianProgram, installFromConda } from "./support/programs.ts";

const installed = await installFromConda(["powershell=7.6.6"]);
const OFFLINE = {
  POWERSHELL_TELEMETRY_OPTOUT: "1",
  POWERSHELL_UPDATECHECK: "Off",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};
const RULE = "---\ntitle: Café\npaths: [api/**]\nenforce:\n  - forbid-command: ^terraform destroy\n---\n";

/** A project whose path has spaces, seen from a subfolder. As on Windows, only git puts an sh on the PATH. */
function asOnWindows(repo, folder, agents) {
  repo.write({ ".agents/rules/infra.md": RULE, "api/sub folder/.keep": "" });
  repo.cli("adapt", "--apply", "--agents", agents, "--with", "mcp", "--with", "team");
  repo.unhooked.commit("Wire the agents");
  renameSync(repo.dir, join(folder, "my project"));
  mkdirSync(join(folder, "cmd"));
  symlinkSync(process.execPath, join(folder, "cmd/node"));
  const git = `#!/bin/sh\nPATH="$PATH":'${repo.env.PATH}'\nexec '${findDebianProgram("git")}' "$@"\n`;
  repo.at(folder).write({ "cmd/git": git }, 0o755);
  const top = repo.at("../my project");
  return { top, below: top.at("api/sub folder").with({ ...OFFLINE, PATH: join(folder, "cmd") }) };
}

/** "Legacy" passes arguments as Windows PowerShell 5.1 does. */
function powerShell(repo, script, input, passing = "Legacy") {
  const command = `$PSNativeCommandArgumentPassing = '${passing}'; ${script}`;
  return repo.run(
    join(installed.folder, "powershell/pwsh"),
    ["-NoProfile", "-NonInteractive", "-Command", command],
    input,
  );
}

const claudeCall = { hook_event_name: "PreToolUse", tool_name: "Bash" };
const CLIENTS = {
  claude: {
    file: ".claude/settings.json",
    script: ({ PreToolUse }) => PreToolUse[0].hooks[0].command,
    call: claudeCall,
  },
  codex: {
    file: ".codex/hooks.json",
    script: ({ PreToolUse }) => PreToolUse[0].hooks[0].commandWindows,
    call: claudeCall,
  },
  copilot: {
    file: ".github/hooks/ledgerline.json",
    script: ({ PreToolUse }) => PreToolUse[0].powershell,
    call: claudeCall,
  },
  gemini: {
    file: ".gemini/settings.json",
    script: ({ BeforeTool }) => `${BeforeTool[0].hooks[0].command}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`,
    call: { hook_event_name: "BeforeTool", tool_name: "run_shell_command" },
  },
  cursor: {
    file: ".cursor/hooks.json",
    script: ({ preToolUse }) => `[Console]::In.ReadToEnd() | & { $input | ${preToolUse[0].command} }`,
    call: { hook_event_name: "preToolUse", tool_name: "Shell" },
  },
};

test.for(Object.keys(CLIENTS))("%s's hook denies, allows and fails open in PowerShell", (name, { repo, folder }) => {
  const { file, script, call } = CLIENTS[name];
  const { top, below } = asOnWindows(repo, folder, name);
  const { hooks } = JSON.parse(top.read(file));
  const ask = (command, passing) =>
    powerShell(below, script(hooks), JSON.stringify({ ...call, cwd: below.dir, tool_input: { command } }), passing);

  const denied = ask("& terraform.exe destroy");
  expect(denied).toExit(0, '"deny"');
  expect(JSON.stringify(denied.json)).toContain("Café");
  expect(ask("terraform plan", "Standard")).toMatchObject({ status: 0, stdout: "", stderr: "" });

  top.write({ ".ledgerline/bin": null });
  const broken = ask("terraform plan");
  expect(broken.status).toBe(0);
  // Cursor would block the call on any answer but a decision.
  if (name === "cursor") expect(broken.stdout).toBe("");
  else expect(JSON.stringify(broken.json)).toContain("could not run");
});

test("with no sh on the PATH, Copilot's hooks stand back, and the server, the plugin, verify and dispatch run", ({
  repo,
  folder,
}) => {
  repo.write({ ".agents/rules/ready.md": "---\ntitle: Ready\npaths: [api/**]\nenforce:\n  - verify: ls api\n---\n" });
  const { top, below } = asOnWindows(repo, folder, "claude,copilot,opencode");
  expect(() => below.run("sh", ["-c", "true"])).toThrow("ENOENT");

  const own = CLIENTS.copilot.script(JSON.parse(top.read(CLIENTS.copilot.file)).hooks);
  const edit = { ...claudeCall, tool_name: "Write", tool_input: { file_path: top.path(KERNEL), content: "" } };
  expect(powerShell(below, own, JSON.stringify(edit))).toMatchObject({ status: 0, stdout: "" });
  expect(powerShell(below.with({ COPILOT_AGENT_PROMPT: "x" }), own, JSON.stringify(edit))).toExit(0, '"deny"');

  const { command, args } = JSON.parse(top.read(".mcp.json")).mcpServers.ledgerline;
  expect(below.run(command, args, '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n')).toExit(0, '"tools"');

  top.write({ ".opencode/plugins/copy.mjs": top.read(".opencode/plugins/ledgerline.js") });
  const plugin = `Object.defineProperty(process, "platform", { value: "win32" });
    const { Ledgerline } = await import(${JSON.stringify(top.path(".opencode/plugins/copy.mjs"))});
    const hooks = await Ledgerline({ directory: process.cwd() });
    const call = hooks["tool.execute.before"]({ tool: "bash" }, { args: { command: "terraform destroy" } });
    await call.catch(({ message }) => console.log(message));`;
  expect(below.run("node", ["--input-type=module", "-e", plugin])).toExit(0, "forbids this command");

  expect(below.run("node", [CLI, "verify", "--all"])).toExit(0, "ls api");
  top.write({ ".agents/orchestrator.md": (text) => text.replace(/(\| builder +\|) +/, "$1 claude ") });
  top.at(folder).write({ "cmd/claude": "#!/bin/sh\necho the client ran\n" }, 0o755);
  expect(below.run("node", [CLI, "dispatch", "builder", "Fix it"])).toExit(0, "the client ran");
});
