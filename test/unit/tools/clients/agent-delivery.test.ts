import { expect, test } from "vitest";
import { agentsNamed, hookProblemIn } from "../../../../src/tools/clients/registry.ts";

const hooksOf = (name) => agentsNamed([name])[0].hooks;
const PLUGIN = hooksOf("opencode").rewriteSettings(undefined, "opencode", true);

test.for([
  [".claude/settings.json", '{"model": "any"} // ours', "rejected"],
  [".claude/settings.json", '{"url": "https://example.com"}', undefined],
  [".codex/hooks.json", "/* ours */ {}", "rejected"],
  [".gemini/settings.json", "// ours\n{}", undefined],
  [".gemini/settings.json", '{"hooksConfig": {"disabled": ["ledgerline"]}}', "switched off"],
  [".gemini/settings.json", '{"hooksConfig": {"disabled": ["other"]}}', undefined],
  [".github/copilot/settings.json", '{"disableAllHooks": true}', "switched off"],
  [".codex/config.toml", "[features]\nhooks = false # for now\n", "switched off"],
  [".codex/config.toml", "features.hooks = false", "switched off"],
  [".codex/config.toml", "features = { apps = true, hooks = false }", "switched off"],
  [".codex/config.toml", "[features]\n# hooks = false\n[other]\nhooks = false", undefined],
  [".opencode/plugins/ledgerline.js", PLUGIN.replaceAll('"', "'"), undefined],
  [".opencode/plugins/ledgerline.js", PLUGIN.replace("throw ", ""), "edited"],
  [".opencode/plugins/ledgerline.js", "export const Mine = 1;", "unreadable"],
])("%s, case %#", ([path, text, problem]) => {
  expect(hookProblemIn(path, text)).toBe(problem);
});

const edit = (fields) => ({ kind: "edit", edits: [{ path: "a", ...fields }] });
const use = (tool_name, tool_input, hook_event_name = "PreToolUse") => ({ hook_event_name, tool_name, tool_input });
const replaces = edit({ replacements: [{ old: "x", new: "y" }] });
const camel = { filePath: "a", oldString: "x", newString: "y" };

test.for([
  ["claude", { agent_id: "1", agent_type: "lead", timestamp: 1 }, { kind: "start", readsAgentsFile: false }],
  ["copilot", { agent_type: "general-purpose", timestamp: 1 }, { kind: "start", readsAgentsFile: true }],
  ["copilot", use("create_file", { filePath: "a", content: "x" }), edit({ content: "x" })],
  ["copilot", use("replace_string_in_file", camel), replaces],
  ["copilot", use("multi_replace_string_in_file", { replacements: [camel] }), replaces],
  ["copilot", use("run_in_terminal", { command: "ls" }), { kind: "shell", command: "ls" }],
  ["copilot", { hook_event_name: "PreCompact" }, { kind: "forget" }],
  ["cursor", use("Delete", { file_path: "a" }, "preToolUse"), edit({ deletes: true })],
  ["cursor", { hook_event_name: "stop", status: "completed", loop_count: 1 }, { kind: "finish", wasBlocked: true }],
  ["opencode", { event: "tool", tool: "edit", args: camel }, replaces],
])("%s reads %j", ([name, payload, event]) => {
  expect(hooksOf(name).read(payload)).toMatchObject(event);
});

test.for([
  ["copilot", use("read_file", { filePath: "a" })],
  ["cursor", { hook_event_name: "stop", status: "aborted" }],
])("%s passes over %j", ([name, payload]) => {
  expect(hooksOf(name).read(payload)).toBeUndefined();
});

test.for([
  ["cursor", { hook_event_name: "preToolUse" }, { permission: "deny", agent_message: "No." }],
  ["cursor", { hook_event_name: "stop" }, { followup_message: "No." }],
  ["copilot", { hook_event_name: "Stop", timestamp: 1 }, { reason: "No.", hookSpecificOutput: { decision: "block" } }],
])("%s's refusal of %j", ([name, payload, answer]) => {
  expect(hooksOf(name).write(payload, { refusal: "No." })).toMatchObject(answer);
});
