import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";

const RULE = ".agents/rules/data.md";
const ruleText = (guard, paths = "[db]") => `---\npaths: ${paths}\nenforce:\n  - ${guard}\n---\nKeep the rows.\n`;
const TESTS = 'import { test } from "vitest";\ntest("a");\ntest("b");\n';
const AGENT = { CLAUDE_CODE_CHILD_SESSION: "1" };
const findingsOf = (repo, ...args) => repo.tryCli(...args, "--format", "json").json.findings;

test.runIf(IN_CI)("odd text files are judged, a binary is not, and a folder of old violations may move", ({ repo }) => {
  const old = [1, 2, 3, 4, 5].map((number) => [`db/old/${number}/index.js`, `DROP ${number}\n`]);
  repo.commit("Rule", { [RULE]: ruleText("forbid-text: '^DROP \\w+$'"), ...Object.fromEntries(old) });
  repo.git("mv", "db/old", "db/new");
  const odd = {
    "db/bom.sql": "\uFEFFDROP a\n",
    "db/crlf.sql": "DROP b\r\n",
    "db/new\nline.sql": "DROP c\n",
    "db/nul.sql": "\0\nDROP d\n",
    "db/utf16.sql": Buffer.from("\uFEFFDROP e\n", "utf16le"),
  };
  repo.stage({ ...odd, "db/a.png": Buffer.from("\x89PNG\0\0\0\x01\nDROP f\n", "latin1") });
  expect(findingsOf(repo, "check").map(({ path }) => path)).toEqual(Object.keys(odd));
});

test.runIf(IN_CI)("a person's exceptions pass, an agent's do not, and a squash carries them", ({ repo }) => {
  const guards = "forbid-text: DROP\n    exceptions: true\n  - require-text: '^test'\n    exceptions: true";
  repo.commit("Rule", { [RULE]: ruleText(guards), "db/a.js": TESTS });
  const agent = repo.switch("-c", "topic").with(AGENT);
  expect(agent.tryCommit("Drop", { "db/1.sql": "DROP a -- ledgerline-allow data: empty\n" })).toExit(
    1,
    "agent may not",
  );
  repo.commit("Drop");
  expect(repo.stage({ "db/a.js": null }).tryCli("check")).toExit(1, "Ledger-Allow: data <reason>");
  expect(agent.tryCommit("Remove\n\nLedger-Allow: data obsolete")).toExit(1, "agent may not");
  repo.commit("Remove\n\nLedger-Allow: data obsolete");
  expect(agent.tryCommit("More", { "db/1.sql": (text) => `SELECT 1\n${text}` })).toPass("rule-violated");
  repo.switch("main").git("merge", "--squash", "topic");
  expect(agent.tryGit("commit", "-qm", "Land\n\nLedger: none")).toPass("rule-violated");
  expect(repo.message()).toContain("\nLedger-Allow: data obsolete");
  expect(repo.tryCli("audit")).toPass();
});

test.runIf(THOROUGH)(
  "a change that relies on its own edit of a rule is told how to land the rule first",
  ({ repo, origin }) => {
    repo.commit("Rule", { [RULE]: ruleText("forbid-text: DROP") });
    repo.git("push", "-q");
    const refused = repo.tryCommit("Both", { [RULE]: ruleText("forbid-text: TRUNCATE"), "db/1.sql": "DROP a\n" });
    expect(refused).toExit(1, "Land the rule first");
    repo.sh(refused.fix);
    const push = repo.tryGit("push", "-q");
    expect(push).toExit(1, "in a push of its own");
    repo.sh(`${push.fix}git push -q`);
    expect(origin.git("show", "main:db/1.sql")).toBe("DROP a");
  },
);

test.runIf(IN_CI)(
  "an audit follows a violation through a rename, and past the end of its project's rules",
  ({ repo }) => {
    const project = {
      "shop/project.md": "---\nhas_rules: true\n---\n",
      [`shop/${RULE}`]: ruleText("forbid-text: DROP"),
    };
    repo.commit("Rule", project);
    const culprit = repo.unhooked.commit("Drop", { "shop/db/1.sql": "DROP a\n" });
    repo.commit("Rename", { "shop/db/1.sql": null, "shop/db/2.sql": "DROP a\n" });
    repo.commit("No rules", { "shop/project.md": null, "shop/.agents": null });
    expect(findingsOf(repo, "audit")).toMatchObject([{ code: "rule-violated", severity: "error", commit: culprit }]);
    repo.commit("Undo", { "shop/db/2.sql": "SELECT 1\n" });
    expect(repo.tryCli("audit")).toExit(0, "since undone");
  },
);

test("rule test names the commits inside a merged branch that did it", ({ repo }) => {
  repo.commit("Tests", { "db/a.js": TESTS });
  const topic = repo.unhooked.switch("-c", "topic");
  const passing = topic.commit("For a moment", { "db/0.sql": "DROP z\n" });
  const drop = topic.commit("Drop", { "db/0.sql": null, "db/1.sql": "DROP a\n" });
  const skip = topic.commit("Skip", { "db/a.js": (text) => text.replace('test("b', 'x("b') });
  topic.commit("Later", { "db/1.sql": null, "db/2.sql": "DROP a\nb\n", "db/a.js": (text) => `${text}y();\n` });
  topic.switch("main").merge("topic");
  repo.write({ [RULE]: ruleText("forbid-text: DROP\n  - require-text: '^test'") });
  const { refused } = repo.tryCli("rule", "test", "data", "--format", "json").json;
  expect(refused.map(({ commit }) => commit)).toEqual([skip, drop, passing]);
});

