import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect } from "vitest";
import { withFetchedCommit } from "../../../../src/lib/git/fetch-commit.ts";
import { Agent } from "../../../support/agents.ts";
import { THOROUGH, test } from "../../../support/fixtures.ts";
import { CONFIG, entryPath, entryText, Repo } from "../../../support/repo.ts";

const RULE = ".agents/rules/no-drop.md";
const COPY = ".agents/packs/org/rules/no-drop.md";
const NO_DROP = `---
paths: [db/**, nowhere/**]
topic: tables
from: [INC-DROP]
enforce:
  - forbid-text: DROP TABLE
    forbid: delete
    exceptions: true
  - keep-fix: 1a2b3c4d5e6f
---

Never drop a table.
`;

function copyOf(repo, name) {
  execFileSync("cp", ["-a", repo.dir, repo.path(`../${name}`)]);
  return repo.at(`../${name}`);
}

/** A source with no hooks and no release. */
function sourceBeside(repo, files = {}, ...flags) {
  const source = Repo.create(repo.path("../source"), ...flags);
  source.commit("Share", {
    [CONFIG]: "",
    [RULE]: NO_DROP,
    [entryPath("INC-DROP")]: entryText("INC-DROP", { title: "Orders vanished" }, "It was a Friday."),
    [entryPath("INC-RULE")]: entryText("INC-RULE", { promotes: "[INC-DROP]", rule: "Keep tables." }),
    [entryPath("INC-OTHER")]: entryText("INC-OTHER"),
    ...files,
  });
  return source;
}

test("one repository's lesson guards two others, which fall behind and update", ({ repo: source }) => {
  const others = [copyOf(source, "shop"), copyOf(source, "bank")];
  const id = source.cli("add", "--title", "Orders vanished", "--body", "It was a Friday.").split(/\s/)[0];
  source.cli("rule", "add", "no-drop", "--from", id, "--path", "*.sql", "--forbid-text", "DROP TABLE");
  source.unhooked.commit("Guard the tables", { "schema.sql": "" });

  for (const repo of others) {
    expect(repo.cli("pack", "add", "org", source.dir)).toContain(`added 1 entry: org/${id}`);
    repo.unhooked.commit("Take the pack");
    const refused = repo.tryCommit("Tidy up", { "tidy.sql": "DROP TABLE orders;\n" });
    expect(refused).toFailWith("rule-violated");
    expect(repo.sh(/What happened last time: (.*)/.exec(refused.output)[1])).toContain("It was a Friday.");
    repo.git("reset", "-q", "--hard");
  }

  source.unhooked.commit("Guard more", { [RULE]: (text) => text.replace("DROP TABLE", "[DROP TABLE, TRUNCATE]") });
  for (const repo of others) {
    expect(repo.tryCli("pack", "update", "--check")).toExit(1, "changed the rule org/no-drop");
    expect(repo.status).toBe("");
    repo.cli("pack", "update");
    repo.unhooked.commit("Update the pack");
    expect(repo.tryCommit("Tidy up", { "tidy.sql": "TRUNCATE orders;\n" })).toFailWith("rule-violated");
  }

  const [shop] = others;
  expect(shop.cli("pack", "list")).toMatch(new RegExp(`^org .* ${source.head.slice(0, 10)} +1 rule, 1 entry$`));
  shop.cli("pack", "remove", "org");
  expect(shop.has(".agents/packs")).toBe(false);
});

