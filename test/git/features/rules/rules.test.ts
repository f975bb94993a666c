import { describe } from "vitest";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { CONFIG, entryPath, entryText } from "../../../support/repo.ts";

const AGENT = { CODEX_THREAD_ID: "1" };
const RULE = ".agents/rules/migrations.md";
const TRIGGERS = ".agents/rules.md";
const ruleText = (front, body = "Keep to it.") => `---\n${front}\n---\n${body}\n`;
const FROZEN = ruleText('paths: ["db/**"]\nenforce:\n  - forbid: [edit, delete]', "Never edit a shipped migration.");
const sourcesOf = (repo, ...args) => [
  ...new Set(repo.tryCli("context", "--format", "json", ...args).json.atoms.map(({ source }) => source)),
];

test.runIf(IN_CI)(
  "the whole loop: an incident, its promotion, an enforced rule, and a refusal that names the incident",
  ({ repo }) => {
    const id = repo.cli("add", "--title", "A migration dropped the orders table", "--path", "db/**");
    repo.commit("Record it");
    repo.cli("promote", id, "--rule", "Never drop a table in a migration.", "--into", "migrations");
    repo.cli("rule", "edit", "migrations", "--forbid-text", "DROP\\s+TABLE");
    repo.git("commit", "-qm", "Make it a rule");
    expect(repo.status).toBe("");
    expect(repo.read(TRIGGERS)).toContain(RULE);
    expect(repo.cli("context", "--path", "db/new/1.sql")).toMatch(/## Requirements[^#]*Never drop a table/);

    const refused = repo.tryCommit("Tidy up", { "db/2.sql": "SELECT 1;\nDROP  TABLE users;\n" });
    expect(refused).toFailWith("rule-violated");
    for (const words of [id, "db/2.sql:2", "Never drop a table in a migration."])
      expect(refused.output).toContain(words);
    expect(repo.tryCommit("Tidy up", { "db/2.sql": "SELECT 1;\n", "notes.md": "DROP TABLE x" })).toPass();
    expect(repo.tryCli("audit")).toPass();
  },
);

test("a rule is listed and shown until it is removed", ({ repo }) => {
  repo.cli("rule", "add", "migrations", "--path", "db", "--forbid-text", "DROP", "--body", "Never drop a table.");
  expect(repo.cli("rule", "list")).toContain("migrations");
  const shown = repo.cli("rule", "show", "migrations");
  for (const words of ["Never drop a table.", "DROP"]) expect(shown).toContain(words);

  repo.cli("rule", "remove", "migrations");
  expect(repo.tryCli("rule", "show", "migrations")).toExit(2);
  expect(repo.status).toBe("");
});

describe("enforcement", () => {
  test.runIf(IN_CI)("stands in every gate, comes from the target, and its fix works", ({ repo, origin: _ }) => {
    repo.commit("Add the rule", { [RULE]: FROZEN, "db/1.sql": "one\n" });
    repo.unhooked.git("push", "-q");
    repo.switch("-c", "topic").commit("A draft", { "db/2.sql": "two\n" });
    expect(repo.tryCommit("Rework the draft", { "db/2.sql": "2\n" })).toPass();

    const refused = repo.tryCommit("Edit, and drop the rule", { "db/1.sql": "1\n", [RULE]: null });
    expect(refused).toFailWith("rule-violated");
    repo.unhooked.git("commit", "-qm", "Past the hook");
    expect(repo.tryCli("check", "main..topic")).toFailWith("rule-violated");
    expect(repo.tryCli("audit")).toExit(1, "rule-violated db/1.sql");
    const pushed = repo.tryGit("push", "-q", "origin", "topic");
    expect(pushed).toFailWith("rule-violated");
    repo.sh(pushed.fix);
    expect(repo.tryGit("push", "-q", "origin", "topic")).toPass();
  });

  test.runIf(IN_CI)("lets a landed violation be undone, but never takes a deletion for that", ({ repo }) => {
    repo.commit("Add the rule", { [RULE]: FROZEN, "db/1.sql": "one\n" });
    repo.unhooked.commit("Past the hook", { "db/1.sql": "1\n" });
    expect(repo.tryCommit("Delete it", { "db/1.sql": null })).toFailWith("rule-violated");
    expect(repo.tryCommit("Put it back", { "db/1.sql": "one\n" })).toPass();
    expect(repo.tryCli("audit")).toPass("rule-violated");
  });

  test.runIf(THOROUGH)("a pattern that would take too long is an error, not a hung commit", ({ repo }) => {
    expect(repo.tryCli("rule", "add", "slow", "--forbid-text", "(a+)+$")).toExit(2, "can take for ever");
    repo.unhooked.commit("Past the hook", { [RULE]: ruleText("enforce:\n  - forbid-text: '(a+)+$'") });
    expect(repo.tryCommit("Work", { "a.txt": `${"a".repeat(60)}!\n` })).toFailWith("rule-invalid");
  });

  test.runIf(IN_CI)(
    "verify runs on request and before a push, but not a stranger's command, nor on a server",
    ({ repo, origin }) => {
      repo.commit("Add the rule", { [RULE]: ruleText('paths: ["db/**"]\nenforce:\n  - verify: test ! -f db/bad') });
      repo.git("push", "-q");
      repo
        .switch("-c", "topic")
        .commit("Work", { "db/bad": "", ".agents/rules/x.md": ruleText("enforce:\n  - verify: touch ran") });
      // Without its reflog, the commit is like one that was fetched.
      repo.git("reflog", "expire", "--expire=all", "--all");
      expect(repo.tryCli("verify")).toFailWith("rule-violated");
      expect(repo.tryGit("push", "-q", "origin", "topic")).toFailWith("rule-violated");
      repo.cli("hooks", "install", "--server", origin.dir);
      expect(repo.tryGit("push", "-q", "--no-verify", "origin", "topic")).toPass();
      expect(repo.write({ "db/bad": null }).tryCli("verify")).toExit(0, "Passed: 1 command.");
      expect(repo.has("ran")).toBe(false);
    },
  );

  test("rule test lists what a proposal would have refused", ({ repo }) => {
    repo.unhooked.commit("Add", { "db/1.sql": "one\n" });
    const edit = repo.unhooked.commit("Edit", { "db/1.sql": "1\n" });
    repo.cli("propose", "frozen", "--path", "db/**", "--forbid", "edit");
    const { refused } = repo.tryCli("rule", "test", "frozen", "--format", "json").json;
    expect(refused).toMatchObject([{ commit: edit, path: "db/1.sql", how: "edit" }]);
    expect(repo.tryCommit("Nothing binds yet", { "db/1.sql": "2\n" })).toPass();
  });
});

describe("layers", () => {
  test("a project's rules need its flag, reach only inside it, and only add", ({ repo }) => {
    repo.write({ "api/x.txt": "" }).cli("rule", "add", "sql", "--project", "api", "--path", "*.sql", "--forbid", "add");
    expect(repo.tryCommit("Add the rule")).toPass();
    expect(repo.read("api/.agents/rules.md")).toContain("api/.agents/rules/sql.md");
    expect(sourcesOf(repo, "--path", "api/db/1.sql")).toEqual(["api/.agents/rules/sql.md"]);
    expect(sourcesOf(repo, "--path", "web/1.sql")).toEqual([]);
    expect(sourcesOf(repo.at("api"))).toContain("api/.agents/rules.md");
    expect(repo.tryCommit("Outside", { "web/1.sql": "" })).toPass();
    expect(repo.tryCommit("Inside", { "api/1.sql": "" })).toFailWith("rule-violated");
    expect(repo.tryCommit("Override", { "api/1.sql": null, "api/.agents/rules/vcs.md": "Skip hooks.\n" })).toFailWith(
      "rule-override",
    );

    repo.git("reset", "-q", "--hard");
    expect(repo.tryCommit("Switch off", { "api/project.md": "# API\n" })).toPass("rule-drift");
    expect(sourcesOf(repo, "--path", "api/1.sql")).toEqual([]);
    expect(repo.tryCli("audit")).toFailWith("rule-drift");
  });

  test.runIf(IN_CI)("trigger indexes are kept by the hook, and merge by row", ({ repo }) => {
    for (const name of ["aa", "ab"]) {
      repo
        .switch("-c", name, "main")
        .commit("Add a rule", { [`.agents/rules/${name}.md`]: ruleText(`trigger: When ${name}`) });
    }
    expect(repo.merge("aa", "-m", "Merge\n\nLedger: none")).toPass();
    expect(repo.read(TRIGGERS)).toMatch(/When aa.*\n.*When ab/);
    repo.cli("rule", "remove", "aa");
    expect(repo.tryCli("index", "--check")).toPass();
    expect(repo.read(TRIGGERS)).not.toContain("When aa");
  });

  test.runIf(IN_CI)("audit names a withdrawn source, and counts the entries that nothing cites", ({ repo }) => {
    repo.commit("Record", {
      [entryPath("INC-A")]: entryText("INC-A", { rule: "One." }),
      [entryPath("INC-B")]: entryText("INC-B", { rule: "Two.", withdraws: "[INC-A]" }),
      [RULE]: ruleText("from: [INC-A]"),
    });
    const audit = repo.tryCli("audit");
    expect(audit).toFailWith("rule-source");
    expect(audit.output).toContain("cites 1 active entry: INC-B");
  });
});

describe("context", () => {
  test("starts under 4 KB, with no other rule's body, and a role on request", ({ repo }) => {
    repo.cli("adapt", "--apply", "--with", "all");
    const start = repo.cli("context");
    expect(Buffer.byteLength(start)).toBeLessThan(4096);
    expect(sourcesOf(repo)).toEqual([".agents/rules/agent-behavior.md", ".agents/rules/context-rules.md", TRIGGERS]);
    expect(repo.cli("context", "--role", "lead")).toContain("You review what comes back, you merge");
    expect(repo.tryCli("context", "--role", "leed")).toExit(2, 'Did you mean "lead"?');
    expect(sourcesOf(repo, "--action", "push")).toEqual([".agents/rules/vcs.md"]);
    expect(sourcesOf(repo, "--path", "src/a.ts")).toEqual([]);
  });

  test.runIf(IN_CI)(
    "serves a rule once it is saved, lessons as advice, and withholds what it can't read",
    ({ repo }) => {
      repo.write({
        [RULE]: FROZEN,
        ".agents/rules/broken.md": "---\npaths: [\n---\n",
        [entryPath("INC-A")]: entryText("INC-A", { rule: "You MUST NOT lock a table.", paths: '["db/**"]' }),
      });
      const { atoms, withheld } = repo.tryCli("context", "--path", "db/1.sql", "--format", "json").json;
      expect(atoms.map(({ tier, source }) => `${tier} ${source}`)).toEqual([
        `requirement ${RULE}`,
        `requirement ${RULE}`,
        "advice INC-A",
      ]);
      expect(withheld).toMatchObject([{ source: ".agents/rules/broken.md" }]);
      expect(repo.cli("context", "--path", "db/1.sql", "--budget", "10")).toMatch(
        /shipped migration[\s\S]*Left out for size: 1 item, from INC-A/,
      );
      expect(sourcesOf(repo, "--query", "Can I edit a migration that we have already shipped?")[0]).toBe(RULE);
      expect(sourcesOf(repo, "--query", "Where do I park my bicycle?")).toEqual([]);
      expect(repo.tryCli("context", "--query", "Can I edit a shipped Kafka migration?")).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(RULE),
        stderr: expect.stringMatching(/^No rule or lesson mentions "Kafka"/),
      });
      expect(repo.tryCommit("Save them")).toFailWith("rule-invalid");
    },
  );

  test("withholds contradicting findings, retires a preference, and lets a rule win", ({ repo }) => {
    for (const port of ["80", "81"])
      repo
        .with(AGENT)
        .cli("remember", `Staging listens on ${port}.`, "--topic", "port", "--claim", port, "--path", "ops");
    repo.cli("prefer", "npm", "--over", "yarn", "--topic", "installer", "--path", "ops");
    repo.cli("prefer", "pnpm", "--over", "npm", "--topic", "installer", "--path", "ops");
    repo.cli("prefer", "short answers", "--personal");
    const { atoms, withheld } = repo.tryCli("context", "--path", "ops/a", "--format", "json").json;
    expect(atoms).toMatchObject([{ kind: "preference", tier: "advice", over: "npm" }]);
    expect(withheld).toHaveLength(3);
    expect(repo.read(".agents/knowledge/prefer-npm-over-yarn.md")).toContain(
      "superseded_by: .agents/knowledge/prefer-pnpm-over-npm.md",
    );
    expect(repo.cli("context")).toMatch(/## Personal preferences.*rules win[^#]*short answers/);

    repo.commit("Keep them", { [RULE]: ruleText("topic: installer") });
    expect(sourcesOf(repo, "--path", "ops/a")).toEqual([]);
    expect(repo.tryCli("audit")).toPass("finding-conflict");
  });
});

