import { expect, test } from "vitest";
import { takesHooksOut } from "../../../../src/core/model/hook-files.ts";
import { blockFor } from "../../../../src/features/install/hook-managers/script-block.ts";

const CLAUDE = ".claude/settings.json";
const ours = (matcher = "Bash") => [{ matcher, hooks: [{ command: 'sh ".ledgerline/bin/ledgerline" agent claude' }] }];
const settings = (more = {}) => JSON.stringify({ hooks: { PreToolUse: ours(), Stop: ours() }, ...more }, null, 2);
const SCRIPT = `${blockFor("commit-msg")}\nnpm test\n`;
const EXTENDS = "extends:\n  - .ledgerline/lefthook.yml\n";
const ENTRY = "- id: ledgerline\n  entry: sh .ledgerline/bin/ledgerline hook via-pre-commit\n";

const SOURCING = "[ ! -f .ledgerline/simple-git-hooks.sh ] || . .ledgerline/simple-git-hooks.sh";
const manifest = (hooks, more = {}) => JSON.stringify({ "simple-git-hooks": hooks, ...more });
const HOOKED = { "commit-msg": SOURCING, "pre-push": `${SOURCING}; npm test` };

test.for([
  ["an event is dropped", CLAUDE, settings(), settings({ hooks: { Stop: ours() } }), true],
  ["all hooks are disabled", CLAUDE, settings(), settings({ disableAllHooks: true }), true],
  ["the JSON breaks", CLAUDE, settings(), `${settings()}}`, true],
  ["a comment makes the client reject the file", CLAUDE, settings(), `// Ours\n${settings()}`, true],
  ["Gemini takes a comment", ".gemini/settings.json", settings(), `// Ours\n${settings()}`, false],
  ["Gemini's switch", ".gemini/settings.json", settings(), settings({ hooksConfig: { enabled: false } }), true],
  ["Gemini's list", ".gemini/settings.json", settings(), settings({ hooksConfig: { disabled: ["ledgerline"] } }), true],
  ["another program takes our place", CLAUDE, settings(), settings().replaceAll("ledgerline", "other"), true],
  ["another command takes its place", CLAUDE, settings(), settings().replaceAll("agent claude", "list"), true],
  ["the plugin is emptied", ".opencode/plugins/ledgerline.js", "export const Ledgerline = 1;\n", "", true],
  ["git's own hook is emptied", ".git/hooks/commit-msg", SCRIPT, "", true],
  ["another setting is added", CLAUDE, settings(), settings({ model: "any" }), false],
  ["a BOM and CRLF", CLAUDE, settings(), `\uFEFF${settings().replaceAll("\n", "\r\n")}`, false],
  ["an upgrade", CLAUDE, settings(), settings({ hooks: { PreToolUse: ours("Bash|Edit"), Stop: ours() } }), false],
  ["the client was never wired", CLAUDE, "{}", '{"disableAllHooks": true}', false],
  ["a new file switches them off", ".github/copilot/settings.json", undefined, '{"disableAllHooks": true}', true],
  ["a switch is deleted", ".github/copilot/settings.json", '{"disableAllHooks": true}', undefined, false],
  ["Codex's switch", ".codex/config.toml", "", "[features]\nhooks = false\n", true],
  ["Codex's switch, inline", ".codex/config.toml", "", "features = { a = { b = 1 }, hooks = false }\n", true],
  ["a key of another table", ".codex/config.toml", "", "[features]\n[mine]\nhooks = false\n", false],
  ["a script is deleted", ".husky/commit-msg", SCRIPT, undefined, true],
  ["the call is commented out", ".husky/commit-msg", SCRIPT, SCRIPT.replace(/^sh /m, "# sh "), true],
  ["an exit goes first", ".githooks/commit-msg", SCRIPT, `exit 0\n${SCRIPT}`, true],
  ["the owner's line changes", ".husky/commit-msg", SCRIPT, SCRIPT.replace("npm test", "exit 0"), false],
  ["lefthook no longer extends ours", "lefthook.yml", EXTENDS, "colors: false\n", true],
  ["pre-commit's entry goes", ".pre-commit-config.yaml", ENTRY, "repos: []\n", true],
  [
    "package.json loses a hook",
    "package.json",
    manifest(HOOKED),
    manifest({ ...HOOKED, "pre-push": "npm test" }),
    true,
  ],
  ["package.json loses the key", "package.json", manifest(HOOKED), "{}", true],
  ["package.json gains a version", "package.json", manifest(HOOKED), manifest(HOOKED, { version: "2.0.0" }), false],
  ["package.json loses another's hook", "package.json", manifest({ "pre-push": "npm test" }), "{}", false],
  ["a page quotes the call", "docs/hooks.md", SCRIPT, "", false],
])("%s", ([, path, before, after, expected]) => {
  expect(takesHooksOut(path, before, after)).toBe(expected);
});
