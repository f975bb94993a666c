import { readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { Agent } from "../../../support/agents.ts";
import { test as base, expect, IN_CI, THOROUGH } from "../../../support/fixtures.ts";
import { CHECKOUT, CONFIG, entryPath, entryText, INDEX, KERNEL } from "../../../support/repo.ts";

const RULE = ".agents/rules/migrations.md";
const ruleText = (front, body) => `---\n${front}\n---\n${body}\n`;
const MIGRATIONS = ruleText('paths: ["db/**"]', "Never lock a table.\n\n## Why\nIt stops the shop.");
const refusal = (words) => ({ refusal: expect.stringContaining(words) });
const context = (words) => ({ context: expect.stringContaining(words) });

const test = base.extend({
  claude: async ({ repo }, use) => {
    repo
      .write({ [RULE]: MIGRATIONS })
      .cli("adapt", "--apply", "--with", "all", "--agents", "claude,codex,gemini,cursor,copilot");
    repo.unhooked.commit("Wire the agents");
    await use(new Agent(repo));
  },
});

describe("delivery", () => {
  test.runIf(THOROUGH)(
    "a path's rule refuses once, and again after compaction, for a subagent, and when it changes",
    ({ claude, repo }) => {
      expect(claude.start()).toEqual(context("Lead with the result"));
      expect(claude.write("src/a.ts")).toEqual({});
      expect(claude.write("db/new/folder/1.sql")).toEqual(refusal("Never lock a table."));
      expect(claude.write("db/new/folder/1.sql")).toEqual({});
      expect(claude.use("NotebookEdit", { notebook_path: repo.path("db/a.ipynb"), new_source: "x" })).toEqual({});

      const subagent = claude.with({ agent_id: "sub", agent_type: "builder" });
      expect(subagent.send("SubagentStart", {})).toEqual(context("You make one change"));
      expect(subagent.write("db/1.sql")).toEqual(refusal("Never lock"));
      expect(claude.write("db/1.sql")).toEqual({});
      for (const source of ["compact", "clear"]) {
        claude.start(source);
        expect(claude.write("db/1.sql")).toEqual(refusal("Never lock"));
      }
      repo.write({ [RULE]: (text) => `${text}\n## Never\nDrop one.\n` });
      expect(claude.write("db/1.sql")).toEqual(refusal("Drop one."));
      expect(repo.status).toBe(`M ${RULE}`);
      expect(new Agent(repo.with({ LEDGERLINE_ROLE: "lead" })).start()).toEqual(context("You review"));
    },
  );

  test.runIf(THOROUGH)(
    "advice alone refuses nothing, and a command gets its action's rules once",
    ({ claude, repo }) => {
      repo.write({ [entryPath("INC-A")]: entryText("INC-A", { rule: "Key by locale.", paths: "[src]" }) });
      expect(claude.write("src/a.ts")).toEqual(context("INC-A"));
      expect(claude.use("Bash", { command: "git status" })).toEqual({});
      expect(claude.use("Bash", { command: "git push" })).toEqual(context("Safe git"));
      expect(claude.use("Bash", { command: "git push" })).toEqual({});
      expect(claude.use("Bash", { command: "git commit -anm x" })).toEqual(refusal("-anm would get past"));
      expect(claude.use("Bash", { command: "git -C ../elsewhere commit -n" })).toEqual({});
    },
  );

  test.runIf(IN_CI)(
    "from a subfolder or a worktree, the rules are those of the checkout that holds the file",
    ({ claude, repo }) => {
      repo.git("worktree", "add", "-q", "../tree");
      repo.at("../tree").write({ [RULE]: ruleText("paths: [db]", "The worktree's own.") });
      expect(claude.with({ cwd: repo.path("../tree/kernel") }).write("../tree/db/1.sql")).toEqual(
        refusal("worktree's own"),
      );
      expect(claude.with({ cwd: repo.path("kernel") }).write("db/1.sql")).toEqual(refusal("Never lock"));
      expect(claude.write("../outside.txt")).toEqual({});
    },
  );

  test.runIf(THOROUGH)(
    "of 300 rules, whole ones arrive within the limit, with a count and a command for the rest",
    ({ claude, repo }) => {
      const rules = Array.from({ length: 300 }, (_, at) => [
        `.agents/rules/r${at}.md`,
        ruleText("paths: [db]", `Begin ${at}. ${"More. ".repeat(30)}End.`),
      ]);
      repo.write({ ...Object.fromEntries(rules), ".agents/knowledge/a.md": ruleText("paths: [db]", "A fact.") });
      repo.commit("Many rules", { "AGENTS.md": (text) => `${"Our own words. ".repeat(2050)}\n${text}` });
      expect(Buffer.byteLength(repo.read("AGENTS.md"))).toBeLessThanOrEqual(32 * 1024);
      expect(repo.read("AGENTS.md")).toMatch(/Left out for size: 3\d\d rules/);
      expect(claude.start().context).toMatch(/^[\s\S]{5000,9500}Left out for size: \d+ more.*context$/);

      const { refusal: text } = claude.write("db/1.sql");
      const [, left, command] = /Left out for size: (\d+) more.*: (.*)$/.exec(text);
      expect(text.length).toBeLessThan(10_000);
      expect(text.match(/Begin/g)).toHaveLength(text.match(/End\./g).length);
      expect(text.match(/^From /gm).length - 1 + Number(left)).toBe(302);
      expect(repo.sh(command).match(/Begin/g)).toHaveLength(300);
      expect(claude.write("db/1.sql")).toEqual(refusal("Begin"));
    },
  );
});

describe("refusals", () => {
  test.runIf(IN_CI)("what is never an agent's to edit is refused each time, with the right way", ({ claude, repo }) => {
    repo.commit("Record", { [entryPath("INC-A")]: entryText("INC-A"), [CONFIG]: "humanOnly: [VERSION]\n" });
    const ways = {
      [entryPath("INC-A")]: "--supersedes INC-A",
      [INDEX]: "ledgerline index",
      ".agents/rules.md": "ledgerline index",
      ".cursor/rules/ledgerline/migrations.mdc": "ledgerline index",
      "AGENTS.md": "text outside it may be edited",
      [KERNEL]: "rfc new",
      [RULE]: "propose migrations",
      VERSION: "Only a person",
      ".ledgerline/bin/ledgerline": "a new release",
    };
    for (const [path, way] of Object.entries(ways)) expect(claude.write(path)).toEqual(refusal(way));
    expect(claude.write(INDEX)).toEqual(refusal("derived"));
    expect(claude.write("AGENTS.md", `Ours.\n${repo.read("AGENTS.md")}`)).toEqual({});
    expect(claude.write(entryPath("INC-B"))).toEqual({});
    repo.stage({ [entryPath("INC-C")]: entryText("INC-C", { redacts: "[INC-A]" }) });
    expect(claude.write(entryPath("INC-A"))).toEqual(refusal("Only a person may redact"));

    const rfc = repo.cli("rfc", "new", "Change", "--changes", "I3");
    expect(claude.replace(rfc, "status: draft", "status: accepted")).toEqual(refusal("a person's decision"));
    repo.write({ "rfcs/0001-change.md": "---\nstatus: draft\n---\n\n# Change\n\nI3 asks too much.\n" });
    repo.cli("rfc", "accept", "1");
    expect(claude.write(KERNEL)).toEqual(refusal("I1, I2, I4"));
    expect(claude.replace(KERNEL, "Every merge", "Each merge")).toEqual(refusal("tried again"));
    expect(claude.replace(KERNEL, "Every merge", "Each merge")).toEqual({});
  });

  test.runIf(IN_CI)(
    "what a rule forbids is refused as at the gate, which still holds for the shell",
    ({ claude, repo }) => {
      const enforce = "paths: [db]\nenforce:\n  - forbid: [edit]\n  - forbid-text: DROP TABLE";
      repo.commit("Enforce", { [RULE]: ruleText(enforce, "Keep it."), "db/1.sql": "one\n" });
      repo.write({ "db/draft.sql": "DROP INDEX a;\n" });
      expect(claude.replace("db/1.sql", "one", "two")).toEqual(refusal("forbids editing this file"));
      expect(claude.replace("db/draft.sql", "INDEX", "TABLE")).toEqual(refusal("forbids this line"));
      claude.replace("db/draft.sql", "a;", "b;");
      expect(claude.replace("db/draft.sql", "a;", "b;")).toEqual({});

      expect(claude.use("Bash", { command: "echo two >db/1.sql" })).toEqual({});
      expect(repo.tryCommit("By the shell", { "db/1.sql": "two\n" })).toFailWith("rule-violated");
      expect(claude.replace("db/1.sql", "two", "one")).toEqual({});
    },
  );

  test.runIf(THOROUGH)("a failing verify blocks the finish once", ({ claude, repo }) => {
    repo.commit("Verify", {
      [RULE]: ruleText("paths: [db]\nenforce:\n  - verify: echo it broke; test ! -f db/untracked.sql", ""),
    });
    expect(claude.send("Stop", { stop_hook_active: false })).toEqual({});
    repo.write({ "db/untracked.sql": "" });
    expect(claude.send("Stop", { stop_hook_active: false })).toEqual(refusal("it broke\n"));
    expect(claude.send("Stop", { stop_hook_active: true })).toEqual({});
  });

  test("nothing that is broken locks the agent out, and it is told", ({ claude, repo }) => {
    expect(claude.run("PreToolUse", "{ no", "Edit")).toExit(0, "the Ledgerline hook failed");
    expect(claude.run("Stop", '{"hook_event_name":"Teleport","x":1}').output).toBe("");
    expect(claude.use("Edit", 7)).toEqual({});
    repo.write({ [RULE]: "---\npaths: [\n---\n", [CONFIG]: "mood: warn\n" });
    expect(claude.write("db/1.sql").context).toMatch(/config.yml:1[\s\S]*rule-invalid/);
    repo.write({ [RULE]: MIGRATIONS, ".git/ledgerline/agents": null }).write({ ".git/ledgerline/agents": "" });
    expect(claude.write("db/1.sql")).toEqual(context("Never lock"));
    repo.write({ ".ledgerline/bin": null });
    expect(claude.write("db/1.sql")).toEqual(context("could not run"));
  });
});

test("an agent can't delete a guarded file by the new name that its branch gave it", ({ claude: _, repo }) => {
  const deleting = (path) =>
    new Agent(repo, "codex").use("Bash", {
      command: `apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: ${path}\n*** End Patch\nEOF`,
    });
  const [entry, renamed] = [entryPath("INC-A"), entryPath("INC-A").replace(".md", "-renamed.md")];
  repo.unhooked.commit("Guard", {
    [RULE]: ruleText("paths: [db]\nenforce:\n  - require-text: ^test", "Keep the tests."),
    [entry]: entryText("INC-A"),
    "db/a.js": "test(1);\n",
    "db/lost.js": "test(2);\n",
    "db/plain.js": "run();\n",
  });
  repo.switch("-c", "topic").git("mv", entry, renamed);
  repo.git("mv", "db/a.js", "db/b.js");
  repo.unhooked.commit("Rename", { "db/lost.js": null });
  expect(deleting(renamed)).toEqual(refusal("a landed entry never goes"));
  expect(deleting("db/b.js")).toEqual(refusal("test(1);"));
  expect(deleting("db/plain.js").refusal ?? "").not.toContain("test(2);");
});

test("a guard that a branch has moved with its files still stops an agent's edit", ({ claude, repo }) => {
  const rule = (folder) => ruleText(`paths: [${folder}]\nenforce:\n  - forbid-text: DROP`, "Drop nothing.");
  repo.unhooked.commit("Guard", { [RULE]: rule("db"), "db/a.sql": "SELECT 1;\n" });
  repo.switch("-c", "topic").git("mv", "db", "sql");
  repo.unhooked.commit("Move", { [RULE]: rule("sql") });
  expect(claude.write("sql/a.sql", "SELECT 1;\nDROP a;\n")).toEqual(refusal("forbids this line: DROP a;"));
});

test.for([2, 3])(
  "citing RFC %i, a draft or none, lets no agent edit beyond the accepted one",
  (cited, { claude, repo }) => {
    const rfc = (status, name) => `---\nstatus: ${status}\n---\n\n# Change\n\n${name} asks too much.\n`;
    repo.unhooked.commit("Propose", { "rfcs/0001-a.md": rfc("accepted", "I1"), "rfcs/0002-b.md": rfc("draft", "I3") });
    repo.switch("-c", "topic").unhooked.commit(`Start\n\nRFC: ${cited}`, { "a.txt": "" });
    // A first attempt may be refused only to serve a rule.
    const retried = (old) => [1, 2].map(() => claude.replace(KERNEL, old, `${old} Now:`))[1];
    expect(retried("## I3.")).toEqual(refusal(`RFC 000${cited} is`));
    expect(retried("## I1.")).toEqual({});
  },
);

test("an agent can't lift the refusals by editing what they rest on", ({ claude, repo }) => {
  expect(claude.replace(CONFIG, "mode: enforce", "mode: warn")).toEqual(refusal("goes to mode: warn"));
  expect(claude.replace(CONFIG, "mode: enforce", "mood: enforce")).toEqual(refusal("unreadable"));
  expect(claude.replace(CONFIG, "prefix: INC", "prefix: OPS")).toEqual(refusal("Only a person may change the config"));
  for (const path of [".git/hooks/pre-commit", ".claude/settings.json"])
    expect(claude.write(path, "{}")).toEqual(refusal("takes Ledgerline's hooks out"));
  expect(claude.write(".claude/settings.local.json", '{"disableAllHooks": true}')).toEqual(refusal("hooks out"));
  expect(claude.write(".claude/settings.local.json", '{"model": "any"}')).toEqual({});
  expect(claude.use("Bash", { command: ".ledgerline/bin/ledgerline uninstall" })).toEqual(refusal("uninstall"));
  const command = `apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: ${RULE}\n*** End Patch\nEOF`;
  expect(new Agent(repo, "codex").use("Bash", { command })).toEqual(refusal("is a rule"));
});

test.runIf(IN_CI)(
  "a quoted block is the team's text, our Copilot files are no sign of a forge, and ignored wiring is named",
  ({ fresh }) => {
    const quoted = "```\n<!-- >>> ledgerline -->\nAn example\n<!-- <<< ledgerline -->\n```\n";
    fresh.write({ "AGENTS.md": quoted, ".gitignore": ".claude/\n" });
    expect(fresh.install("--agents", "claude,copilot")).toContain("Git ignores .claude/settings.json");
    expect(fresh.read("AGENTS.md")).toContain(`${quoted}\n<!-- >>> ledgerline -->\n\n## Rules`);
    fresh.stage().cli("adapt", "--apply");
    expect(fresh.git("status", "--porcelain")).not.toMatch(/^.[M?]/m);
  },
);

test("Codex's patches, Gemini's tools, and Cursor's and Copilot's calls of Claude's hooks", ({ claude, repo }) => {
  const [codex, gemini] = [
    new Agent(repo, "codex", { session_id: "c" }),
    new Agent(repo, "gemini", { session_id: "g" }),
  ];
  const patch = (body) => codex.use("apply_patch", { command: `*** Begin Patch\n${body}\n*** End Patch` });
  expect(codex.start("compact")).toEqual({});
  expect(patch("*** Add File: a.txt\n+a\n*** Add File: db/1.sql\n+b")).toEqual(refusal("Never lock"));
  expect(patch("*** Add File: db/1.sql\n+b")).toEqual({});
  expect(patch(`*** Update File: ${KERNEL}\n*** Move to: k.md\n@@\n-a\n+b`)).toEqual(refusal("rfc new"));

  expect(gemini.write("db/1.sql")).toEqual(refusal("Never lock"));
  gemini.send("PreCompress", { trigger: "auto" });
  expect(gemini.write("db/1.sql")).toEqual({});
  gemini.send("PreCompress", { trigger: "manual" });
  expect(gemini.write("db/1.sql")).toEqual(refusal("Never lock"));
  const push = { tool_name: "run_shell_command", tool_input: { command: "git push" } };
  expect(gemini.send("BeforeTool", push)).toEqual({});
  expect(gemini.send("AfterTool", { ...push, tool_response: {} })).toEqual(context("Safe git"));

  const skip = { tool_input: { command: "git push --no-verify" } };
  const call = (payload) => claude.run("PreToolUse", JSON.stringify({ ...skip, ...payload }), "Bash").json;
  expect(call({ hook_event_name: "preToolUse", tool_name: "Shell" }).hookSpecificOutput.permissionDecision).toBe(
    "deny",
  );
  expect(call({ hook_event_name: "PreToolUse", tool_name: "Bash", timestamp: "now" }).permissionDecision).toBe("deny");
});

describe("derived files", () => {
  test.runIf(THOROUGH)(
    "follow the rules at each commit, leave unstaged words alone, merge, and outlast Prettier",
    ({ claude: _, repo }) => {
      const [cursor, copilot] = [
        ".cursor/rules/ledgerline/ui.mdc",
        ".github/instructions/ledgerline/ui.instructions.md",
      ];
      repo.switch("-c", "other").commit("A rule", { ".agents/rules/uh.md": ruleText("trigger: When uh", "Text.") });
      repo.switch("main").stage({
        ".agents/rules/ui.md": ruleText('paths: ["*.{css,tsx}", web/]', "Use rem.\n\nPrefer grid."),
        [RULE]: null,
      });
      repo.write({ "AGENTS.md": (text) => `Unstaged words.\n\n${text}` }).git("commit", "-qm", "Change the rules");
      expect(repo.git("diff", "-U0")).toMatch(/@@\n\+Unstaged words\.\n\+$/);
      expect(repo.read(cursor)).toContain("\nglobs: **/*.css,**/*.tsx,web/**\nalwaysApply: false\n");
      expect(repo.read(copilot)).toMatch(
        /^---\napplyTo: "\*\*\/\*.css,.*"\n[\s\S]*## Requirements[^#]*Use rem[^#]*## Advice[^#]*grid/,
      );
      expect(repo.has(".cursor/rules/ledgerline/migrations.mdc")).toBe(false);

      repo.commit("Our words");
      expect(repo.merge("other", "-m", "Merge\n\nLedger: none")).toPass();
      expect(repo.read("AGENTS.md")).toMatch(/^Unstaged words[\s\S]*rules\/uh.md.*\n.*rules\/ui.md/);
      repo.must(join(CHECKOUT, "node_modules/.bin/prettier"), [
        "--write",
        "--prose-wrap=always",
        "AGENTS.md",
        ".github",
        ".claude",
        ".agents",
      ]);
      repo.commit("Format");
      expect([repo.status, repo.tryCli("index", "--check").status, repo.tryCli("doctor").status]).toEqual(["", 0, 0]);
    },
  );

  test.runIf(THOROUGH)(
    "hand-written files, a link and foreign hooks stay; ours appear once, and go again",
    ({ fresh }) => {
      const settings = `${JSON.stringify({ model: "x", hooks: { Stop: [{ hooks: [{ type: "command", command: "mine" }] }] } }, undefined, 4)}\n`;
      const files = {
        "CLAUDE.md": "# Ours\n",
        "GEMINI.md": "Theirs",
        ".claude/settings.json": settings,
        ".gemini/settings.json": "{ broken",
      };
      symlinkSync("CLAUDE.md", fresh.write(files).path("AGENTS.md"));
      expect(fresh.install()).toContain(".gemini/settings.json can't be read");
      fresh.install();
      expect(readlinkSync(fresh.path("AGENTS.md"))).toBe("CLAUDE.md");
      expect(fresh.read("CLAUDE.md").match(/^# Ours|>>> ledgerline|@AGENTS/gm)).toEqual(["# Ours", ">>> ledgerline"]);
      expect(fresh.read("GEMINI.md")).toMatch(/^Theirs\n[\s\S]*\n@AGENTS.md\n/);
      expect(
        JSON.parse(fresh.read(".claude/settings.json")).hooks.Stop.map(({ hooks }) => hooks[0].command.slice(0, 4)),
      ).toEqual(["mine", "echo"]);
      expect([fresh.has(".codex"), fresh.has(".cursor")]).toEqual([false, false]);
      expect(fresh.tryCli("doctor")).toExit(1, ".gemini/settings.json");
      fresh.commit("Adopt");
      fresh.commit("A rule", { [RULE]: MIGRATIONS });
      expect(fresh.git("show", "HEAD:CLAUDE.md")).toContain(RULE);

      fresh.cli("uninstall");
      for (const [path, text] of Object.entries(files)) expect(fresh.read(path)).toBe(text);
    },
  );
});

// .ci/run fetches the makers' type files, which are too large to be dependencies.
test.skipIf(!process.env.AGENT_TYPES && !process.env.CI)(
  "payloads and answers have the makers' published types",
  ({ claude, repo }) => {
    const gemini = new Agent(repo, "gemini", { session_id: "g" });
    repo.commit("Verify", { ".agents/rules/v.md": ruleText("enforce:\n  - verify: exit 1", "") });
    repo.write({ "db/a": "" });
    for (const agent of [claude, gemini])
      for (const step of ["start", "write", "write"]) agent[step](...(step === "write" ? ["db/a"] : []));
    claude.send("SubagentStart", { agent_id: "a", agent_type: "lead" });
    claude.replace("db/a", "a", "b");
    claude.use("Bash", { command: "git push" });
    claude.send("Stop", { stop_hook_active: false });
    gemini.send("AfterTool", {
      tool_name: "run_shell_command",
      tool_input: { command: "git push" },
      tool_response: {},
    });
    gemini.send("AfterAgent", { prompt: "", prompt_response: "", stop_hook_active: false });
    gemini.send("PreCompress", { trigger: "manual" });

    const typed = (value, type) => `(${JSON.stringify(value)}) satisfies ${type};`;
    const inputs = { Write: "FileWriteInput", Edit: "FileEditInput", Bash: "BashInput" };
    const lines = [
      `import type * as C from "${process.env.AGENT_TYPES}/claude/sdk.js";`,
      `import type * as T from "${process.env.AGENT_TYPES}/claude/sdk-tools.js";`,
      `import type * as G from "${process.env.AGENT_TYPES}/gemini/dist/src/hooks/types.js";`,
      // Gemini's types have enums where its JSON has their strings.
      "type Plain<I> = { [K in keyof I]: I[K] extends string ? `$" + "{I[K]}` : I[K] };",
      ...claude.exchanges.flatMap(({ payload, answer }) => [
        typed(payload, `C.${payload.hook_event_name}HookInput`),
        typed(answer, "C.SyncHookJSONOutput"),
        payload.tool_input ? typed(payload.tool_input, `T.${inputs[payload.tool_name]}`) : "",
      ]),
      ...gemini.exchanges.flatMap(({ payload, answer }) => [
        typed(payload, `Plain<G.${payload.hook_event_name}Input>`),
        typed(answer, `G.${payload.hook_event_name}Output`),
      ]),
      "// @ts-expect-error: were the types not found, this would pass too",
      typed({ decision: "perhaps" }, "C.SyncHookJSONOutput"),
    ];
    repo.write({ "exchanges.ts": lines.join("\n") });
    expect(
      repo.run(join(CHECKOUT, "node_modules/.bin/tsc"), ["--noEmit", "--skipLibCheck", "exchanges.ts"]).output,
    ).toBe("");
  },
);