test("a branch that is behind edits, and does not add, a file that main has since renamed", ({ repo }) => {
  const rules = { [RULE]: ruleText("forbid: [add]"), ".agents/rules/shipped.md": ruleText("forbid: [edit]", "[src]") };
  repo.unhooked.commit("Rules", { ...rules, "db/a.js": TESTS, "src/a.js": "shipped\n" });
  repo.git("branch", "topic");
  repo.sh("git mv db/a.js db/b.js; git mv src/a.js src/b.js");
  repo.unhooked.commit("Rename");
  repo.switch("topic").stage({ "db/a.js": `${TESTS}more\n`, "src/a.js": "changed\n" });
  expect(findingsOf(repo, "check").map(({ path }) => path)).toEqual(["src/a.js"]);
});

test("a flag that changes what git's pathspecs mean changes no verdict", ({ repo }) => {
  repo.commit("Guard it", {
    ".agents/rules/db.md": "---\npaths: [db]\nenforce:\n  - forbid: edit\n---\n",
    "db/1.sql": "",
  });
  repo.switch("-c", "topic").write({ "db/1.sql": "Edited.\n" });
  for (const flag of ["--glob-pathspecs", "--icase-pathspecs", "--noglob-pathspecs"])
    expect(repo.tryGit(flag, "commit", "-qam", "Edit")).toFailWith("rule-violated");
});

test.runIf(IN_CI)(
  "a wrongly deleted file comes back with its old forbidden line, and a rightly removed line does not",
  ({ repo }) => {
    const files = { "db/1.sql": "DROP a\n", "db/2.sql": "DROP b\n" };
    const rule = "---\npaths: [db]\nenforce:\n  - forbid: delete\n  - forbid-text: DROP\n---\n";
    repo.commit("Guard it", { ".agents/rules/db.md": rule, ...files });
    repo.unhooked.commit("Clear up", { "db/1.sql": null, "db/2.sql": "" });
    expect(repo.tryCommit("Restore", { "db/1.sql": files["db/1.sql"] })).toPass();
    expect(repo.tryCli("audit")).toPass("rule-violated");
    expect(repo.tryCommit("Revert", files)).toFailWith("rule-violated");
  },
);

test.runIf(IN_CI)("a file that landed with a warning is as guarded as any other", ({ repo }) => {
  const rule = "---\npaths: [db]\nenforce:\n  - forbid: delete\n  - forbid-text: DROP\n    level: warn\n---\n";
  repo.commit("Guard it", { ".agents/rules/db.md": rule, "db/0.sql": "" });
  expect(repo.tryCommit("Add", { "db/1.sql": "DROP a\n" })).toPass("rule-violated");
  expect(repo.tryCommit("Delete", { "db/1.sql": null })).toFailWith("rule-violated");
});

test("a file that main and a branch both moved is compared with its text before the move", ({ repo }) => {
  const guards = "forbid-text: DROP\n  - require-text: '^test'";
  repo.unhooked.commit("Rule", { [RULE]: ruleText(guards), "db/a.js": `${TESTS}DROP a\n` });
  repo.git("branch", "topic");
  repo.unhooked.commit("Move and improve", { "db/a.js": null, "db/b.js": `${TESTS}test("c");\n` });
  repo.switch("topic").git("mv", "db/a.js", "db/b.js");
  const quotedFor = (text) => findingsOf(repo.stage({ "db/b.js": text }), "check").map(({ message }) => message);
  expect(quotedFor(`${TESTS}DROP a\n`)).toEqual([]);
  expect(quotedFor(`// More.\n${TESTS}DROP a\n`)).toEqual([]);
  expect(quotedFor(`${TESTS}DROP a\nDROP b\n`)).toEqual([expect.stringContaining("forbids this line: DROP b")]);
  expect(quotedFor(`${TESTS.replace('test("b");\n', "")}DROP a\n`)).toEqual([expect.stringContaining('test("b")')]);
});

const KEEP = "require-text: '^test'";

test.for([
  ["removed", ".agents/rules/spec.md", "[spec]", null],
  ["narrowed", RULE, "[db, spec]", ruleText(KEEP)],
])("required text may not move under a rule that main has since %s", ([, path, paths, later], { repo }) => {
  const rules = { [RULE]: ruleText(KEEP), [path]: ruleText(KEEP, paths) };
  repo.unhooked.commit("Rules", { ...rules, "db/a.js": TESTS, "db/b.js": "", "spec/b.js": "" });
  repo.git("branch", "topic");
  repo.unhooked.commit("Guard less", { [path]: later });
  repo.switch("topic").git("mv", "db/a.js", "spec/a.js");
  repo.stage({ ".agents/rules/other.md": ruleText("forbid-text: DROP") });
  expect(repo.tryGit("commit", "-qm", "Move")).toExit(1, "would not reach it at spec/a.js");
});
