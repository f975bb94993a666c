import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { Repo } from "../../../support/repo.ts";

const LESSONS = `# Lessons

### OPS-001 — Key by locale · superseded by OPS-003
French users saw English.

### OPS-003 — Key by all inputs · promoted 2026-06-28
The currency too.
`;
const listed = (repo) =>
  repo.tryCli("list", "--format", "json").json.entries.map(({ id, date, status }) => `${id} ${date} ${status}`);
const TABLE =
  "# Ours\n\n| Rule | Trigger | File | Owner |\n|---|---|---|---|\n| Git | Before a push | `rules/vcs.md` | ops |\n| Gone | Never | [x](rules/gone.md) | |\n";

test.runIf(IN_CI)("a lessons file arrives once, with a missing date from git, and commits cleanly", ({ repo }) => {
  repo
    .with({ GIT_AUTHOR_DATE: "2026-02-03T12:00:00Z" })
    .unhooked.commit("Begin", { "LESSONS.md": "### OPS-001: Key by locale\n" });
  repo.unhooked.commit("More", { "LESSONS.md": LESSONS });
  expect(repo.tryCli("import", "LESSONS.md", "--dry-run")).toExit(0, "OPS-001  2026-02-03  superseded by OPS-003");
  expect(repo.status).toBe("");

  expect(repo.tryCli("import", "LESSONS.md")).toExit(
    0,
    "LESSONS.md:3: OPS-001: It gives no date of its own, so it takes 2026-02-03 from git",
  );
  expect(listed(repo)).toEqual(["OPS-001 2026-02-03 superseded", "OPS-003 2026-06-28 active"]);
  expect(repo.tryGit("commit", "-qm", "Import")).toPass();
  expect(repo.tryCli("import", "LESSONS.md")).toExit(0, "Nothing to import");
  expect(repo.status).toBe("");

  repo.write({ "list.md": Array.from({ length: 30 }, (_, at) => `- 2026-01-02: Outage ${at} – é\n`).join("") });
  for (const words of ["Imported 30", "already has 30"]) expect(repo.tryCli("import", "list.md")).toExit(0, words);
  expect(repo.tryGit("diff-files", "--quiet").status).toBe(0);
  expect(repo.tryGit("commit", "-qm", "Import")).toPass();
});

test("a file that can't arrive whole is refused, and nothing is written", ({ repo, folder }) => {
  const tryImport = (content) => {
    writeFileSync(join(folder, "in.md"), content);
    return repo.tryCli("import", "../in.md");
  };
  expect(tryImport(`${LESSONS}\n### ops-003 — Another\n`)).toExit(1, "OPS-003: ../in.md:6 and ../in.md:9");
  expect(tryImport(Buffer.from("### A-1: x\ncaf\xe9", "latin1"))).toExit(2, "in.md:2: it is not UTF-8");
  expect(tryImport(`${LESSONS}${"word ".repeat(220_000)}`)).toExit(2, "OPS-003 would not be a valid entry");
  expect(tryImport("Only prose.")).toExit(2, "no entry");
  expect(repo.tryCli("import", "absent.md")).toExit(2, "no file or folder");
  expect(repo.status).toBe("");
});

test("the command in a question runs as it is printed, with the flags that were given", ({ repo }) => {
  repo.write({
    "our notes.md": "## Db\n\n- Lock late\n- Sort first\n\n## Web\n\n- Set a timeout\n- Retry (03/04/2026)\n- Log it\n",
  });
  const asked = repo.tryCli("import", "our notes.md", "--dates", "day-first");
  expect(asked).toExit(2, "Nothing was written");
  repo.sh(/^ +(.* import .*)$/m.exec(asked.stderr)[1]);
  expect(listed(repo)).toHaveLength(5);
  expect(listed(repo).join()).toContain("2026-04-03");
});

