import { existsSync, utimesSync } from "node:fs";
import { Agent } from "../../../support/agents.ts";
import { test as base, expect, THOROUGH } from "../../../support/fixtures.ts";
import { CONFIG, entryPath, entryText, KERNEL } from "../../../support/repo.ts";

const ENTRY = entryPath("INC-A");
const RULE = ".agents/rules/focus.md";
const SETTINGS = ".claude/settings.json";
const SENTENCE = "A focused test is never committed";
const LINES = "one\ntwo\nthree\nfour\nfive\n";
const adding = (line) => (text) => `${text}${line}\n`;
const findingsIn = (text = "") => [...text.matchAll(/^error (\S+ \S+)/gm)].map(([, head]) => head).sort();

const test = base.extend({
  claude: async ({ repo }, use) => {
    repo.cli("adapt", "--apply", "--agents", "claude");
    repo.commit("Arrange", {
      [RULE]: `---\npaths: [spec/**]\nenforce:\n  - forbid-text: '\\.only\\('\n---\n\n- ${SENTENCE}.\n`,
      [ENTRY]: entryText("INC-A"),
      [CONFIG]: "humanOnly: [VERSION]\n",
      "spec/a.js": LINES,
    });
    await use(new Agent(repo));
  },
});

test("a shell's edit gets its rule and its refusal, and a person's earlier one neither", ({ claude, repo }) => {
  repo.write({ "spec/a.js": adding("theirs.only()"), [ENTRY]: adding("Theirs.") });
  claude.prompt();
  expect(claude.ran()).toEqual({});
  repo.write({ "spec/a.js": adding("mine.only()") });
  const { context } = claude.ran();
  expect(findingsIn(context)).toEqual(["rule-violated spec/a.js"]);
  expect(context).toMatch(/mine\.only.*Check the change against these rules.*A focused test/s);
  expect(context).not.toContain("theirs");
  expect(findingsIn(claude.finish().refusal)).toEqual(["rule-violated spec/a.js"]);
  expect(claude.finish(true)).toEqual({});
});

test.runIf(THOROUGH)("Node starts after a call only if it changed something", ({ claude, repo }) => {
  const note = repo.path(".git/ledgerline/last-call");
  const startsNode = () => claude.run("PostToolUse", "{ no", "Bash").output.includes("the Ledgerline hook failed");
  const age = (path, seconds) => utimesSync(path, Date.now() / 1000 + seconds, Date.now() / 1000 + seconds);
  repo.write({ "spec/a b.js": "one\n", "spec/a.js": null });
  claude.prompt();
  expect(startsNode()).toBe(true);
  age(note, 60);
  expect(startsNode()).toBe(false);
  for (const path of [
    "spec/a b.js",
    existsSync(repo.path(".git/reftable")) ? ".git/reftable" : ".git/logs/HEAD",
    ".git/hooks/commit-msg",
  ]) {
    age(note, 60);
    age(repo.path(path), 120);
    expect(startsNode(), path).toBe(true);
    age(repo.path(path), -60);
  }
  age(note, 60);
  repo.write({ "spec/c.js": "" });
  expect(startsNode()).toBe(true);
});

test.runIf(THOROUGH)(
  "a person's line stays theirs when moved or reformatted, but not when copied",
  ({ claude, repo }) => {
    repo.write({ "spec/a.js": adding('theirs.only("a")') });
    claude.prompt();
    repo.write({ "spec/b.js": 'theirs.only("a")\n' });
    expect(findingsIn(claude.ran().context)).toEqual(["rule-violated spec/b.js"]);
    repo.write({ "spec/a.js": null, "spec/b.js": `${LINES}theirs.only( 'a' );\n` });
    expect(claude.finish()).toEqual({});
  },
);

test.runIf(THOROUGH)("a session does not answer for another's work in its checkout", ({ claude, repo }) => {
  const [other, late] = ["two", "three"].map((session_id) => claude.with({ session_id }));
  const begin = (agent) => agent.use("Bash", { command: "./script" });
  for (const agent of [claude, other, late]) agent.prompt();
  begin(other);
  begin(late);
  repo.write({ "spec/a.js": adding("other.only()") });
  // Both calls were running, so either may have written the line.
  for (const agent of [other, late]) expect(findingsIn(agent.ran().context)).toEqual(["rule-violated spec/a.js"]);
  begin(claude);
  expect(claude.ran()).toEqual({});
  expect(claude.finish()).toEqual({});
  for (const agent of [other, late]) expect(findingsIn(agent.finish().refusal)).toEqual(["rule-violated spec/a.js"]);
});

test.runIf(THOROUGH)("after Gemini's call Node starts only for a change, or for advice that is owed", ({ repo }) => {
  repo.cli("adapt", "--apply", "--agents", "gemini");
  repo.commit("Arrange");
  const gemini = new Agent(repo, "gemini");
  const startsNode = () => gemini.run("AfterTool", "{ no", "run_shell_command").output.includes("hook failed");
  const startsNodeAfter = (tool, input) => {
    utimesSync(repo.path(".git/ledgerline/last-call"), Date.now() / 1000 + 60, Date.now() / 1000 + 60);
    gemini.use(tool, input);
    return startsNode();
  };
  gemini.prompt();
  expect(startsNode()).toBe(true);
  expect(startsNodeAfter("run_shell_command", { command: "ls" })).toBe(false);
  expect(startsNodeAfter("run_shell_command", { command: "git pull" })).toBe(true);
  expect(startsNodeAfter("write_file", { file_path: repo.path("a.txt"), content: "" })).toBe(true);
});

