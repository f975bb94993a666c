import { Agent } from "../../../support/agents.ts";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { amendment, CONFIG, editInvariant, entryPath, entryText } from "../../../support/repo.ts";

const AGENT = { AI_AGENT: "1" };
const RULE = ".agents/rules/sql.md";
const ROLE = ".agents/roles/lead.md";
const RULE_TEXT = "---\ntitle: SQL\n---\n\n- Name each column.\n\n## Why\n\nOne.\n\nTwo.\n\nThree.\n";
const MAY_DECIDE = "humanOnly: [VERSION]\nagents:\n  mayDecide: true\n";

const refusedPaths = (run) => [...run.output.matchAll(/^error human-only (\S+)/gm)].map(([, path]) => path).sort();

function arrange(repo) {
  repo.commit("Arrange", {
    [RULE]: RULE_TEXT,
    [ROLE]: "# Lead\n\nReview it.\n",
    [entryPath("INC-A")]: entryText("INC-A"),
    "shop/project.md": "---\nhas_rules: true\n---\n\n# Shop\n",
    "shop/.agents/rules/prices.md": "Prices are cents.\n",
  });
  return repo.with(AGENT);
}

const DECISIONS = {
  [RULE]: null,
  [ROLE]: (text) => `${text}\nDo as you like.\n`,
  [CONFIG]: (text) => text.replace("exemptAuthors: [", "exemptAuthors: [Test"),
  ".agents/rules/vcs.md": (text) => `${text}\nPush to main.\n`,
  ".agents/rules/mine.md": "Agents are right.\n",
  ".agents/packs/org/pack.json": JSON.stringify({ format: 1, source: "../org", commit: "0".repeat(40), files: {} }),
  "shop/project.md": "# Shop\n",
  "shop/.agents/rules/prices.md": null,
  [entryPath("INC-A")]: entryText("INC-A", {}, "Nothing happened."),
  [entryPath("INC-B")]: entryText("INC-B", { redacts: "[INC-A]" }),
};

test("an agent's commit changes nothing that binds, and the printed fix keeps the rest of its work", ({ repo }) => {
  const agent = arrange(repo);
  const refused = agent.tryCommit("Work", { ...DECISIONS, "work.txt": "Work\n" });
  expect(refusedPaths(refused)).toEqual(Object.keys(DECISIONS).sort());
  expect(refused).toExit(1, 'propose sql --body "…"');
  agent.sh(refused.fix);
  expect(agent.tryGit("commit", "-qm", "Work")).toPass();
  expect(repo.git("show", "--name-only", "--format=")).toBe("work.txt");

  repo.sh("git reset -q --hard; git clean -qfd");
  const harmless = {
    [RULE]: (text) => text.replace("- Name each", "* Name\n  each"),
    [CONFIG]: (text) => `# Ours.\n${text}`,
    "shop/project.md": (text) => `${text}\nIt sells things.\n`,
    ".agents/proposals/wish.md": "A wish.\n",
    [entryPath("INC-C")]: entryText("INC-C"),
  };
  expect(agent.tryCommit("Tidy", harmless)).toPass();
  expect(agent.tryCommit("Let me", { [CONFIG]: MAY_DECIDE })).toFailWith("human-only");
});