test.runIf(THOROUGH)(
  "another workspace's rules replace only what is the catalog's and unedited",
  ({ repo, folder }) => {
    new Repo(join(folder, "old")).write({
      ".agent/rules.md": TABLE,
      ".agent/rules/vcs.md": "---\ntrigger: always_on\n---\nNever force a push.\n",
      ".agent/rules/naming.md": "Their names.\n",
      ".agent/rules/tone.md": "---\ntrigger: always_on\n---\nBe brief.\n",
      ".agent/rules/broken.md": "---\ntrigger: manual\n",
      "shop/project.md": "---\nagent:\n  rules: true\n---\n# Shop\n",
      "shop/.agent/rules/tone.md": "Be warm.\n",
      "lab/.agent/rules/idle.md": "Rest.\n",
    });
    repo.cli("adapt", "--apply", "--with", "naming");
    repo.unhooked.commit("Edit a rule", { ".agents/rules/naming.md": (text) => `${text}\nOurs.\n` });
    expect(repo.with({ AI_AGENT: "1" }).tryCli("import", "../old")).toExit(1, "human-only");
    expect(repo.tryCli("import", "../old", "--dry-run")).toExit(0, "Would import 4 rules");
    expect(repo.status).toBe("");

    const { output } = repo.tryCli("import", "../old");
    for (const words of [
      "replaces the catalog's rule",
      "naming.md is there with another text",
      "rules.md:6: This row names rules/gone",
      "broken.md:1",
      "stay off",
      "so it is shop-tone",
    ])
      expect(output).toContain(words);
    expect(repo.read(".agents/rules/vcs.md")).toBe(
      "---\ntitle: Git\ntrigger: Before a push\n---\n\nNever force a push.\n",
    );
    expect(repo.read(".agents/rules/naming.md")).toContain("Ours.");
    expect(repo.cli("context")).toContain("Be brief.");
    expect(repo.cli("context", "--path", "shop/a", "--path", "lab/a")).toMatch(/^(?![\s\S]*Rest\.)[\s\S]*Be warm/);
    expect(repo.tryGit("commit", "-qm", "Import").status).toBe(0);

    repo.cli("import", "../old");
    repo.cli("adapt", "--apply");
    expect(repo.status).toBe("");
    expect(repo.read(".ledgerline/applied.json")).not.toContain("vcs.md");
  },
);

test.runIf(THOROUGH)(
  "adapt points to an import in place, which keeps the old table and is ready to commit",
  ({ fresh }) => {
    fresh.commit("Our rules", {
      ".agents/rules.md": TABLE,
      ".agents/rules/vcs.md": "---\ntrigger: always_on\nglob: *.sh\n---\nNever force a push.\n",
      ".cursor/rules/web/react.mdc":
        "---\ndescription: Components\nglobs: *.tsx\nalwaysApply: false\n---\nUse hooks.\n",
      ".claude/rules/api.md": "---\npaths: [api/**]\n---\nReturn JSON.\n",
      ".github/instructions/api.instructions.md": '---\napplyTo: "api/**"\n---\nVersion each route.\n',
    });
    expect(fresh.install()).toContain("import . --dry-run");
    expect(fresh.tryCli("import", ".")).toExit(0, "Imported 4 rules");
    expect(fresh.read(".agents/rules.imported.md")).toBe(TABLE);
    expect(fresh.tryCli("index", "--check")).toPass();
    expect(fresh.cli("context", "--path", "api/a.tsx")).toMatch(/Version each route[\s\S]*Return JSON[\s\S]*Use hooks/);
    expect(fresh.tryCommit("Adopt")).toPass("rule-dead", "rule-dead", "rule-dead");

    expect(fresh.tryCli("import", ".")).toExit(0, "Nothing to import");
    expect(fresh.cli("adapt")).not.toContain("import");
    expect(fresh.status).toBe("");
  },
);

test.runIf(THOROUGH)("what 0.1.0 imported rightly is not added again", ({ fresh, folder }) => {
  const old = unpackOldRelease(folder);
  const files = {
    "ids.md": LESSONS,
    "days.md": "## 2026-01-01 — One\n\n- a\n\n## Two (2 Jan 2026)\n\nB.\n",
    "list.md": "## 2026-04-01\n\n- Twice\n- Twice\n- **Disk full.** Logs\n  grew.\n",
    "late.md": "- **Sort first.** (2026-02-10, paging) Rows came twice.\n",
    "table.md": "| When | What broke | Lesson |\n|-|-|-|\n| 2026-01-01 | Three | Do it |\n",
  };
  fresh.must(process.execPath, [old, "init"]);
  fresh.write(files);
  for (const name of Object.keys(files)) fresh.must(process.execPath, [old, "import", name]);
  fresh.unhooked.commit("Import");
  fresh.install();
  for (const name of Object.keys(files)) expect(fresh.tryCli("import", name)).toExit(0, "Nothing to import");
});