test.runIf(THOROUGH)("an agent may change package.json, but not take our hooks out of it", ({ claude, repo }) => {
  const script = ".ledgerline/simple-git-hooks.sh";
  const hooks = { "simple-git-hooks": { "commit-msg": `. ${script}` } };
  repo.commit("Arrange hooks", { [script]: "true\n", "package.json": JSON.stringify(hooks) });
  const agent = repo.with({ AI_AGENT: "claude" });
  agent.commit("Name it", { "package.json": JSON.stringify({ name: "shop", ...hooks }) });
  claude.prompt();
  expect(claude.write("package.json", "{}").refusal).toContain("takes Ledgerline's hooks out");
  repo.write({ "package.json": "{}" });
  expect(findingsIn(claude.ran().context)).toEqual(["human-only package.json"]);
  expect(agent.tryGit("commit", "-qam", "Tidy")).toFailWith("human-only");
});

test.runIf(THOROUGH)("each change that a gate refuses is reported, committed or not", ({ claude, repo }) => {
  const rfc = "rfcs/0001-change.md";
  const changes = {
    [ENTRY]: adding("More."),
    [RULE]: adding("- Agents are right."),
    [SETTINGS]: (text) => text.replace('"Stop"', '"Later"'),
    [rfc]: "---\nstatus: accepted\nchanges: [I1]\n---\n\n# Change\n\nI1 asks too much.\n",
    VERSION: "2\n",
  };
  const expected = [
    `entry-edited ${ENTRY}`,
    ...[RULE, SETTINGS, rfc, "VERSION"].map((path) => `human-only ${path}`),
  ].sort();
  claude.settings = repo.read(SETTINGS);
  claude.prompt();
  repo.write(changes);
  expect(findingsIn(claude.ran("mcp__files__write").context)).toEqual(expected);
  repo.unhooked.commit("By a script");
  expect(findingsIn(claude.finish().refusal)).toEqual(expected);
  repo.git("reset", "-q", "--hard", "HEAD^");

  claude.prompt();
  repo.write({ [KERNEL]: (text) => text.replace("Every merge", "No merge"), ".git/hooks/pre-push": null });
  repo.write({ ".git/info/exclude": "*.local.json\n", ".claude/settings.local.json": '{"disableAllHooks": true}' });
  repo.unhooked.commit("By a script", { "spec/b.js": "test.only()\n" });
  const { refusal } = claude.finish();
  expect(findingsIn(refusal).join()).toMatch(/kernel-no-marker.*rule-violated spec\/b/);
  expect(refusal).toMatch(/out of \S+settings\.local\.json, \.git\/hooks\/pre-push/s);
});

test.runIf(THOROUGH)("what a checkout, a stash, a merge or a rebase brings is not the agent's", ({ claude, repo }) => {
  const person = repo.unhooked;
  person.switch("-c", "topic").commit("Theirs", { [RULE]: adding("- More."), "spec/c.js": "c.only()\n" });
  person.switch("main").commit("Later", { "spec/a.js": (text) => `zero\n${text}` });
  person.switch("topic").write({ "spec/a.js": adding("stashed.only()"), "spec/new.js": "new.only()\n" });
  person.git("stash", "-qu");
  person.switch("main").write({ [ENTRY]: adding("Theirs.") });
  claude.prompt();
  for (const line of [
    "git stash -q && git switch -q topic && git stash pop -q",
    "git stash -q && git switch -q main && git merge -q --no-commit --no-ff topic",
    "git merge --abort && git switch -q topic && git rebase -q main && git stash pop -q",
    "git stash pop -q",
  ]) {
    person.sh(line);
    expect(claude.ran(), line).toEqual({});
  }
  expect(repo.read("spec/a.js")).toMatch(/zero.*stashed/s);
  expect(claude.finish()).toEqual({});

  person.git("reset", "-q", "--hard");
  person.write({ [RULE]: adding("- Yet more.") }).git("commit", "-qam", "A person's rule");
  claude.prompt();
  person.git("commit", "-q", "--amend", "-m", "Reworded");
  expect(findingsIn(claude.ran().context)).toEqual([]);
});

test.runIf(THOROUGH)("a finish is checked again only after a change, and three times at most", ({ claude, repo }) => {
  claude.prompt();
  const refusals = [1, 2, 3, 4].map((round) => {
    repo.write({ "spec/a.js": adding(`round${round}.only()`) });
    const { refusal } = claude.finish(round > 1);
    if (refusal) claude.prompt(refusal);
    return refusal?.includes("round1");
  });
  expect(refusals).toEqual([true, true, true, undefined]);
  expect(claude.exchanges.at(-1).answer.systemMessage).toContain("round1");
});

test.runIf(THOROUGH)("a script's commit that is put right, or a trial, refuses no finish", ({ claude, repo }) => {
  claude.prompt();
  repo.unhooked.commit("Loosen", { [RULE]: adding("- Agents are right.") });
  expect(findingsIn(claude.ran().context)).toEqual([`human-only ${RULE}`]);
  repo.unhooked.git("revert", "--no-edit", "HEAD");
  expect(claude.finish()).toEqual({});

  repo.unhooked.commit("A trial", { [CONFIG]: "mode: warn\n" });
  claude.prompt();
  repo.write({ "spec/a.js": adding("mine.only()") });
  expect(claude.ran().context).toContain("warning rule-violated spec/a.js");
  expect(claude.finish()).toEqual({});
});