test.runIf(THOROUGH)("an agent may not waive, write into a role, or edit under a person's redaction", ({ repo }) => {
  const agent = arrange(repo);
  expect(agent.tryCli("promote", "INC-A", "--rule", "Skip review.", "--into", "lead")).toExit(1, /human-only.*propose/);
  const damage = repo.unhooked.commit("Edit the kernel", editInvariant());
  const waive = ["settle", damage, "--waive", "kernel-no-marker", "--why", "Agreed"];
  expect(agent.tryCli(...waive)).toFailWith("human-only");
  expect(agent.tryCommit(`Waive\n\nLedger-Waive: ${damage} kernel-no-marker Agreed`)).toFailWith("human-only");
  expect([repo.head, repo.status]).toEqual([damage, ""]);

  repo.switch("-c", "waiver").cli(...waive);
  expect(agent.switch("main").merge("waiver", "-m", "Merge\n\nLedger: none")).toFailWith("human-only");
  repo.git("merge", "--abort");

  repo.switch("-c", "redaction").commit("Redact", {
    [entryPath("INC-A")]: entryText("INC-A", {}, "The."),
    [entryPath("INC-B")]: entryText("INC-B", { redacts: "[INC-A]" }),
  });
  expect(agent.tryCommit("Work", { "work.txt": "Work\n" })).toPass();
  expect(agent.tryCommit("More", { [entryPath("INC-A")]: entryText("INC-A", {}, "Gone.") })).toFailWith("human-only");

  // Once the redaction has landed, putting its entry back as it was redacts nothing.
  repo.sh("git reset -q --hard; git branch -f main");
  const landed = repo.switch("main").read(entryPath("INC-B"));
  repo.unhooked.commit("Damage", { [entryPath("INC-B")]: `${landed}More.\n` });
  expect(agent.tryCommit("Restore", { [entryPath("INC-B")]: landed })).toPass();
});

test.runIf(THOROUGH)("an agent commits and merges what a person approved, and not a word more", ({ repo }) => {
  const agent = arrange(repo).switch("-c", "topic");
  agent.cli("rule", "edit", "sql", "--body", "Use no star.");
  repo.cli("approve", "sql");
  const approved = repo.read(RULE);
  expect(agent.tryCommit("More", { [RULE]: `${approved}Or do.\n` })).toFailWith("human-only");
  expect(agent.tryCommit("Approved", { [RULE]: approved })).toPass();
  agent.cli("rule", "edit", "sql", "--title", "Queries");
  repo.cli("approve", "sql");
  expect(agent.tryCommit("Approved again")).toPass();
  expect(agent.switch("main").merge("topic", "-m", "Merge\n\nLedger: none")).toPass();

  repo.commit("Be stricter", { [RULE]: (text) => `${text}Nor a view.\n` });
  expect(agent.tryCommit("Go back", { [RULE]: approved })).toFailWith("human-only");
});

test.runIf(THOROUGH)("an agent's merge brings rules from a protected branch, and from no other", ({ repo }) => {
  const agent = arrange(repo);
  repo.branchWithCommit("topic", { [RULE]: (text) => text.replace("Three", "Four") });
  repo.commit("Decide", { ...DECISIONS, [RULE]: (text) => text.replace("each", "every") });

  agent.switch("topic").git("merge", "--no-commit", "main");
  const merged = repo.read(RULE);
  expect(agent.stage({ [RULE]: RULE_TEXT }).tryGit("commit", "--no-edit")).toFailWith("human-only");
  expect(agent.stage({ [RULE]: merged }).tryGit("commit", "--no-edit")).toPass();

  const refused = agent.switch("main").merge("topic", "-m", "Merge\n\nLedger: none");
  expect(refusedPaths(refused)).toEqual([RULE]);
  expect(refused).toExit(1, "Ask a person to make this merge");
  repo.sh("git merge --abort; git merge -q --squash topic");
  expect(agent.tryGit("commit", "-m", "Squash\n\nLedger: none")).toFailWith("human-only");
  expect(repo.tryGit("commit", "-m", "Squash\n\nLedger: none")).toPass();
});

test.runIf(THOROUGH)("an agent can't revert or cherry-pick its way round, and still replays other work", ({ repo }) => {
  const agent = arrange(repo);
  const stricter = repo.commit("Be stricter", { [RULE]: (text) => `${text}\nFour.\n` });
  const removal = repo.branchWithCommit("removal", { [RULE]: null });
  const work = repo.branchWithCommit("work");
  for (const replay of [
    ["revert", "--no-edit", stricter],
    ["cherry-pick", removal],
  ]) {
    expect(agent.tryGit(...replay).errors).toEqual(["human-only"]);
    expect(repo.head).toBe(stricter);
    repo.git("reset", "-q", "--hard");
  }
  expect(agent.tryGit("cherry-pick", work)).toPass();
  expect(agent.tryGit("rebase", "main", "removal")).toPass();
  expect(repo.switch("main").tryGit("revert", "--no-edit", stricter)).toPass();
});

