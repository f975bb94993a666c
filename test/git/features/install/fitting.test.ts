import { join } from "node:path";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { snapshot } from "../../../support/forks.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { CHECKOUT, CONFIG } from "../../../support/repo.ts";

const PRETTIER = join(CHECKOUT, "node_modules/.bin/prettier");
const ALWAYS = ["agent-behavior", "context-rules", "governance", "vcs"];
const rulesOf = (repo) => repo.sh("ls .agents/rules").replaceAll(".md", "").split("\n");

test.runIf(THOROUGH)("a fresh install takes what fits, --with adds to it, and nothing is taken back", ({ fresh }) => {
  const installed = fresh.write({ "mine.txt": "Not ready.\n", "Resources/icon.svg": "" }).tryCli("init");
  expect([rulesOf(fresh), fresh.has(".agents/roles"), fresh.has(".agents/orchestrator.md")]).toEqual([
    ALWAYS,
    false,
    false,
  ]);
  expect(installed.fixes).toHaveLength(1);
  fresh.sh(installed.fix);
  expect([fresh.message(), fresh.status]).toEqual(["chore: adopt Ledgerline", "?? Resources/\n?? mine.txt"]);

  expect(fresh.tryCli("adapt", "--with", "nameing")).toExit(2, 'Did you mean "naming"?');
  expect(fresh.tryCli("adapt", "--with", "team", "--without", "rules,ci")).toExit(2, "give --without ci");
  fresh.sh(fresh.write({ "Projects/a.md": "" }).tryCli("adapt", "--with", "team,naming").fix);
  fresh.write({ Projects: null, ".agents/rules/vcs.md": null }).cli("adapt", "--apply");
  expect(rulesOf(fresh)).toEqual([...ALWAYS.slice(0, 3), "naming", "para-discipline"]);
  expect([fresh.has(".agents/roles/lead.md"), fresh.has(".agents/orchestrator.md")]).toEqual([true, true]);
  fresh.cli("adapt", "--apply", "--with", "vcs,all");
  expect(rulesOf(fresh)).toHaveLength(10);
  expect(JSON.parse(fresh.read(".ledgerline/applied.json")).with).toEqual(["all", "naming", "team", "vcs"]);
});

const FORGES = [
  [
    "GitHub",
    {
      ".github/workflows/test.yml": "on: push\n",
      ".pre-commit-config.yaml": "repos:\n  - repo: local\n    hooks: []\n",
    },
  ],
  ["GitLab", { ".gitlab-ci.yml": "stages: [build]\n", "lefthook.yml": "colors: false\n" }],
];

test.runIf(THOROUGH).for(FORGES)(
  "on %s, Prettier accepts an install, and no second apply changes a byte",
  ([, files], { fresh }) => {
    fresh.commit("Ours", { ...files, ".claude/settings.json": '{\n  "permissions": { "allow": ["Read"] }\n}\n' });
    for (const bot of ["dependabot", "renovate", "pre-commit-ci", "github-actions"])
      fresh.with({ GIT_AUTHOR_NAME: `${bot}[bot]` }).git("commit", "--allow-empty", "-qm", "Bump");
    fresh.install("--with", "all", "--agents", "claude,codex,gemini,cursor,copilot");
    const expectSettled = () => {
      const before = snapshot(fresh);
      expect(fresh.tryCli("adapt", "--apply", "--format", "json").json.files).toEqual([]);
      expect(snapshot(fresh)).toBe(before);
    };
    expect(fresh.run(PRETTIER, ["--check", "."])).toExit(0);
    expectSettled();
    fresh.must(PRETTIER, "--write --tab-width 4 --single-quote --print-width 50 --prose-wrap always .".split(" "));
    fresh.write({
      ".ledgerline/applied.json": (text) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).sort())),
    });
    expectSettled();
    expect(fresh.tryCli("doctor")).toExit(0, "The gate is live");
  },
);

test("the config and the governance rule spell paths as the project does", ({ fresh }) => {
  fresh.commit("Ours", { "Kernel/boot.c": "", "RFCs/README.md": "" });
  fresh.install();
  expect(fresh.read(CONFIG)).toContain("files: [Kernel/invariants.md]\n  rfcs: RFCs\n");
  expect(fresh.read(".agents/rules/governance.md")).toContain('paths: ["Kernel/**", "RFCs/**", ".ledgerline/**"]');
  expect([fresh.has("Kernel/invariants.md"), fresh.has("kernel")]).toEqual([true, false]);
});

test.runIf(IN_CI)(
  "going back gives one answer, leaves the older release nothing to do, and stops at 0.2.0",
  ({ repo, folder }) => {
    const [first, old] = ["0.1.0", "0.2.0"].map((version) => unpackOldRelease(folder, version));
    for (const release of [first, old]) repo.must(process.execPath, [release, "init", "--stage-only"]);
    const before = repo.status;
    expect(repo.tryCli("adapt", "--apply", "--to", "0.1.0")).toExit(2, "git revert");
    expect(repo.status).toBe(before);
    const { json } = repo.tryCli("adapt", "--apply", "--to", "0.2.0", "--format", "json");
    expect(json).toMatchObject({ ok: true, applied: true, to: "0.2.0" });
    expect(repo.run(old, ["doctor"])).toExit(0, "The gate is live");
    expect(repo.tryCli("adapt", "--apply", "--to", "0.2.0")).toExit(0, "Nothing to do");
  },
);
