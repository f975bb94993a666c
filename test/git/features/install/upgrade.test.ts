import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { amendment, CONFIG, editInvariant, entryPath, entryText, Repo } from "../../../support/repo.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";
const COPILOT_HOOKS = ".github/hooks/ledgerline.json";

/** What a program written against 0.1.0 might call. */
const READS = [
  ["list"],
  ["search", "locale"],
  ["why", "db/0001.sql"],
  ["rfc", "list"],
  ["rule", "list"],
  ["rule", "show", "migrations"],
  ["context", "--path", "db/0002.sql"],
  ["stats"],
  ["audit"],
  ["check", "HEAD~1..HEAD"],
  ["index", "--check"],
];

/** Stores one of each thing that 0.1.0 can store, through its own commands and hooks. */
function liveWith010(repo) {
  const tool = (...args) => repo.must(LAUNCHER, args);
  repo.branchWithCommit("fix-cache");
  tool("merge", "fix-cache", "--title", "Cache key missed the locale");
  const pending = tool("add", "--title", "A migration dropped a table", "--path", "db/**");
  tool("promote", pending, "--rule", "Never drop a table.", "--into", "migrations");
  tool("rule", "edit", "migrations", "--forbid", "edit", "--forbid-text", "DROP\\s+TABLE", "--verify", "true");
  tool("propose", "no-star", "--path", "db/**", "--body", "Never use SELECT *.");
  tool("remember", "Staging has no replica.", "--path", "db/**");
  tool("prefer", "pnpm", "--over", "npm");
  repo.commit("Record what we know", {
    "db/0001.sql": "CREATE TABLE a;\n",
    ".agents/rules/naming.md": (text) => `${text}\nOur own words.\n`,
  });
  repo.commit("Amend the kernel\n\nRFC: 0001", amendment());
  repo.branchWithCommit("unasked");
  repo.unhooked.merge("unasked");
  tool("settle", "HEAD", "none");
  repo.unhooked.commit("Edit the kernel", editInvariant("I4"));
  tool("settle", "HEAD", "--waive", "kernel-no-marker", "--why", "Agreed");
  tool("settle", "HEAD~1", "--waive", "kernel-version", "--why", "Agreed");
}

const CODE = "src/key.mjs";
const TEST = "test/key.test.mjs";
const BUG = "export const key = (path) => path;\n";
const TESTS = `import assert from "node:assert";
import { describe, test } from "node:test";
import { key } from "../${CODE}";

describe("key", () => {
  test("keeps the locale", () => {
    assert.equal(key("a", "de"), "a-de");
  });
});
`;

/** What only a program written against 0.2.0 might call. */
const READS_OF_020 = [
  ["show", "INC-LEAK"],
  ["show", "OPS-001"],
  ["why", CODE],
  ["why", "I3"],
  ["rule", "show", "keys"],
  ["rule", "show", "style"],
  ["rule", "show", "prices", "--project", "shop"],
  ["rule", "scan"],
  ["context", "--role", "lead"],
  ["context", "--path", CODE, "--path", "shop/a.js", "--action", "push"],
  ["suggest"],
  ["verify", "--all"],
];

/** Stores one of each thing that 0.2.0 added, or that `liveWith010` leaves out. */
function liveWith020(repo) {
  const tool = (line, ...args) => repo.must(LAUNCHER, [...line.split(" "), ...args]);
  repo.commit("Add the key", { [CODE]: BUG, "shop/a.js": "cents\n" });
  const fixed = 'export const key = (path, locale) => path + "-" + locale;\n';
  const fix = repo.commit("Fix the key", { [CODE]: fixed, [TEST]: TESTS });
  const incident = tool("add --tag cache --title", "The key lost its locale");
  const guards = ["--forbid-text", "=> path;", "--verify", `node ${TEST}`];
  tool(`promote ${incident} --into keys --fix ${fix} --rule`, "Key by locale.", ...guards);
  const unproved = tool("add --title", "Keys were slow");
  tool(`promote ${unproved} --into speed --fix ${fix} --allow-unproved --verify true --rule`, "Keep keys quick.");
  tool("rule add style --path src --forbid-text TODO --catches TODO --spares DONE --topic style --action push");
  tool("rule edit style --level warn --in src/*.mjs --forbid-match", "catch\\s*\\{\\s*\\}");
  tool("rule add infra --always --forbid-command", "^terraform destroy");
  tool("rule add frozen --path vendor --forbid edit");
  tool("rule add prices --project shop --path *.js --forbid-text float");
  tool("remember --fix", "Restart the queue.");
  for (const claim of ["up", "down"]) tool(`remember ${claim} --topic ${claim} --claim is-${claim}`);
  tool("tie up down --topic staging");
  tool("prefer tabs --personal --topic indent");
  tool("rfc new --changes I2", "A draft");
  repo.write({
    "../lessons.md": "### OPS-001 — Lock late · promoted 2026-02-03\n\nIt hung.\n",
    "../other/.cursor/rules/logs.mdc": "---\nglobs: logs/**\n---\n\nRotate the logs.\n",
    ".agents/orchestrator.md": "| Role | Runtime | Model | Effort |\n|-|-|-|-|\n| lead | claude | opus | high |\n",
    [CONFIG]: "branches: [main]\nhumanOnly: [deploy]\nmerges:\n  exemptAuthors: [bot]\n",
  });
  tool("import ../lessons.md");
  tool("import ../other");
  repo.commit("Guard what we fixed", {
    [entryPath("INC-LEAK")]: entryText("INC-LEAK", {}, "The password was swordfish."),
    "vendor/a.txt": "a\n",
  });

  tool(`add --recurs ${incident} --title`, "The key lost it again");
  tool("add --supersedes OPS-001 --rule Lock. --title", "Lock early");
  tool(`add --withdraws ${tool("add --title Mistaken")} --title`, "It was no incident");
  tool("add --redacts INC-LEAK --title", "Take out a password");
  repo.commit("Learn more\n\nLedger-Allow: frozen upstream's own patch", {
    [entryPath("INC-LEAK")]: (text) => text.replace("swordfish", "removed"),
    "vendor/a.txt": "b\n",
    "src/later.mjs": "// TODO ledgerline-allow style: it has a ticket\n",
  });
}

