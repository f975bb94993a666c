import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { unpackOldRelease } from "../../../support/old-release.ts";
import { CHECKOUT } from "../../../support/repo.ts";

const VERSION = readFileSync(join(CHECKOUT, "VERSION"), "utf8").trim();
const STAGED = `.ledgerline/releases/${VERSION}`;
const COPY = ".git/ledgerline/releases";
const LAUNCHER = ".ledgerline/bin/ledgerline";

const fixed = (text) => `${text}\n`;
const doctor = (repo) => repo.run(LAUNCHER, ["doctor"]);

function expectSound(repo, folder = STAGED) {
  expect(repo.trySh(`cd ${folder} && sha256sum -c --quiet SHA256SUMS`)).toExit(0);
}

test("damaged before its first commit, a release is restored from git's folder, then by any checkout", ({ fresh }) => {
  fresh.install();
  fresh.write({ [`${STAGED}/ADAPT.md`]: fixed, [`${STAGED}/lib/archive-1`]: fixed, [`${STAGED}/stray`]: "" });
  fresh.unhooked.commit("Adopt");
  const found = doctor(fresh);
  expect(found).toExit(1, "doesn't match its checksums");
  expect(fresh.trySh(found.fix)).toExit(0, "Restored the true bytes");
  expect(doctor(fresh)).toExit(0, "The gate is live");

  fresh.sh(`git checkout -q -- . && rm -r ${COPY}`);
  expect(fresh.tryCommit("Work")).toExit(1, "archive-1 is missing or damaged");
  expect(fresh.tryCli("init")).toExit(0, "Restored the true bytes");
  expectSound(fresh);
  expect(fresh.tryCommit("Restore the release")).toPass();
});

test.runIf(THOROUGH)(
  "history is searched past the commit that added a release, and doctor says when there is no true copy",
  ({ fresh }) => {
    fresh.install();
    const adapt = `${STAGED}/ADAPT.md`;
    const text = fresh.read(adapt);
    fresh.write({ [COPY]: null }).unhooked.commit("Adopt", { [adapt]: fixed });
    expect(doctor(fresh)).toExit(1, "No true copy is in git's folder");
    expect(fresh.run(LAUNCHER, ["init"])).toExit(2, "No true copy");

    fresh.unhooked.commit("Restore", { [adapt]: text });
    fresh.unhooked.commit("Damage again", { [adapt]: fixed, [`${STAGED}/SHA256SUMS`]: null });
    fresh.sh(doctor(fresh).fixes[0]);
    expectSound(fresh);
  },
);

test.runIf(THOROUGH)(
  "a 0.1.0 that was damaged before its first commit upgrades, in a clone that never had it whole",
  ({ fresh, folder }) => {
    const old = ".ledgerline/releases/0.1.0";
    fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
    const damage = { [`${old}/lib/main`]: fixed, [`${old}/templates/rules/naming.md`]: fixed };
    fresh.write({ [COPY]: null }).unhooked.commit("Adopt", damage);

    expect(fresh.run(join(CHECKOUT, "install.sh"), ["."]).output).toContain("No true copy");
    expect(fresh.tryCli("adapt", "--apply", "--take", ".agents/rules/naming.md")).toExit(0, `0.1.0 → ${VERSION}`);
    expect(fresh.tryCommit("Upgrade")).toPass();
    expect(doctor(fresh)).toExit(0, "The gate is live");
  },
);

test.runIf(THOROUGH)(
  "a fork's release with no true copy blocks no upgrade, and the plan asks where its text is lost",
  ({ fresh, folder }) => {
    const rule = ".agents/rules/vcs.md";
    const cli = unpackOldRelease(folder);
    const fork = fresh.at(join(cli, "../.."));
    const forked = (text) => `${text}\nThe fork's words.\n`;
    fork.write({ "templates/rules/vcs.md": forked, "ADAPT.md": forked });
    fork.sh('sums=$(cut -c67- SHA256SUMS | xargs sha256sum) && echo "$sums" >SHA256SUMS');
    fresh.must(process.execPath, [cli, "init"]);
    fresh
      .write({ [COPY]: null })
      .unhooked.commit("Adopt", { ".ledgerline/releases/0.1.0/templates/rules/vcs.md": null });

    const asked = fresh.tryCli("init");
    expect(asked).toExit(1, /ask +\.agents\/rules\/vcs\.md +the applied release is damaged/);
    expect(asked.stderr).toContain("No true copy");
    expect(fresh.read(".ledgerline/applied.json")).toContain('"0.1.0"');
    const kept = [...asked.fixes.at(-1).matchAll(/--keep (\S+)/g)].flatMap(([, path]) => [
      path === rule ? "--take" : "--keep",
      path,
    ]);
    const applied = fresh.tryCli("adapt", "--apply", ...kept);
    expect(applied).toExit(0, `0.1.0 → ${VERSION}`);
    expect(fresh.read(/yours is kept in (\S+)/.exec(applied.stdout)[1])).toContain("The fork's words.");
    expect(fresh.read(rule)).not.toContain("The fork's words.");
    expect(fresh.tryCommit("Upgrade").status).toBe(0);
    expect(doctor(fresh)).toExit(0, "The gate is live");
  },
);
