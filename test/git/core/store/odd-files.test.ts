import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { entryPath, entryText, KERNEL } from "../../../support/repo.ts";

/** Each reader, with what it prints of a real INC-A that is about a secret, and its exit code where that is a link. */
const READERS = [
  [["list"], "INC-A", 0],
  [["search", "secret"], "INC-A", 0],
  [["why", "I1"], "I1.", 0],
  [["why", "INC-A"], "secret", 1],
  [["show", "INC-A"], "secret", 1],
  [["stats"], "secret", 0],
  [["context", "--query", "secret"], "INC-A", 0],
  [["index"], "", 1],
  [["check"], "", 1],
  [["site", "--out", "../site"], "index.html", 0],
];

test.runIf(THOROUGH)(
  "an entry, a rule or a kernel that is a link is refused, and never followed out of the repository",
  ({ repo, folder }) => {
    const secret = entryText("INC-A", { title: "Classified secret" }, "## I1. Classified");
    const link = (path) => repo.sh(`ln -sf ${folder}/outside.md ${path}`);
    repo.write({ "../outside.md": secret }).sh("mkdir ledger/2026-12");
    link(entryPath("INC-A"));
    link(".agents/rules/a.md");
    expect(repo.tryCommit("Link")).toFailWith("entry-invalid", "rule-invalid");
    for (const [args, , status] of READERS) {
      const run = repo.tryCli(...args);
      expect(run, args[0]).toExit(status, status === 1 ? "it is a link" : "");
      expect(run.output, args[0]).not.toContain("Classified");
    }
    // Grep exits 2 where the site is missing.
    expect(repo.trySh("grep -r Classified ../site ledger/RULES.md")).toExit(1);

    // A linked kernel stops a reader before it comes to any entry, so it is tried last.
    link(KERNEL);
    expect(repo.tryCommit("Link")).toFailWith("entry-invalid", "rule-invalid", "kernel-no-marker", "kernel-version");
    for (const args of ["search secret", "why I1", "site --out ../site"])
      expect(repo.tryCli(...args.split(" "))).toExit(2, `${KERNEL} is a link, which is never followed`);
    expect(repo.tryCli("rfc", "bump", "2", KERNEL)).toExit(2, "leads out of the project");
    expect(repo.read("../outside.md")).toBe(secret);
  },
);

test("nothing is written through a folder that leads out", ({ repo, folder }) => {
  repo.sh(
    `mkdir ../outside; ln -s ${folder}/outside ledger/2026-01; ln -s ${folder}/outside rfcs; ln -s ${folder}/outside .agents/knowledge`,
  );
  for (const args of [
    ["add", "--title", "A", "--date", "2026-01-01"],
    ["rfc", "new", "A"],
    ["remember", "A fact."],
  ])
    expect(repo.tryCli(...args)).toExit(2, "leads out of the project");
  expect(readdirSync(join(folder, "outside"))).toEqual([]);
});

test("a submodule in the place of an entry or of the kernel is no way round the gate", ({ repo }) => {
  repo.commitEntry("INC-A");
  const replaced = (path) => {
    repo.sh(
      `git reset -q; git rm -rq --cached ${path}; git update-index --add --cacheinfo 160000,${repo.head},${path}`,
    );
    return repo.tryCli("check").errors;
  };
  expect(replaced(entryPath("INC-A"))).toContain("entry-edited");
  expect(replaced("ledger")).toContain("entry-removed");
  expect(replaced(KERNEL)).toContain("kernel-no-marker");
  expect(replaced("kernel")).toContain("kernel-no-marker");
});

test("a name that differs only in case or Unicode form hides no edit and no second entry", ({ repo }) => {
  const [composed, decomposed] = ["NFC", "NFD"].map((form) => "ledger/2026-12/INC-A-café.md".normalize(form));
  repo.commit("Add", { [composed]: entryText("INC-A") });
  const refused = (files) => {
    const { errors } = repo.tryCommit("Try", files);
    repo.git("reset", "-q", "--hard");
    return errors;
  };
  expect(refused({ [decomposed]: entryText("INC-A", {}, "Softer.") })).toContain("entry-duplicate-id");
  expect(refused({ "ledger/2026-12/inc-a-café.md": entryText("INC-A", {}, "Softer.") })).toContain("entry-invalid");
  expect(repo.tryCommit("Rename", { [composed]: null, [decomposed]: entryText("INC-A") })).toPass();
});

test.runIf(THOROUGH)(
  "a name that starts with a dash is no option, and an escape in a title reaches no terminal",
  ({ repo }) => {
    const path = "ledger/-rf/INC-A--help.md";
    repo.commit("Add", {
      [path]: entryText("INC-A", { title: '"\\e]0;secret\\a\\e[2J\\x9b"', rule: '"--force \\e[31m secret"' }),
    });
    const refused = repo
      .write({ [path]: (text) => `${text}\u001b[2J\n` })
      .at("ledger")
      .tryGit("commit", "-am", "Edit");
    expect(refused).toFailWith("entry-edited");
    repo.at("ledger").sh(refused.fix);
    expect(repo.status).toBe("");
    const control = /[^\P{Cc}\n]/u;
    expect(refused.output).toContain("[2J");
    expect(refused.output).not.toMatch(control);
    for (const [args, words] of READERS) {
      const run = repo.tryCli(...args);
      expect(run, args[0]).toExit(0, words);
      expect(run.output, args[0]).not.toMatch(control);
    }
  },
);

test("an empty rule file is indexed, and one that is only meant to be added is not", ({ repo }) => {
  repo.write({ ".agents/rules/empty.md": "", ".agents/rules/later.md": "Not yet.\n" });
  repo.sh("git add .agents/rules/empty.md; git add -N .agents/rules/later.md");
  expect(repo.tryGit("commit", "-qm", "Add")).toPass();
  const index = repo.git("show", "HEAD:.agents/rules.md");
  expect(index).toContain("empty.md");
  expect(index).not.toContain("later.md");
});