/** The guards that `promote --fix` wrote keep the test, refuse the line, and run the command. */
function expectProvedGuardsHold(repo) {
  for (const files of [{ [TEST]: TESTS.replace("  test(", "  test.skip(") }, { [CODE]: BUG }]) {
    expect(repo.tryCommit("Hurry", files)).toExit(1, /^error rule-violated .*\n.*rules\/keys\.md/m);
    repo.git("reset", "-q", "--hard");
  }
  repo.commit("Bring the bug back in other words", { [CODE]: "export const key = String;\n" });
  expect(repo.tryGit("push", "-q")).toFailWith("rule-violated");
  repo.git("reset", "-q", "--hard", "HEAD^");
}

function expectGateHolds(repo, topic) {
  expect(repo.run(LAUNCHER, ["doctor"])).toExit(0, "The gate is live");
  expect(repo.tryCommit("Drop", { "db/0002.sql": "DROP TABLE a;\n" })).toFailWith("rule-violated");
  repo.git("reset", "-q", "--hard");
  repo.branchWithCommit(topic);
  const refused = repo.merge(topic);
  expect(refused).toFailWith("line-missing");
  repo.sh(refused.fix);
  expect(repo.tryGit("push", "-q")).toPass();
}

/** Programs keep working, and data keeps opening: after an upgrade through the old launcher, and after going back. */
function upgradeAndGoBack(repo, folder, { version, options = [], live, reads, goBack, expectOwnGuardsHold }) {
  const old = unpackOldRelease(folder, version);
  const tests =
    "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps: [{ uses: actions/checkout@v7 }, { run: npm test }]\n";
  repo.write({ ".github/workflows/test.yml": tests, ".claude/settings.json": "{}\n" });
  repo.must(process.execPath, [old, "init", ...options]);
  repo.commit("Adopt");
  for (const step of live) step(repo);
  // The server stays on the old release, as it does for a while in any team.
  const server = Repo.create(`${folder}/origin.git`, "--bare");
  repo.git("remote", "add", "origin", server.dir);
  repo.unhooked.git("push", "-qu", "origin", "main");
  repo.must(process.execPath, [old, "hooks", "install", "--server", server.dir]);
  const before = repo.head;
  const answer = (command, args) => {
    const { status, json } = repo.run(command, [...args, "--format", "json"]);
    expect(status, args.join(" ")).toBeLessThan(2);
    // The old releases ordered the entries of one day by their random IDs.
    for (const key of ["entries", "lessons", "pending", "guarding"])
      if (Array.isArray(json[key])) json[key].sort((a, b) => (a.id ?? a.name).localeCompare(b.id ?? b.name));
    // An agent's start has gained the orchestrator file and the preferences that have no path.
    if (args.includes("--role"))
      json.atoms = json.atoms.filter(({ source }) => !/orchestrator|prefer-pnpm/.test(source));
    return { status, json };
  };
  // Each release derives AGENTS.md in its own way, so the old one is asked before the upgrade.
  const indexWasFresh = answer(old, ["index", "--check"]);

  repo.cli("init", "--stage-only");
  expect(repo.run(LAUNCHER, ["adapt", "--apply"])).toExit(0, `${version} → `);
  const upgrade = repo.commit("Upgrade");
  expect(repo.must(LAUNCHER, ["--version"])).toBe(repo.cli("--version"));
  expect(repo.git("diff", "--name-only", "--diff-filter=D", before)).toBe("");
  expect(repo.git("diff", "--name-only", before, "ledger", "kernel", "rfcs", ".ledgerline/config.yml")).toBe("");
  expect(repo.read(".agents/rules/naming.md")).toContain("Our own words.");
  expect(repo.run(old, ["check", `${before}..HEAD`])).toPass();
  // A later release may add keys, reword a message or a fix, and score a search on another scale.
  const withoutWording = (value) =>
    JSON.parse(JSON.stringify(value, (key, item) => (["message", "fix", "score"].includes(key) ? undefined : item)));
  for (const args of reads) {
    const expected = args[0] === "index" ? indexWasFresh : answer(old, args);
    expect.soft(answer(LAUNCHER, args), args.join(" ")).toMatchObject(withoutWording(expected));
  }
  expectGateHolds(repo, "after-upgrade");
  expectOwnGuardsHold?.(repo);

  const added = repo.must(LAUNCHER, ["add", "--title", "Recorded by the new release"]);
  repo.commit("Record");
  goBack(repo, upgrade);
  expect(repo.must(LAUNCHER, ["--version"])).toBe(version);
  expect(repo.must(LAUNCHER, ["show", added])).toContain("Recorded by the new release");
  // The tests job is the owner's, so only a revert takes it out.
  const restored = [".agents", ".github", ".claude", LAUNCHER, ":!.github/workflows/ledgerline-tests.yml"];
  expect(repo.git("diff", "--name-only", before, "--", ...restored, `:!${COPILOT_HOOKS}`)).toBe("");
  // The old release leaves the commands for PowerShell, which it doesn't know, beside its own.
  const forBash = (text) => JSON.parse(text, (key, value) => (key === "powershell" ? undefined : value));
  if (repo.has(COPILOT_HOOKS))
    expect(forBash(repo.read(COPILOT_HOOKS))).toEqual(forBash(repo.git("show", `${before}:${COPILOT_HOOKS}`)));
  expectGateHolds(repo, "after-going-back");
}