test.runIf(THOROUGH)("a folder of incidents and an export arrive, once a doubt is settled", ({ repo }) => {
  repo.unhooked.commit("Our history", {
    "outages/README.md": "# Outages\n\n## Impact\n",
    "outages/_template.md": "# Title\n\n## Impact\n",
    "outages/2026-05-01-dns.md": "# DNS expired\n\n## Impact\n\n- Logins\n",
    "outages/2026-05-09-queue/index.md": "---\ntitle: The queue stalled\ntags: [jobs]\n---\nIt hung.\n",
    "guides/setup.md": "# Setup\n\nRun it.\n",
    "tickets.csv": "Key,Summary,Created\nT-1,Hang,03/04/2025\n",
  });
  expect(repo.tryCli("import", "tickets.csv")).toExit(2, "--dates day-first");
  expect(repo.tryCli("import", "tickets.csv", "--column", "title=Name")).toExit(2, "--column title=Summary");
  expect(repo.tryCli("import", "guides")).toExit(2, "--each file");
  expect(repo.status).toBe("");
  expect(repo.tryCli("import", "tickets.csv", "--dates", "day-first")).toExit(0, "Imported 1 entry");
  expect(repo.tryCli("import", "outages")).toExit(0, "_template.md: It is a template");
  expect(listed(repo).map((line) => line.split(" ")[1])).toEqual(["2025-04-03", "2026-05-01", "2026-05-09"]);
  expect(repo.tryGit("commit", "-qm", "Import")).toPass();
  expect(repo.tryCli("import", "outages")).toExit(0, "Nothing to import");
});

test("the rules of Cline, Kiro, Windsurf and .cursorrules come in, and the others are named", ({ repo }) => {
  repo.write({
    ".cursorrules": "Use tabs.\n",
    ".clinerules/tone.md": "Be brief.\n",
    ".cline/rules/names.md": "Name things plainly.\n",
    ".clinerules/workflows/ship.md": "Ship it.\n",
    ".kiro/steering/api.md": "---\ninclusion: fileMatch\nfileMatchPattern: 'api/**'\n---\nReturn JSON.\n",
    ".windsurf/rules/logs.md": "---\ntrigger: always_on\n---\nLog little.\n",
    ".devin/rules/sql.md": "---\ntrigger: glob\nglobs: **/*.sql\n---\nName each column.\n",
    ".roo/rules/a.md": "Rest.\n",
    ".newest/rules/a.md": "Wait.\n",
  });
  expect(repo.tryCli("import", ".cursorrules")).toExit(2, "holds rules");
  const { output } = repo.tryCli("import", ".");
  for (const words of ["Imported 6 rules", "workflows/ship.md: It is not read"]) expect(output).toContain(words);
  expect(output.match(/\S+(?=: Its rules are not read)/g)).toEqual([".newest/rules", ".roo/rules"]);
  expect(repo.tryCli("import", ".newest/rules")).toExit(2, "holds rules");
  const context = repo.cli("context") + repo.cli("context", "--path", "api/a.ts");
  for (const words of ["Use tabs.", "Be brief.", "Return JSON.", "Log little."]) expect(context).toContain(words);
  expect(repo.tryCli("import", ".")).toExit(0, "Nothing to import");
});

test("one guess about many entries takes one line, and JSON lists each", ({ repo }) => {
  repo.write({ "LESSONS.md": [..."abcdefg"].map((letter) => `- Lock table ${letter} late\n`).join("") });
  const run = repo.tryCli("import", "LESSONS.md", "--dry-run");
  expect(run.output.match(/from today\..*/g)).toEqual([expect.stringContaining("The same goes for 6 more")]);
  expect(repo.tryCli("import", "LESSONS.md", "--dry-run", "--format", "json").json.remarks).toHaveLength(7);
});

test("named files are read as a folder without its others, and another reading adds nothing", ({ repo }) => {
  const told = (title) => `# ${title}\n\n## Seen\n\n${title} for a whole hour.\n\n## Done\n\nWe ended it: ${title}.\n`;
  repo.write({
    "pm/1.md": told("The queue stalled"),
    "pm/2.md": told("The disk was full"),
    "pm/map.md": told("A map"),
  });
  expect(repo.tryCli("import", "pm")).toExit(2, "name the wanted files in place of the folder");
  expect(repo.tryCli("import", "pm", "pm/1.md")).toExit(2, "pm is a folder");
  expect(repo.tryCli("import", "pm/1.md", "pm/2.md", "--each", "file")).toExit(0, "Imported 2 entries from 2 files");
  expect(repo.tryCli("import", "pm/1.md", "--each", "h2")).toExit(0, "Nothing to import");
  expect(listed(repo)).toHaveLength(2);
});
