import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { CLI } from "../../../support/repo.ts";

// These set what git sets on Windows and macOS. test/real/exfat.test.ts has a file system that is really so.

const LAUNCHER = ".ledgerline/bin/ledgerline";

test.runIf(IN_CI)(
  "without modes, a later git add records the run bits, and doctor names one that was lost",
  ({ fresh }) => {
    fresh.git("config", "core.filemode", "false");
    fresh.write({ ".githooks/pre-push": "#!/bin/sh\n" }, 0o755).commit("Add a hook");
    fresh.git("config", "core.hooksPath", ".githooks");
    fresh.install();
    expect(fresh.git("diff", "--cached", "--numstat")).toBe("0\t0\t.githooks/pre-push");
    fresh.sh("cp -a . ../regretted");
    fresh.commit("Adopt");
    const modes = () => fresh.git("ls-tree", "-r", "--format=%(objectmode)", "HEAD", LAUNCHER, ".githooks");
    expect(modes()).toBe(Array(9).fill("100755").join("\n"));

    fresh.git("update-index", "--chmod=-x", LAUNCHER, ".githooks/commit-msg");
    fresh.unhooked.commit("Lose them");
    const doctor = fresh.tryCli("doctor");
    expect(doctor).toExit(1, /no run bit.*\.githooks\/commit-msg/);
    fresh.sh(doctor.fix);
    fresh.commit("Restore them");
    expect(modes()).not.toContain("100644");

    const regretted = fresh.at("../regretted");
    regretted.cli("uninstall");
    expect(regretted.git("ls-files")).toBe(".githooks/pre-push\nREADME.md");
  },
);

test.runIf(THOROUGH)(
  "without symlinks, a kept hook gets copies of its helpers, which follow their originals",
  ({ fresh }) => {
    fresh.git("config", "core.symlinks", "false");
    const hook = '#!/bin/sh\n! grep -qf "$(dirname "$0")/banned" "$1"\n';
    fresh.write({ ".git/hooks/banned": "WIP\n", ".git/hooks/commit-msg": hook }, 0o755).install();
    expect(fresh.sh("find .git -type l")).toBe("");
    fresh.write({ ".git/hooks/banned": "TODO\n" }).sh(fresh.tryCli("doctor").fix);
    expect(fresh.tryCommit("TODO").status).toBe(1);
    fresh.commit("WIP");
    fresh.cli("uninstall");
    expect(fresh.has(".git/hooks.before-ledgerline")).toBe(false);
  },
);

test("doctor fails when the config spells a path in another case than git", ({ repo }) => {
  repo.sh("git mv kernel Kernel && git mv ledger LEDGER");
  expect(repo.tryCli("doctor")).toExit(1, "Write Kernel/invariants.md, LEDGER in .ledgerline/config.yml");
});

test.runIf(THOROUGH)(
  "in Git Bash only real paths are rewritten, and a project's commands get the usual setting",
  ({ repo, folder }) => {
    const fakes = {
      "bash/cygpath": '#!/bin/sh\necho "C:$2"\n',
      "bash/node": `#!/bin/sh\nprintf '%s\\n' "$MSYS2_ARG_CONV_EXCL" "$@"\n`,
    };
    repo.at(folder).write(fakes, 0o755);
    const gitBash = repo.with({ MSYSTEM: "MINGW64", PATH: `${folder}/bash:${repo.env.PATH}` });
    const kept = ["rule", "/api/", "--in=/tmp/no such file", "", "a  *"];
    const [setting, program, ...words] = gitBash.must(LAUNCHER, [...kept, "/tmp/.", "--body=/tmp/."]).split("\n");
    expect([setting, program.slice(0, 2), words]).toEqual(["*", "C:", [...kept, "C:/tmp/.", "--body=C:/tmp/."]]);

    repo.cli("rule", "add", "plain", "--path", "README.md", "--verify", 'test "$MSYS2_ARG_CONV_EXCL" = /own');
    const started = repo.with({ MSYS2_ARG_CONV_EXCL: "*", LEDGERLINE_ARG_CONV_EXCL: "/own" });
    expect(started.tryCli("verify", "--all")).toExit(0, "/own");
  },
);

test.runIf(THOROUGH)("doctor asks for no run bit on Windows, where Node reports none", ({ repo, folder }) => {
  repo.at(folder).write({ "windows.cjs": 'Object.defineProperty(process, "platform", { value: "win32" });\n' });
  repo.sh(`chmod -x ${LAUNCHER}`);
  expect(repo.tryCli("doctor")).toExit(1, "run bit");
  expect(repo.run(process.execPath, ["-r", `${folder}/windows.cjs`, CLI, "doctor"])).toExit(0, "The gate is live");
});