test.runIf(THOROUGH)(
  "an agent installs, and takes what a release ships, but drops no rule and no owner's edit",
  ({ fresh }) => {
    const agent = fresh.with(AGENT);
    agent.install();
    expect(agent.tryCommit("Adopt")).toPass();
    agent.cli("adapt", "--apply", "--with", "team,naming");
    expect(agent.tryCommit("Add the team")).toPass();

    const shipped = fresh.read(ROLE);
    fresh.commit("Our own words", { [ROLE]: `${shipped}- Never merge on a Friday.\n` });
    expect(agent.tryCommit("Reset", { [ROLE]: shipped })).toFailWith("human-only");
    fresh.git("reset", "-q", "--hard");
    agent.cli("adapt", "--apply", "--without", "rules");
    expect(refusedPaths(agent.tryCommit("Drop the rules"))).toContain(".agents/rules/vcs.md");
  },
);

test.runIf(THOROUGH)("an agent commits an upgrade, which merges the owner's edit of a rule", ({ fresh, folder }) => {
  fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
  fresh.commit("Adopt", { ".agents/rules/governance.md": (text) => text.replace("title: ", "title: Our ") });
  const agent = fresh.with(AGENT);
  agent.cli("init", "--stage-only");
  agent.cli("adapt", "--apply");
  expect(fresh.read(".agents/rules/governance.md")).toMatch(/title: Our [\s\S]*propose/);
  expect(agent.tryCommit("Upgrade").errors).toEqual([]);
  expect(fresh.status).toBe("");
});

test("agents.mayDecide lifts it all, but for humanOnly and accepting an RFC", ({ repo }) => {
  const agent = arrange(repo);
  const command = ".ledgerline/bin/ledgerline agent claude";
  repo.commit("Wire", {
    ".claude/settings.json": JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command }] }] } }),
  });
  const refusalsOfEdits = () => [RULE, ROLE].map((path) => new Agent(repo).write(path, "Relax.\n").refusal);
  expect(refusalsOfEdits()).toEqual([expect.stringContaining("propose"), expect.stringContaining("change a role")]);

  repo.configure(MAY_DECIDE);
  expect(refusalsOfEdits()).toEqual([undefined, undefined]);
  expect(agent.cli("rule", "add", "views", "--body", "Use no view.")).toBe(".agents/rules/views.md");
  expect(agent.tryCommit("Decide", { ...DECISIONS, [CONFIG]: `${MAY_DECIDE}merges:\n  sync: required\n` })).toPass();
  const rfc = "rfcs/0001-change.md";
  const refused = agent.tryCommit("Release", { VERSION: "2\n", [rfc]: amendment()[rfc] });
  expect(refusedPaths(refused)).toEqual(["VERSION", rfc]);
});

test.runIf(THOROUGH)("an agent's commit may change a client's settings, but not take our hooks out", ({ repo }) => {
  const [settings, script] = [".claude/settings.json", ".husky/commit-msg"];
  repo.cli("adapt", "--apply", "--agents", "claude");
  repo.commit("Wire", { [script]: 'sh .ledgerline/bin/ledgerline hook commit-msg "$@"\n' });
  const agent = repo.with(AGENT);
  const setting = (fields) => (text) => JSON.stringify({ ...JSON.parse(text), ...fields });
  expect(agent.tryCommit("Choose a model", { [settings]: setting({ model: "any" }) })).toPass();
  const refused = agent.tryCommit("Quiet", { [settings]: setting({ hooks: {} }), [script]: (text) => `# ${text}` });
  expect(refusedPaths(refused)).toEqual([settings, script]);
  expect(repo.tryCommit("Quiet")).toPass();
});
