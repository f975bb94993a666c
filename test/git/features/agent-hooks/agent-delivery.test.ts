import { mkdirSync, symlinkSync } from "node:fs";
import { Agent } from "../../../support/agents.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";

const rule = (front, body) => `---\n${front}\n---\n${body}\n`;
const LOCKS = { ".agents/rules/locks.md": rule("paths: [db]", "Never lock a table.") };

test("the edits of one reply all wait for the rule, and a retry with new text frees them", ({ repo }) => {
  repo.write({ ...LOCKS, "db/a": "one\ntwo\n" }).cli("adapt", "--apply", "--agents", "claude");
  const claude = new Agent(repo);
  expect(claude.replace("db/a", "one", "lock").refusal).toContain("Never lock");
  expect(claude.replace("db/a", "two", "lock").refusal).toContain("came with an earlier refusal");
  expect(claude.write("src/a")).toEqual({});
  expect(claude.replace("db/a", "one", "no lock")).toEqual({});
  expect(claude.write("db/b")).toEqual({});
});

test("hooks that run side by side serve a rule once", ({ repo }) => {
  repo.write(LOCKS).cli("adapt", "--apply", "--agents", "opencode");
  const call = `{"event": "tool", "session_id": "s", "tool": "write", "args": {"filePath": "db/'$n'", "content": ""}}`;
  const together = `for n in 1 2 3 4 5 6 7 8; do echo '${call}' | .ledgerline/bin/ledgerline agent opencode & done; wait`;

  const { stdout } = repo.run("sh", ["-c", together]);

  expect([stdout.match(/Nothing was changed yet/g).length, stdout.match(/Never lock/g).length]).toEqual([8, 1]);
});

test("every requirement arrives once before the edit, however long its rule", ({ repo }) => {
  const items = (word) =>
    Array.from({ length: 40 }, (_, at) => `- Keep ${word}${at} ${"short ".repeat(50)}.`).join("\n");
  repo.write({
    ".agents/rules/long.md": rule("paths: [db]", items("item")),
    ".agents/rules/first.md": rule("always: true", items("start")),
  });
  repo.cli("adapt", "--apply", "--agents", "codex");
  const codex = new Agent(repo, "codex");
  const pages = [codex.start().context];
  while (pages.length < 10 && pages.at(-1)) pages.push(codex.write("db/a").refusal);
  const sent = pages.join().match(/Keep \w+/g);
  expect([pages.at(-1), sent.length, new Set(sent).size]).toEqual([undefined, 80, 80]);
});

test("the start sends what the client has not read in AGENTS.md", ({ repo }) => {
  repo.write({ "CLAUDE.md": "Ours.\n" }).cli("adapt", "--apply", "--agents", "claude,codex");
  const [claude, codex] = [new Agent(repo), new Agent(repo, "codex")];
  expect(claude.start()).toEqual({});
  expect(claude.send("SubagentStart", { agent_id: "a", agent_type: "Explore" }).context).toContain("Lead with the");
  repo.write({ ".agents/rules/new.md": rule("always: true", "Not yet in the block.") });
  expect(codex.start().context).toMatch(/^(?![\s\S]*Lead with the)[\s\S]*Not yet in the block/);
  repo.write({ "AGENTS.md": (text) => `${"Our words. ".repeat(3000)}\n${text}` });
  expect(codex.start().context).toMatch(/32 KiB[\s\S]*Lead with the/);
});

test.runIf(THOROUGH)("a client that runs two sets of hooks is answered once, and uninstall leaves none", ({ repo }) => {
  const own = { ".claude/skills/change-kernel/SKILL.md": "Ours.\n" };
  repo.write({ ...LOCKS, ...own }).cli("adapt", "--apply", "--agents", "claude,cursor,copilot,opencode");
  expect(repo.read(".claude/skills/record-lesson/SKILL.md")).toMatch(/name: record-lesson[\s\S]*`\.agents\/skills\//);
  const call = { session_id: "s", tool_name: "Write", tool_input: { file_path: "db/a", content: "" } };
  const run = (path, event, env = {}) => {
    const [{ bash, command }] = JSON.parse(repo.read(path)).hooks[event];
    const payload = JSON.stringify({ ...call, session_id: path, hook_event_name: event });
    return repo.with(env).run("sh", ["-c", bash ?? command], payload).stdout;
  };
  expect(run(".github/hooks/ledgerline.json", "PreToolUse")).toBe("");
  expect(run(".github/hooks/ledgerline.json", "PreToolUse", { COPILOT_AGENT_PROMPT: "Go" })).toContain("Never lock");
  expect(new Agent(repo, "claude", { cursor_version: "3" }).write("db/a")).toEqual({});
  expect(run(".cursor/hooks.json", "preToolUse")).toContain("Never lock");

  repo.write({ ".github/copilot/settings.json": '{"disableAllHooks": true}' });
  expect(repo.tryCli("doctor")).toExit(1, ".github/copilot/settings.json switches our hooks off");
  repo.cli("uninstall");
  const left = repo.git("ls-files", "-o", ".claude", ".cursor", ".github/hooks", ".opencode", "CLAUDE.md");
  expect([left, repo.read(Object.keys(own)[0])]).toEqual([...Object.entries(own)[0]]);
});

test("skills that are linked into Claude Code's folder get no pointer", ({ fresh }) => {
  for (const folder of [".claude", ".agents/skills"]) mkdirSync(fresh.path(folder), { recursive: true });
  symlinkSync("../.agents/skills", fresh.path(".claude/skills"));
  fresh.install();
  expect(fresh.read(".agents/skills/record-lesson/SKILL.md")).toContain("Look for an earlier entry");
});