test.runIf(THOROUGH)("a pack's rule is shown, excused and explained as any other, with no source", ({ repo }) => {
  const source = sourceBeside(repo, {
    ".agents/rules/lint.md": "---\npaths: [lint/**]\nenforce:\n  - verify: make lint\n---\n",
  });
  repo.unhooked.commit("An old bug", { "db/old.sql": "DROP TABLE a;\n" });
  const added = repo.cli("pack", "add", "org", "../source");
  expect(repo.read(COPY)).not.toContain("keep-fix");
  expect(repo.tryCommit("Take the pack")).toPass();
  for (const text of [added, repo.cli("report", "HEAD^..HEAD").replaceAll("`", "")]) {
    expect(text).toContain("will run, for org/lint: make lint");
    expect(text).toContain("violated today: org/no-drop in db/old.sql:1");
  }
  source.write({ ".git": null });

  expect(repo.cli("context", "--path", "db/a.sql")).toContain("Never drop a table.");
  expect(repo.cli("why", "db/old.sql")).toMatch(/org\/INC-DROP .*Orders vanished.*org\/INC-RULE/s);
  expect(repo.cli("search", "friday")).toContain("org/INC-DROP");
  expect(repo.cli("list")).not.toContain("INC-");
  expect(repo.tryCli("show", "org/INC-OTHER")).toExit(2, "No entry");
  repo.cli("site", "--out", "../site");
  expect(repo.read("../site/entries/org.INC-DROP.html")).toContain("It was a Friday.");
  expect(repo.tryCommit("Drop", { "db/a.sql": "DROP TABLE a; -- ledgerline-allow org/no-drop: empty\n" })).toPass();
  expect(repo.tryCommit("Drop\n\nLedger-Allow: org/no-drop it never ran", { "db/old.sql": null })).toPass();

  expect(repo.tryCli("add", "--title", "Again", "--supersedes", "org/INC-DROP")).toExit(2, 'Only "recurs"');
  repo.cli("add", "--title", "Again", "--recurs", "ORG/inc-drop");
  expect(repo.tryCommit("Record it")).toPass();
  expect(repo.cli("show", "org/INC-DROP")).toContain("(recurs)");
  expect(repo.tryCli("stats", "--format", "json").json).toMatchObject({
    entries: { total: 1 },
    recurred: [{ id: "org/INC-DROP" }],
  });
  repo.cli("pack", "remove", "org");
  expect(repo.has(".agents/packs")).toBe(false);
  expect(repo.tryCommit("Drop the pack")).toPass();
  expect(repo.tryCli("audit").errors).toEqual([]);
});

test.runIf(THOROUGH)("a pack's entry is named by a rule, and blamed only for what came after it", ({ repo }) => {
  sourceBeside(repo, { [RULE]: NO_DROP.replace("[INC-DROP]", "[INC-RULE, base/INC-FAR]") });
  expect(repo.cli("pack", "add", "org", "../source")).not.toMatch(/INC-FAR/);
  expect(repo.cli("why", "org/no-drop")).not.toMatch(/INC-FAR/);
  expect(repo.cli("show", "INC-DROP")).toContain("org/INC-DROP");
  expect(repo.tryCli("promote", "org/INC-DROP", "--rule", "No.")).toExit(2, "a pack's entry");
  expect(repo.tryCli("add", "--corrects", "org/INC-DROP", "--title", "No")).toExit(2, "a pack's entry");
  expect(repo.tryCli("rule", "add", "mine", "--from", "org/INC-OTHER")).toExit(2, "No entry");
  repo.cli("rule", "add", "mine", "--from", "ORG/inc-drop", "--forbid-text", "TRUNCATE");
  const early = repo.cli("add", "--title", "Here too", "--recurs", "org/INC-RULE").split(/\s/)[0];
  expect(repo.tryCommit("Take the pack").output).not.toContain("rule-source");
  expect(repo.tryCommit("Tidy", { "a.sql": "TRUNCATE a;\n" })).toExit(1, "show org/INC-DROP");
  repo.git("reset", "-q", "--hard");
  expect(repo.cli("stats")).toMatch(new RegExp(`happened again\n  None.*before there was a rule\n  ${early}`, "s"));

  repo.cli("pack", "remove", "org");
  expect(repo.cli("stats")).toContain("before there was a rule\n  None");
  expect(repo.tryCommit("Drop the pack")).toExit(0, "rule-source");
  const imported = repo.tryCli("import", "https://me:hunter2@example.com/rules.git");
  expect(imported).toExit(2, "pack add");
  expect(imported.output).not.toContain("hunter2");
});

