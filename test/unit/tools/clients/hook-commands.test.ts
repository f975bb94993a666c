import { expect, test } from "vitest";
import { mcpInJson } from "../../../../src/tools/clients/mcp-settings.ts";
import { agentsNamed } from "../../../../src/tools/clients/registry.ts";

const OLD_CALL = 'sh "$(git rev-parse --show-toplevel)/.ledgerline/bin/ledgerline"';
const rewritten = (name, settings) =>
  JSON.parse(agentsNamed([name])[0].hooks.rewriteSettings(settings && JSON.stringify(settings), name, true)).hooks;

test("Codex's hook keeps the command and the position that its users have trusted", () => {
  const command = `${OLD_CALL} agent codex || echo '{"systemMessage":"The Ledgerline hook could not run, so no rule was served. .ledgerline/bin/ledgerline doctor says why."}'`;
  const [ours, theirs] = [{ type: "command", command, timeout: 600 }, { hooks: [{ command: "mine" }] }];
  expect(rewritten("codex", { hooks: { Stop: [{ hooks: [ours] }, theirs] } }).Stop).toEqual([
    { hooks: [{ ...ours, commandWindows: expect.stringMatching(/^git -c "[^"$%`]+" [\w-]+$/) }] },
    theirs,
  ]);
});

test.for([
  ["claude", "Stop", (command) => ({ hooks: [{ type: "command", command, timeout: 600 }] })],
  ["gemini", "SessionStart", (command) => ({ hooks: [{ type: "command", command }] })],
  ["cursor", "sessionStart", (command) => ({ type: "command", command })],
  ["copilot", "SessionStart", (bash) => ({ type: "command", bash })],
])("an upgrade replaces %s's old hook", ([name, event, groupOf]) => {
  const old = { hooks: { [event]: [groupOf(`${OLD_CALL} agent ${name} || echo '{}'`)] } };
  expect(rewritten(name, old)[event]).toEqual(rewritten(name, undefined)[event]);
});

test("an upgrade replaces the old MCP server, and an uninstall removes it", () => {
  const { rewrite } = mcpInJson("a.json", "servers");
  const old = JSON.stringify({ servers: { ledgerline: { command: "sh", args: ["-c", `exec ${OLD_CALL} mcp`] } } });
  expect(JSON.parse(rewrite(old, true))).toEqual(JSON.parse(rewrite(undefined, true)));
  expect(rewrite(old, false)).toBeUndefined();
});

test("Cursor gets no answer before a tool call but a denial", () => {
  const { write } = agentsNamed(["cursor"])[0].hooks;
  expect(write({ hook_event_name: "preToolUse" }, { context: "Careful." })).toBeUndefined();
  expect(write({ hook_event_name: "postToolUse" }, { context: "Careful." })).toEqual({
    additional_context: "Careful.",
  });
});