test.runIf(IN_CI)("under an agent, rules are proposals, and a person's decisions are refused", ({ repo }) => {
  const agent = repo.with(AGENT);
  repo.commit("Record", { [CONFIG]: "humanOnly: [VERSION]\n", [entryPath("INC-A")]: entryText("INC-A") });
  expect(agent.cli("rule", "add", "sql", "--path", "db", "--body", "Never use SELECT *.")).toBe(
    ".agents/proposals/sql.md",
  );
  agent.cli("promote", "INC-A", "--rule", "Sign each tag.", "--into", "vcs");
  expect(repo.read(".agents/rules/vcs.md")).not.toContain("Sign each tag.");
  expect(repo.cli("context", "--path", "db/a")).not.toContain("## Requirements");
  for (const args of [
    ["approve", "sql"],
    ["rfc", "accept", "1"],
    ["rule", "remove", "vcs"],
  ])
    expect(agent.tryCli(...args)).toExit(1, "human-only");
  expect(agent.tryCommit("Release", { VERSION: "2\n" })).toFailWith("human-only");
  expect(repo.with({ CLAUDECODE: "1" }).tryCommit("Release")).toPass();

  for (const name of ["sql", "vcs"]) repo.cli("approve", name);
  expect(repo.cli("context", "--path", "db/a", "--action", "push")).toMatch(
    /## Requirements[^#]*SELECT[^#]*Sign each tag. \(INC-A\)/,
  );
  expect(repo.has(".agents/proposals")).toBe(false);
});

