import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, firstUnlessInCi, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { CHECKOUT, entryPath, entryText } from "../../../support/repo.ts";

const VERSION = readFileSync(join(CHECKOUT, "VERSION"), "utf8").trim();
const RELEASES = ".ledgerline/releases";
const STAGED = `${RELEASES}/${VERSION}`;
const LAUNCHER = ".ledgerline/bin/ledgerline";
const CODE = "release-modified";

const longer = (text) => `${text}\n`;
const withCrlf = (text) => text.replaceAll("\n", "\r\n");
const sumAgain = (repo, folder) =>
  repo.at(folder).sh('sums=$(cut -c67- SHA256SUMS | xargs sha256sum) && echo "$sums" >SHA256SUMS');
const checkLast = (repo) => repo.tryCli("check", "HEAD^..HEAD");

test.for(
  firstUnlessInCi(2, [
    ["a launcher that exits at once", (repo) => repo.write({ [LAUNCHER]: "exit 0\n" }), "not the launcher"],
    [
      "an edited, a missing and a stray file",
      (repo) => repo.write({ [`${STAGED}/ADAPT.md`]: longer, [`${STAGED}/VERSION`]: null, [`${STAGED}/stray`]: "" }),
      "ADAPT.md, VERSION, stray",
    ],
    [
      "a launcher that exits, with no record of what is applied",
      (repo) => repo.write({ [LAUNCHER]: "exit 0\n", ".ledgerline/applied.json": null }),
      "not the launcher",
    ],
    ["a changed launcher for PowerShell", (repo) => repo.write({ [`${LAUNCHER}.ps1`]: longer }), "not the launcher"],
    ["a deleted launcher", (repo) => repo.write({ [LAUNCHER]: null }), "still applied"],
    [
      "a launcher that names a missing release",
      (repo) => repo.write({ [LAUNCHER]: (text) => text.replaceAll(VERSION, "9.0.0") }),
      "not the launcher",
    ],
    ["the applied release deleted", (repo) => repo.write({ [STAGED]: null }), "which this change lacks"],
    [
      "an edit with new checksums",
      (repo) => sumAgain(repo.write({ [`${STAGED}/ADAPT.md`]: longer }), STAGED),
      "has landed with other bytes",
    ],
  ]),
)("%s is refused, and the printed fix undoes it", ([, damage, words], { repo }) => {
  const before = repo.head;
  damage(repo);
  repo.unhooked.commit("Tamper");
  const refused = checkLast(repo);
  expect(refused).toFailWith(CODE);
  expect(refused.output).toContain(words);

  repo.sh(refused.fix);
  expect(repo.git("diff", "--name-only", before, "--", ".ledgerline/bin", RELEASES)).toBe("");
  expect(repo.tryCli("audit")).toExit(0, "since undone");
});

test("CRLF is refused in the launcher for sh alone", ({ repo }) => {
  repo.write({ ".git/info/attributes": "* -text\n" });
  expect(repo.tryCommit("CRLF", { [`${LAUNCHER}.ps1`]: withCrlf })).toPass();
  repo.unhooked.commit("CRLF", { [LAUNCHER]: withCrlf });
  expect(checkLast(repo)).toExit(1, "sh can't run it");
});

test.runIf(THOROUGH)("a first commit that damages the release and the launcher passes after its fixes", ({ fresh }) => {
  fresh.install();
  const refused = fresh.tryCommit("Adopt", { [`${STAGED}/ADAPT.md`]: longer, [LAUNCHER]: longer });
  expect(refused).toFailWith(CODE, CODE);
  fresh.sh(refused.fix);
  expect(fresh.tryGit("commit", "-qm", "Adopt")).toPass();
});

test("old damage blocks nobody, can't be made true by new checksums, and may be repaired bit by bit", ({ repo }) => {
  const whole = repo.head;
  repo.unhooked.commit("Format", { [`${STAGED}/ADAPT.md`]: longer, [`${STAGED}/package.json`]: longer });
  repo.git("checkout", whole, "--", `${STAGED}/package.json`);
  expect(repo.tryCommit("Restore one file")).toPass();
  sumAgain(repo, STAGED);
  const refused = repo.tryCommit("Sum again");
  expect(refused).toFailWith(CODE);
  repo.sh(refused.fix);
  expect(repo.tryCommit("Restore the other")).toPass();
  expect(repo.git("diff", "--name-only", whole)).toBe("");
});

test("a later release may come in a format that we don't know, and may go while it is not applied", ({ repo }) => {
  const next = `${RELEASES}/9.0.0`;
  expect(repo.tryCommit("Stage", { [`${next}/pack`]: "?" })).toPass(CODE);
  expect(repo.tryCommit("Unstage", { [next]: null })).toPass();
  repo.write({ [`${next}/lib/archive-1`]: "not gzip", [`${next}/SHA256SUMS`]: `${"0".repeat(64)}  lib/archive-1\n` });
  sumAgain(repo, next);
  repo.unhooked.commit("Upgrade", { [LAUNCHER]: `exec "$(dirname "$0")/../releases/9.0.0/run"\n` });
  expect(checkLast(repo)).toPass();
});

test.runIf(THOROUGH)(
  "damage from under 0.1.0 fails an audit but not the upgrade, and an uninstall passes",
  ({ fresh, folder }) => {
    fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
    fresh.commit("Adopt");
    fresh.commit("Format", { [`${RELEASES}/0.1.0/ADAPT.md`]: longer, [LAUNCHER]: longer });
    expect(fresh.tryCli("audit")).toFailWith(CODE, CODE);
    fresh.install();
    expect(fresh.tryCommit("Upgrade")).toPass();
    fresh.cli("uninstall");
    fresh.commit("Uninstall");
    expect(checkLast(fresh)).toPass();
  },
);

test("a deleted entry and a disabled launcher are repaired by one commit, which the hooks take", ({ repo }) => {
  repo.commit("Record", { [entryPath("INC-A")]: entryText("INC-A") });
  repo.switch("-c", "topic");
  repo.unhooked.commit("Disable", { [entryPath("INC-A")]: null, [LAUNCHER]: "#!/bin/sh\nexit 0\n" });
  const refused = repo.run(process.execPath, [`${STAGED}/bin/ledgerline`, "check", "main..topic"]);
  expect(refused).toExit(1, "entry-removed");
  repo.sh(`set -e\n${refused.fix}`);
  expect(repo.git("rev-list", "--count", "main..topic").trim()).toBe("2");
  expect(repo.git("diff", "main", "topic")).toBe("");
  expect(repo.status).toBe("");
});
