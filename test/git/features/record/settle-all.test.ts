import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { editInvariant, entryPath, entryText, INDEX, KERNEL, Repo } from "../../../support/repo.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";
const LATIN1 = (id) => Buffer.from(entryText(id, {}, "José saw it."), "latin1");
const CODE = '```json\n{ "retries": "1" }\n```';
const TOKEN = ["ghp", "Zq8vK2mX7pL4nR9tB3wY6cF1hJ5dS0gA8eUi"].join("_");
const unquote = (text) => text.replace('"1"', "1");
const ruleText = (pattern, paths) => `---\npaths: ${paths}\nenforce:\n  - forbid-text: '${pattern}'\n---\nDon't.\n`;
const settleAll = (repo, ...args) => repo.tryCli("settle", "--all", "--why", "Agreed", ...args);

function auditErrors(repo) {
  const { findings } = repo.tryCli("audit", "--format", "json").json;
  return findings
    .flatMap(({ severity, code, path }) => (severity === "error" ? `${code} ${path ?? ""}`.trim() : []))
    .sort();
}

test("--all waives what only a waiver or an undoing ends, and says what it leaves", ({ repo, folder }) => {
  repo.commit("Guard", {
    ".agents/rules/db.md": ruleText("DROP|token", "[db]"),
    [entryPath("INC-A")]: entryText("INC-A"),
    [entryPath("INC-B")]: entryText("INC-B"),
  });
  const damage = (files) => repo.unhooked.commit("Damage", files);
  damage({ "db/1.sql": "DROP a\n", ...editInvariant("I4") });
  const leak = damage({ "db/2.sql": "DROP b\n", "db/key.sql": `token = "${TOKEN}"\n` });
  damage({ [entryPath("INC-A")]: (text) => `${text}\nMore.\n`, [entryPath("INC-B")]: null });
  damage({ [entryPath("INC-C")]: "---\ntitle: [\n---\n" });
  repo.unhooked.branchWithCommit("topic");
  repo.unhooked.merge("topic");
  repo.git("remote", "add", "origin", Repo.create(`${folder}/origin.git`, "--bare").dir);
  repo.unhooked.git("push", "-qu", "origin", "main");
  const unpushed = damage({ "db/3.sql": "DROP c\n" });

  expect(repo.tryCli("settle", "--all")).toExit(2, "needs its reason");
  expect(settleAll(repo, "HEAD")).toExit(2, "either a commit, or --all");
  expect(settleAll(repo.with({ CLAUDE_CODE_CHILD_SESSION: "1" }))).toFailWith("human-only");
  expect(repo.head).toBe(unpushed);

  const settled = settleAll(repo);
  expect(settled).toExit(1, /waiver of 3 findings[\s\S]*rule-violated db\/1\.sql:1 in [\s\S]*The audit still has/);
  expect(settled.stdout).toContain("still holds what looks like a secret");
  expect(settled.stdout).toContain(`Not yet pushed to a protected branch: ${unpushed.slice(0, 10)}`);
  expect(settled.output).not.toContain(TOKEN);
  expect(settled.fixes.join("\n")).not.toContain(leak.slice(0, 10));
  expect(repo.git("diff", unpushed, "HEAD")).toBe("");
  const left = [
    `entry-edited ${entryPath("INC-A")}`,
    `entry-invalid ${entryPath("INC-C")}`,
    `entry-removed ${entryPath("INC-B")}`,
    `index-stale ${INDEX}`,
    "line-missing",
    // One waiver would cover this file and the secret's, which came in the same commit.
    "rule-violated db/2.sql",
    "rule-violated db/3.sql",
    "rule-violated db/key.sql",
  ];
  expect(auditErrors(repo)).toEqual(left);

  for (const code of ["rule-violated", "entry-invalid"])
    expect(settleAll(repo, "--waive", code)).toExit(1, "Nothing was waived");
  expect(settleAll(repo, "--waive", "entry-edited")).toExit(1, "waiver of 1 finding.");
  expect(auditErrors(repo)).toEqual(left.slice(1));
});

test.runIf(THOROUGH)("what 0.1.0 let pass is an error after an upgrade, until it is settled", ({ fresh, folder }) => {
  fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
  fresh.commit("Adopt", {
    [KERNEL]: (text) => `${text}\n${CODE}\n`,
    ".agents/rules/db.md": ruleText("^DROP", "[db, services/*/sql]"),
  });
  fresh.commit("Record", {
    [entryPath("INC-A")]: entryText("INC-A", { rule: "Use # for comments" }, CODE),
    [entryPath("INC-B")]: LATIN1("INC-B"),
  });
  fresh.commit("Reformat", { [entryPath("INC-A")]: unquote, [KERNEL]: unquote });
  fresh.commit("Unseen", { "services/a/sql/1.sql": "DROP a\n" });
  fresh.commit("Unseen too", { "db/bom.sql": "\uFEFFDROP b\n", "db/nul.sql": "\0\nDROP c\n" });
  expect(fresh.run(LAUNCHER, ["audit"])).toPass("entry-uncited");
  fresh.git("remote", "add", "origin", Repo.create(`${folder}/origin.git`, "--bare").dir);
  fresh.git("push", "-qu", "origin", "main");
  const rows = () => fresh.read(INDEX).match(/^\| \[.*/gm);
  const before = rows();
  fresh.install();
  fresh.must(LAUNCHER, ["adapt", "--apply"]);
  fresh.commit("Upgrade");
  expect(fresh.tryGit("push", "-q")).toPass();

  const audit = fresh.tryCli("audit");
  expect(new Set(audit.errors)).toEqual(
    new Set(["entry-invalid", "entry-edited", "kernel-no-marker", "kernel-version", "rule-violated"]),
  );
  const [restore, waive, ...others] = audit.fix
    .trim()
    .split("\n")
    .map((line) => line.trim());
  expect([restore, waive, others]).toEqual([
    expect.stringMatching(/ restore INC-A@\w+ --commit$/),
    expect.stringMatching(/ settle --all --why /),
    [],
  ]);
  fresh.sh(restore);
  expect(fresh.trySh(waive)).toExit(0, "The audit passes");
  expect(fresh.tryGit("push", "-q").status).toBe(0);
  expect(fresh.tryCli("audit")).toExit(0, "Reviewed, and it stands");
  expect(fresh.trySh(waive)).toExit(0, "Nothing was waived");
  expect(fresh.tryGit("push", "-q", Repo.create(`${folder}/new.git`, "--bare").dir, "main").output).toBe("");

  expect(fresh.tryCommit("Tidy", { [entryPath("INC-A")]: (text) => text.replace("{ ", "{") })).toPass();
  expect(rows()).toEqual(before);
  const refusal = (files) => {
    const run = fresh.tryCommit("Try", files);
    fresh.git("reset", "-q", "--hard");
    return run;
  };
  expect(refusal({ [entryPath("INC-A")]: (text) => text.replace("comments", "nothing") })).toFailWith("entry-edited");
  expect(refusal({ [entryPath("INC-C")]: LATIN1("INC-C") })).toExit(1, /INC-C\.md:7[\s\S]*not valid text/);
  expect(refusal({ [entryPath("INC-C")]: entryText("INC-C", {}, "It showed \uFFFD.") })).toPass();
  expect(refusal({ ".agents/rules/a.md": "---\ntrigger: Writing # comments\n---\nDo.\n" })).toPass("rule-invalid");
  fresh.unhooked.commit("Edit the kernel", { [KERNEL]: (text) => text.replace("retries", "re tries") });
  expect(fresh.tryCli("audit").errors).toContain("kernel-no-marker");
});