test.runIf(THOROUGH)("a pack changes only through its source, and only by a person", ({ fresh: repo }) => {
  const source = sourceBeside(repo);
  repo.install("--agents", "claude", "--without", "rules");
  repo.commit("Adopt");
  const agent = repo.with({ AI_AGENT: "1" });
  expect(agent.tryCli("pack", "add", "org", "../source")).toExit(1, "human-only");
  repo.cli("pack", "add", "org", "../source");
  repo.commit("Take the pack");
  expect(agent.tryCli("pack", "update")).toExit(1, "human-only");
  expect(repo.read("AGENTS.md")).toContain(COPY);
  expect(new Agent(repo).write("db/a.sql", "DROP TABLE a;\n").refusal).toContain("org/INC-DROP");
  expect(new Agent(repo).write(COPY).refusal).toContain("pack update org");
  expect(repo.tryCli("rule", "edit", "org/no-drop", "--always")).toExit(2, "pack update org");

  // A plain commit first, so that the hooks' shortcut is armed.
  repo.commit("Work", { "a.txt": "" });
  const story = `.agents/packs/org/${entryPath("INC-DROP").replace("ledger", "entries")}`;
  const refused = repo.tryCommit("Edit", { [story]: (text) => `${text}More.\n` });
  expect(refused).toFailWith("pack-modified");
  repo.sh(refused.fix);
  expect(repo.tryCommit("Windows", { [COPY]: (text) => text.replaceAll("\n", "\r\n") })).toPass();

  const unlisted = repo.tryCommit("Unlist", {
    ".agents/packs/org/pack.json": (text) => text.replace("rules/no-drop", "rules/other"),
  });
  expect(unlisted).toFailWith("pack-modified", "pack-modified");
  repo.git("reset", "-q", "--hard");

  repo.unhooked.commit("Weaken", { [COPY]: (text) => text.replace("DROP TABLE", "STOP"), [story]: null });
  expect(repo.tryCli("check", "HEAD^..HEAD")).toFailWith("pack-modified", "pack-modified");
  expect(repo.tryCli("audit")).toFailWith("pack-modified", "pack-modified");
  expect(repo.tryCommit("Weaken more", { [COPY]: (text) => `${text}Or do.\n` })).toFailWith("pack-modified");
  repo.git("reset", "-q", "--hard");
  expect(repo.tryCli("doctor")).toExit(1, `${COPY} was edited`);
  repo.cli("pack", "update");
  expect(repo.tryCommit("Mend the pack")).toPass();

  source.commit("Allow it", { [RULE]: (text) => text.replace("DROP TABLE", "STOP") });
  repo.cli("pack", "update");
  const relying = repo.tryCommit("Update, and drop", { "db/a.sql": "DROP TABLE a;\n" });
  expect(relying).toFailWith("rule-violated");
  repo.sh(relying.fixes[0]);
  expect(repo.tryCommit("Drop")).toPass();
});

test.runIf(THOROUGH)("a bad source gets a clear message, and the project stays as it was", async ({ repo }) => {
  const source = sourceBeside(repo, {}, "--object-format=sha256");
  repo.cli("pack", "add", "org", `file://${source.dir}`);
  repo.unhooked.commit("Take the pack");
  const branch = (name, files) => source.branchWithCommit(name, files) && `../source#${name}`;
  source.switch("-c", "link");
  symlinkSync("../../../secret", source.path(".agents/rules/link.md"));
  source.commit("Link");
  source.switch("main");
  for (const [address, status, words, name = "new"] of [
    ["../gone", 3, "could not fetch"],
    ["../source#v9", 2, 'no branch, tag or commit "v9"'],
    ["../source#link", 2, "link.md"],
    ["../source", 1, 'the topic "tables"'],
    ["../other", 2, "already a pack", "org"],
    ["../source", 2, "lower-case", "../up"],
    [branch("newer", { [CONFIG]: "format: 2\n" }), 2, "Upgrade Ledgerline"],
    [branch("invalid", { [RULE]: "---\nenforce:\n  - forbid-txt: a\n---\n" }), 2, `rule-invalid ${RULE}:3`],
    [branch("leaves", { ".agents/rules/..\\up.md": "" }), 2, "not safe to copy"],
  ]) {
    expect(repo.tryCli("pack", "add", name, address)).toExit(status, words);
    expect(repo.status).toBe("");
  }
  const fetching = withFetchedCommit({ address: source.dir, isFolder: true }, 100, async () => {});
  await expect(fetching).rejects.toThrow("too large");
});

test.runIf(THOROUGH)("import of a governed repository points to a pack, and names a rule that differs", ({ repo }) => {
  const source = sourceBeside(repo, { [RULE]: "---\npaths: [db/**]\n---\n\nNever drop a table.\n" });
  repo.cli("import", "../source");
  source.commit("Guard it", { [RULE]: NO_DROP });
  const again = repo.tryCli("import", "../source");
  expect(again).toExit(0, `${RULE}: It differs from its earlier copy in its guards`);
  expect(repo.sh(again.fix)).toContain("has its own no-drop too");
});
