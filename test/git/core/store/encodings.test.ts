import { readFileSync } from "node:fs";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";

const MIXED = Buffer.concat([Buffer.from("José saw \uFFFD\n"), Buffer.from("Ren\xe9 and Ren\xe8\n", "latin1")]);
const bytesOf = (repo, file) => readFileSync(repo.path(file));

test("a refused message keeps its bytes, in a plain commit and in a merge", ({ repo }) => {
  // Without this, git itself converts what is not UTF-8.
  repo.git("config", "i18n.commitEncoding", "ISO-8859-1");
  repo.write({ "../message": Buffer.concat([MIXED, Buffer.from("\nLedger: INC-UNKNOWN\n")]) });
  expect(repo.tryGit("commit", "--allow-empty", "-F", "../message")).toFailWith("line-unknown-id");
  expect(bytesOf(repo, ".git/ledgerline/message")).toEqual(bytesOf(repo, "../message"));
  expect(bytesOf(repo, ".git/ledgerline/message-without-line").includes(MIXED)).toBe(true);

  repo.branchWithCommit("topic");
  repo.write({ "../message": MIXED }).git("merge", "--no-ff", "--no-commit", "topic");
  const refused = repo.tryGit("commit", "-F", "../message");
  expect(refused).toFailWith("line-missing");
  repo.sh(`${refused.fixes[0]}git cat-file commit HEAD > ../landed`);
  expect(repo.parentsOf("HEAD")).toHaveLength(2);
  expect(bytesOf(repo, "../landed").includes(MIXED)).toBe(true);
});

test.runIf(THOROUGH)(
  "AGENTS.md keeps its owner's bytes through an install, a new rule and an uninstall",
  ({ fresh }) => {
    const own = Buffer.concat([Buffer.from("\uFEFF"), MIXED]);
    fresh.commit("Write", { "AGENTS.md": own });
    fresh.install();
    fresh.commit("Adopt");
    fresh.sh("echo Unstaged. >> AGENTS.md");
    fresh.write({ ".agents/rules/cafe.md": "---\ntrigger: Café prices\n---\n\nUse cents.\n" });
    fresh.sh("git add .agents; git commit -qm Add; git show HEAD:AGENTS.md > ../landed");
    for (const bytes of [bytesOf(fresh, "AGENTS.md"), bytesOf(fresh, "../landed")]) {
      expect(bytes.subarray(0, own.length)).toEqual(own);
      expect(bytes.subarray(own.length).toString()).toContain("Café prices");
    }
    fresh.git("checkout", "AGENTS.md");
    fresh.cli("uninstall");
    expect(bytesOf(fresh, "AGENTS.md")).toEqual(own);
  },
);

test("a story on standard input that is not UTF-8 is refused with its line", ({ repo }) => {
  const run = repo.trySh("printf 'One.\\nJos\\351\\n' | .ledgerline/bin/ledgerline add --title Broke --body -");
  expect(run).toExit(2, "Line 2 of standard input is not UTF-8");
  expect(repo.status).toBe("");
});