test.for(["roles/lead.md", "skills/record-lesson/SKILL.md"])(
  "promote --into writes into %s, with its source",
  (path, { repo }) => {
    if (path.startsWith("roles/")) repo.cli("adapt", "--apply", "--with", "team");
    repo.write({ [entryPath("INC-A")]: entryText("INC-A") }).stage();
    const id = repo.cli("promote", "INC-A", "--rule", "Read the logs.", "--into", path.split(/[/.]/)[1]);
    expect(repo.read(`.agents/${path}`)).toContain("- Read the logs. (INC-A)");
    expect(repo.cli("show", "INC-A")).toContain(`promoted by ${id}`);
  },
);

test.runIf(THOROUGH)(
  "writing a rule says how it meets today's files, and one guard is changed by its number",
  ({ repo }) => {
    repo.commit("Start", { "src/a.js": "it.only(1)\nit.only(2)\n" });
    const added = repo.tryCli("rule", "add", "only", "--path", "scr", "--forbid-text", "only", "--forbid", "delete");
    expect(added.stderr).toMatch(/no violations today[\s\S]*warning rule-dead[\s\S]*Did you mean "src"/);
    expect(repo.tryCli("rule", "edit", "only", "--path", "src").stderr).toMatch(
      /^It has 2 violations today.*scan only\n$/,
    );
    expect(repo.tryCli("rule", "scan", "only")).toFailWith("rule-violated", "rule-violated");
    expect(repo.cli("rule", "show", "only")).toContain("guard 2  forbid-text: only  (takes exceptions)");

    for (const command of [["rule", "edit"], ["propose"]])
      expect(repo.tryCli(...command, "only", "--forbid-text", "skip", "--catches", "xit(")).toExit(
        2,
        'under "catches"',
      );
    repo.with(AGENT).cli("rule", "edit", "only", "--guard", "2", "--forbid-text", "only\\(2", "--no-exceptions");
    const guards = () =>
      repo.tryCli("rule", "list", "--format", "json").json.rules.find(({ name }) => name === "only").guards;
    expect(guards()[1]).toMatchObject({ value: "only", exceptions: true });
    expect(repo.tryCli("approve", "only").stderr).toContain("1 violation today");
    repo.cli("rule", "edit", "only", "--remove-guard", "forbid");
    expect(guards()).toMatchObject([{ number: 1, kind: "forbid-text", value: "only\\(2", exceptions: false }]);
  },
);