test("an upgrade from 0.2.0 keeps the ledger and an edited rule, and its guards still hold", ({ fresh, folder }) => {
  const edited = ".agents/rules/vcs.md";
  fresh.must(process.execPath, [unpackOldRelease(folder, "0.2.0"), "init"]);
  const id = fresh.must(LAUNCHER, ["add", "--title", "A migration dropped a table"]);
  fresh.must(LAUNCHER, ["rule", "add", "migrations", "--from", id, "--forbid-text", "DROP"]);
  fresh.unhooked.commit("Adopt", { [edited]: (text) => `${text}\nOur own words.\n` });

  expect(fresh.tryCli("init")).toExit(0, "0.2.0 → ");
  expect(fresh.tryCommit("Upgrade")).toPass();
  expect(fresh.must(LAUNCHER, ["--version"])).toBe(fresh.cli("--version"));
  expect(fresh.read(edited)).toContain("Our own words.");
  const refused = fresh.tryCommit("Drop", { "1.sql": "DROP TABLE a;\n" });
  expect(refused).toFailWith("rule-violated");
  expect(refused.output).toContain(id);
});

test.runIf(THOROUGH)("a project that lived with 0.1.0 upgrades, and goes back", ({ fresh, folder }) =>
  upgradeAndGoBack(fresh, folder, {
    version: "0.1.0",
    live: [liveWith010],
    reads: READS,
    goBack(repo, upgrade) {
      repo.git("revert", "--no-edit", upgrade);
      repo.must(LAUNCHER, ["hooks", "install"]);
    },
  }),
);

test.runIf(IN_CI)(
  "a project that lived with 0.2.0 upgrades, and goes back",
  { timeout: 600_000 },
  ({ fresh, folder }) =>
    upgradeAndGoBack(fresh, folder, {
      version: "0.2.0",
      options: ["--with", "all,mcp,index-job", "--agents", "claude,codex,gemini,cursor,copilot,opencode"],
      live: [liveWith010, liveWith020],
      reads: THOROUGH
        ? [...READS, ...READS_OF_020]
        : [["list"], ["audit"], ["rule", "show", "keys"], ["index", "--check"]],
      goBack(repo) {
        expect(repo.run(LAUNCHER, ["adapt", "--apply", "--to", "0.2.0"])).toExit(0, "→ 0.2.0");
        repo.commit("Go back");
      },
      expectOwnGuardsHold: expectProvedGuardsHold,
    }),
);
