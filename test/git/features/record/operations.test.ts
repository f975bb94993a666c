import { describe } from "vitest";
import { expect, firstUnlessInCi, test } from "../../../support/fixtures.ts";
import { CLI, CONFIG, entryPath, entryText, INDEX } from "../../../support/repo.ts";

const withEntry = (id) => ({ [entryPath(id)]: entryText(id) });

describe("merge gives the line and the verdict of git merge through the hooks", () => {
  // `typed` is for the cases where the hooks leave the line to a person.
  const cases = {
    "a topic that lands an entry": {
      line: "Ledger: INC-A",
      arrange: (repo) => repo.branchWithCommit("from", withEntry("INC-A")),
    },
    "a sync merge that brings a landed entry": {
      line: "Ledger: none - sync",
      from: "main",
      arrange(repo) {
        repo.branchWithCommit("topic");
        repo.commitEntry("INC-A");
        repo.switch("topic");
      },
    },
    "a sync merge from another protected branch": {
      line: "Ledger: none - sync",
      arrange(repo) {
        repo.configure("branches: [main, from]");
        repo.branchWithCommit("from", withEntry("INC-A"));
      },
    },
    "a topic that edits a landed entry": {
      codes: ["entry-edited"],
      typed: ["-m", "Merge\n\nLedger: none"],
      arrange(repo) {
        repo.commitEntry("INC-A");
        repo.unhooked.branchWithCommit("from", { [entryPath("INC-A")]: entryText("INC-A", {}, "Rewritten.") });
      },
    },
  };
  for (const [name, { arrange, from = "from", typed = [], line, codes = [] }] of firstUnlessInCi(
    2,
    Object.entries(cases),
  ))
    test(name, ({ repo }) => {
      arrange(repo);
      const start = repo.git("rev-parse", "HEAD");
      const outcomeOf = (run) => {
        const isMade = repo.git("rev-parse", "HEAD") !== start;
        const outcome = { codes: run.errors, line: isMade ? /^Ledger:.*/m.exec(repo.message())?.[0] : undefined };
        repo.git("reset", "-q", "--hard", start);
        return outcome;
      };
      expect(outcomeOf(repo.merge(from, ...typed))).toEqual({ codes, line });
      expect(outcomeOf(repo.unhooked.tryCli("merge", from, "--none"))).toEqual({ codes, line });
    });
});

test("index only warns under mode: warn", ({ repo }) => {
  repo.write(withEntry("INC-A"));
  expect(repo.tryCli("index", "--check")).toFailWith("index-stale");
  repo.write({ [CONFIG]: "mode: warn\n" });
  expect(repo.tryCli("index", "--check")).toPass("index-stale");
});

test("JSON is printed when the parser finds it asked for, and not for a title that mentions it", ({ repo }) => {
  const { id, ...rest } = repo.tryCli("add", "--title", "It broke", "--format", "json").json;
  expect(rest).toEqual({ format: 1, ok: true, path: expect.stringContaining(id) });
  expect(repo.git("diff", "--cached", "--name-only").split("\n").sort()).toEqual([rest.path, INDEX].sort());

  repo.write({ [CONFIG]: "mode: loud\n" });
  expect(repo.tryCli("add", "--title", "x --format json")).toMatchObject({ status: 2, stdout: "" });
  expect(repo.tryCli("add", "--title", "x", "--format=json").json.findings).toMatchObject([
    { code: "config-invalid", severity: "error", path: CONFIG, line: 1 },
  ]);
});

test("rule edit keeps comments and guards, also while it repairs another field", ({ repo }) => {
  const path = ".agents/rules/db.md";
  const guards = "enforce:\n  # Shipped ones are frozen.\n  - forbid: [edit] # see the outage\n  - verify: make db\n";
  repo.write({ [path]: `---\n# Owned by the data team.\nalways: sometimes\n${guards}---\nKeep to it.\n` });
  expect(repo.tryCli("rule", "edit", "db", "--title", "Data")).toExit(2, "rule-invalid");
  repo.cli("rule", "edit", "db", "--always", "--forbid-text", "DROP", "--verify", "make db", "--forbid", "edit,add");
  expect(repo.read(path)).toBe(
    `---\n# Owned by the data team.\nalways: true\n${guards}  - forbid: ["add"]\n  - forbid-text: DROP\n---\nKeep to it.\n`,
  );
});

test("a new rule reaches both copies of AGENTS.md, and each keeps its own words", ({ repo }) => {
  const block = "<!-- >>> ledgerline -->\nDerived by Ledgerline: do not edit.\n<!-- <<< ledgerline -->\n";
  repo.stage({ "AGENTS.md": `Staged words.\n\n${block}` }).write({ "AGENTS.md": `Unstaged words.\n\n${block}` });
  repo.cli("rule", "add", "locale", "--body", "Key by locale.");
  expect(repo.git("show", ":AGENTS.md")).toMatch(/^Staged words\..*rules\/locale\.md/s);
  expect(repo.read("AGENTS.md")).toMatch(/^Unstaged words\..*rules\/locale\.md/s);
});

test("our own commits take the settings that the user gives git in the environment", ({ repo }) => {
  repo.branchWithCommit("topic");
  const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.pager", GIT_CONFIG_VALUE_0: "cat" };
  const alias = ["-c", "core.editor=true", "-c", `alias.land=!'${CLI}' merge`];
  expect(repo.with(env).tryGit(...alias, "land", "topic", "--none")).toPass();
  expect(repo.parentsOf("HEAD")).toHaveLength(2);
});

test("the step that staging prints keeps the choices that were typed", ({ repo }) => {
  expect(repo.cli("init", "--stage-only", "--without", "ci,rules")).toMatch(/adapt --without ci --without rules$/);
});