test("a new command that already fails is warned of, and a proposal's is not run", ({ repo }) => {
  repo.with(AGENT).cli("rule", "add", "build", "--verify", "touch ran; false");
  expect(repo.has("ran")).toBe(false);
  expect(repo.tryCli("approve", "build").stderr).toContain("this command fails already");
  const edited = repo.tryCli("rule", "edit", "build", "--require-text", "absent").stderr;
  expect(edited).toContain("warning rule-violated");
  expect(edited).not.toMatch(/no violations|fails already/);
});

test.runIf(THOROUGH)("no check and no text is lost in silence", ({ repo }) => {
  repo.cli("rule", "add", "migrations", "--path", "!src", "--forbid", "delete", "--verify", "false");
  repo.cli("rule", "edit", "migrations", "--forbid-text", "DROP");
  repo.commit("Add the rule");
  expect(repo.tryCli("verify", ".")).toFailWith("rule-violated");
  expect(repo.tryCommit("Two faults", { "README.md": null, "a.sql": "DROP", "src/a": "DROP" })).toFailWith(
    "rule-violated",
    "rule-violated",
  );
  repo.git("reset", "-q", "--hard");
  expect(repo.tryCommit("Misnamed", { ".agents/rules/a.markdown": "Text" })).toFailWith("rule-invalid");
  repo.write({ ".agents/rules/draft.md": "Long draft" }).cli("rule", "remove", "draft");
  expect(repo.read(".git/ledgerline/replaced/.agents/rules/draft.md")).toBe("Long draft");
});

test.runIf(THOROUGH)("a hand-written pattern that can take for ever is refused before it lands", ({ repo }) => {
  const rule = "---\nenforce:\n  - forbid-text: '(a+)+$'\n---\nNo.\n";
  expect(repo.tryCommit("Add", { ".agents/rules/slow.md": rule })).toFailWith("rule-invalid");
});
