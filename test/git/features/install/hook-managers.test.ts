import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { expect, lacks, THOROUGH, test } from "../../../support/fixtures.ts";
import { snapshot } from "../../../support/forks.ts";
import { expectGate } from "../../../support/gate.ts";
import { CHECKOUT, editInvariant, Repo } from "../../../support/repo.ts";

const TOOLS = join(CHECKOUT, "node_modules/.bin");

/** Every ref of a push is judged, not only the first. */
function expectPushGate(repo) {
  repo.git("init", "-q", "--bare", "../origin.git");
  repo.git("remote", "add", "origin", "../origin.git");
  repo.git("push", "-q", "origin", "main");
  repo.branchWithCommit("a-good");
  repo.branchWithCommit("b-bad", editInvariant());
  const refused = repo.tryGit("push", "origin", "a-good", "b-bad");
  expect([refused.status, refused.output]).toEqual([1, expect.stringContaining("kernel-no-marker")]);
}

function uninstalled(repo) {
  repo.cli("uninstall");
  return repo.write({
    kernel: null,
    ledger: null,
    ".ledgerline": null,
    ...(repo.has(".agents") && { ".agents": null }),
  });
}

const log = (repo) => repo.at(repo.home).read("log");

test.runIf(THOROUGH)(
  "hand-written hooks run once, with their arguments and input, can block, and come back byte for byte",
  ({ fresh }) => {
    const hooks = {
      ".git/hooks/helper.sh": 'note() { echo "$@" >>"$HOME/log"; }\n',
      ".git/hooks/commit-msg":
        '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\nnote "$(basename "$0")" "$1"\n! grep -q WIP "$1"\n',
      "scripts/push.sh": '#!/bin/sh\necho "pre-push $1 $(wc -l)" >>"$HOME/log"\n',
    };
    fresh.write({ ".gitattributes": "*.png binary" }).write(hooks, 0o755);
    symlinkSync("../../scripts/push.sh", fresh.path(".git/hooks/pre-push"));
    const before = snapshot(fresh);
    fresh.install();
    expect(fresh.install()).toContain("Nothing to do");
    expect(fresh.tryCli("doctor")).toExit(0, "git reaches all");
    fresh.sh("cp -a . ../used");
    expect(snapshot(uninstalled(fresh))).toBe(before);

    const used = fresh.at("../used");
    expect(used.tryCommit("WIP").status).toBe(1);
    used.commit("Adopt");
    expectPushGate(used);
    expect(log(used)).toBe(`${"commit-msg .git/COMMIT_EDITMSG\n".repeat(2)}pre-push origin 1\npre-push origin 2\n`);
  },
);

test.runIf(THOROUGH)(
  "a global core.hooksPath is untouched and still runs here, and we run nowhere else",
  ({ fresh, folder }) => {
    const scanner = '#!/bin/sh\necho "$(basename "$0")" >>"$HOME/log"\n! git diff --cached | grep -q ^+SECRET\n';
    fresh.at(fresh.home).write({ "shared hooks/pre-commit": scanner, "shared hooks/post-checkout": scanner }, 0o755);
    fresh.git("config", "--global", "core.hooksPath", "~/shared hooks");
    const shared = () => fresh.at(fresh.home).sh("cksum .gitconfig 'shared hooks'/*");
    const [sharedBefore, before] = [shared(), snapshot(fresh)];
    fresh.install();
    fresh.sh("cp -a . ../moved");
    expect(fresh.tryCli("doctor").status).toBe(0);
    expect([snapshot(uninstalled(fresh)), shared()]).toEqual([before, sharedBefore]);

    const moved = fresh.at("../moved");
    expect(moved.tryCli("doctor")).toExit(0, "The gate is live");
    expect(moved.tryCommit("Leak", { "a.txt": "SECRET" }).status).toBe(1);
    moved.commit("Adopt", { "a.txt": null });
    moved.switch("-c", "side").switch("main");
    expectGate(moved);
    expect(log(moved)).toMatch(/^pre-commit\npre-commit\npost-checkout\n/);
    const other = new Repo(Repo.create(join(folder, "other")).dir, fresh.home);
    other.commit("Start");
    other.branchWithCommit("topic");
    expect(other.merge("topic")).toPass();
  },
);

test.runIf(THOROUGH)(
  "when core.hooksPath changes to a tracked folder, doctor names it, and its fix joins that folder",
  ({ repo }) => {
    const theirs = {
      ".githooks/pre-push": '#!/usr/bin/env bash\nset -eu\necho "pushing $(wc -l)" >>"$HOME/log"\n',
      ".githooks/commit-msg":
        '#!/usr/bin/env node\nrequire("fs").appendFileSync(process.env.HOME + "/log", "js\\n");\n',
    };
    repo.write(theirs, 0o755).git("config", "core.hooksPath", ".githooks");
    const doctor = repo.tryCli("doctor");
    expect(doctor).toExit(1, "core.hooksPath is .githooks");
    repo.sh(doctor.fix);
    expect(repo.tryCli("doctor").status).toBe(0);
    repo.commit("Join");
    expectPushGate(repo);
    expect(log(repo)).toBe("js\npushing 1\n");
    repo.cli("uninstall");
    expect(
      repo
        .sh("ls -d .githooks*/*")
        .split("\n")
        .map((path) => repo.read(path)),
    ).toEqual(Object.values(theirs).reverse());
  },
);

test.runIf(THOROUGH)(
  "a fresh clone needs hooks install, and a linked worktree uses the hooks that git really reads",
  ({ colleague }) => {
    const doctor = colleague.tryCli("doctor");
    expect(doctor).toExit(1, /FAIL +hooks[\s\S]*FAIL +merge driver/);
    colleague.git("worktree", "add", "-q", "../linked");
    const linked = colleague.at("../linked");
    linked.sh(doctor.fix);
    expectGate(linked);
    expectGate(colleague);
    linked.cli("uninstall");
    expect(colleague.sh("ls .git/hooks | grep -vc sample || true")).toBe("0");
  },
);

test.runIf(THOROUGH)(
  "husky: ours and theirs both run after it rebuilds its folder, and a new worktree has the gate",
  ({ fresh }) => {
    const theirs = 'echo "theirs $1" >>"$HOME/log"\nexit 0\n';
    fresh.write({ ".husky/commit-msg": theirs }).must(`${TOOLS}/husky`, []);
    fresh.install();
    fresh.write({ ".husky/_": null }).must(`${TOOLS}/husky`, []);
    fresh.commit("Adopt");
    expect(log(fresh)).toBe("theirs .git/COMMIT_EDITMSG\n");
    expectGate(fresh);
    expectPushGate(fresh);
    expect(fresh.tryCli("doctor").status).toBe(0);
    const switchedOff = fresh.with({ HUSKY: "0" }).tryCli("doctor");
    expect(switchedOff).toExit(1, /without reaching Ledgerline[\s\S]*neither HUSKY=0 nor LEFTHOOK=0/);
    expect(switchedOff.fixes).toEqual([]);

    fresh.git("worktree", "add", "-q", "../first");
    fresh.at("../first").git("worktree", "add", "-q", "../second");
    const linked = fresh.at("../second");
    const before = log(fresh);
    expectGate(linked);
    expect(linked.tryGit("push", "origin", "b-bad")).toExit(1, "kernel-no-marker");
    expect([linked.status, log(fresh)]).toEqual(["", before]);
    expect(linked.tryCli("doctor")).toExit(0, "your own scripts wait until husky is installed");
    linked.must(`${TOOLS}/husky`, []);
    linked.commit("With husky");
    expect(log(fresh)).not.toBe(before);

    // As after "git clean -x", or "git worktree add --no-checkout".
    const doctor = linked.write({ ".husky/_": null }).tryCli("doctor");
    expect(doctor).toExit(1, "don't reach Ledgerline");
    linked.sh(doctor.fix);
    expectGate(linked);
    linked.cli("uninstall");
    expect(linked.sh("ls -A .husky")).toBe("commit-msg");
    fresh.cli("uninstall");
    expect([fresh.sh("ls .husky"), fresh.read(".husky/commit-msg")]).toEqual(["_\ncommit-msg", theirs]);
  },
);

test.skipIf(lacks("lefthook"))(
  "lefthook: ours, theirs and a hand-written hook all run after it reinstalls",
  ({ fresh: bare }) => {
    const fresh = bare.with({ PATH: `${TOOLS}:${bare.env.PATH}` });
    const config = 'commit-msg:\n  commands:\n    theirs:\n      run: echo theirs >>"$HOME/log"\n';
    fresh.write({ "lefthook.yml": config }).must("lefthook", ["install"]);
    fresh.write({ ".git/hooks/post-commit": '#!/bin/sh\necho hand >>"$HOME/log"\n' }, 0o755).install();
    fresh.must("lefthook", ["install"]);
    fresh.commit("Adopt");
    expect(fresh.tryCli("doctor")).toExit(0, "git reaches all");
    expect(log(fresh)).toBe("theirs\nhand\n");
    expectGate(fresh);
    expectPushGate(fresh);

    // A push that changes no files, from a clone that only lefthook has set up.
    fresh.git("clone", "-q", "../origin.git", "../clone");
    const clone = fresh.at("../clone");
    clone.must("lefthook", ["install"]);
    clone.unhooked.switch("-c", "empty").commit("Nothing");
    clone.unhooked.switch("main").merge("empty");
    expect(clone.tryGit("push")).toExit(1, "line-missing");
    expectGate(clone);
    expect(clone.tryCli("doctor").status).toBe(0);
    fresh.cli("uninstall");
    expect([fresh.read("lefthook.yml"), fresh.has(".lefthook")]).toEqual([config, false]);
  },
);

// Each hook starts Python, so a quick run leaves the real pre-commit to CI.
test.runIf(THOROUGH)(
  "pre-commit: with one hook type installed, doctor names the gap, and the first commit closes it",
  ({ fresh }) => {
    const config =
      "repos:\n  - repo: local\n    hooks:\n      - { id: theirs, name: theirs, entry: sh -c 'echo theirs >>$HOME/log', language: system, always_run: true, pass_filenames: false }\n";
    fresh
      .write({ ".pre-commit-config.yaml": config })
      .must("pre-commit", ["install", "-t", "pre-commit", "-t", "pre-push"]);
    expect(fresh.install()).toContain("only the first ref");
    fresh.commit("Adopt");
    expect(log(fresh)).toBe("theirs\n");
    fresh.must("pre-commit", ["install", "-t", "commit-msg"]);
    expectGate(fresh);
    expectPushGate(fresh);
    expect(fresh.tryCli("doctor").status).toBe(0);

    for (const type of ["pre-commit", "commit-msg"]) {
      fresh.git("clone", "-q", "../origin.git", `../${type}`);
      const clone = fresh.at(`../${type}`);
      clone.must("pre-commit", ["install", "-t", type]);
      expect(clone.tryCli("doctor")).toExit(1, /don't reach Ledgerline: .*commit-msg/);
      expect(clone.tryCommit("Edit", editInvariant())).toExit(1, "kernel-no-marker");
      expect(clone.tryCli("doctor").status).toBe(0);
    }
    fresh.cli("uninstall");
    expect([fresh.read(".pre-commit-config.yaml"), fresh.sh("grep -li ledgerline .git/hooks/* || true")]).toEqual([
      config,
      "",
    ]);
  },
);

test("where pre-commit's script holds a hook, ours takes the name that it runs first, and leaves again", ({ repo }) => {
  const script = "#!/bin/sh\n# File generated by pre-commit\nexit 1\n";
  repo.write({ ".git/hooks/commit-msg": script });
  const doctor = repo.tryCli("doctor");
  expect(doctor).toExit(1, "don't reach Ledgerline: commit-msg.");
  repo.sh(doctor.fix);
  expect(repo.read(".git/hooks/commit-msg.legacy")).toContain("hook commit-msg");
  expect(repo.tryCli("doctor")).toExit(0, "git reaches all");
  repo.cli("uninstall");
  expect([repo.read(".git/hooks/commit-msg"), repo.has(".git/hooks/commit-msg.legacy")]).toEqual([script, false]);
});

describe.skipIf(lacks("busybox"))("with only BusyBox and git on the PATH", () => {
  function spartan(repo, folder) {
    repo.at(folder).sh('mkdir box && busybox --install -s box && ln -s "$(command -v git)" box/git');
    return repo.with({ PATH: join(folder, "box") });
  }

  test("Node is found, or the commit stops and says why", ({ repo, folder }) => {
    const client = spartan(repo, folder);
    expectGate(client);
    repo.git("config", "ledgerline.node", "/gone/node");
    // A machine may have Node in one of the usual places, so the list of them is taken away.
    repo.write({
      [`.ledgerline/releases/${repo.cli("--version")}/hooks/launch.sh`]: (text) => text.replaceAll(" /", " /gone/"),
    });
    expect(client.tryGit("commit", "--allow-empty", "-m", "Work\n\nLedger: none")).toExit(
      1,
      "Node is not on this PATH",
    );
  });

  test.runIf(THOROUGH)(
    "install.sh writes the same files, and the hooks run under BusyBox's sh",
    ({ fresh, folder }) => {
      const box = spartan(fresh, folder);
      symlinkSync(process.execPath, join(folder, "box/node"));
      fresh.sh("cp -a . ../usual");
      box.must("sh", [join(CHECKOUT, "install.sh"), "--apply", fresh.dir]);
      fresh.must("dash", [join(CHECKOUT, "install.sh"), "--apply", "../usual"]);
      expect(snapshot(fresh)).toBe(snapshot(fresh.at("../usual")));
      box.commit("Adopt");
      // Committing the launcher's loss would be refused, so git is told not to see it.
      fresh.sh("git ls-files .ledgerline/bin | git update-index --skip-worktree --stdin");
      renameSync(fresh.path(".ledgerline/bin"), join(folder, "lost"));
      box.git("commit", "--allow-empty", "-m", "The copy in git's folder runs");
      expectGate(box);
    },
  );
});

test("lines that an owner adds to our hook run, can block, and outlive an upgrade and an uninstall", ({ repo }) => {
  const added = "[ ! -f blocked ] || exit 7\n";
  repo.write({ ".git/hooks/commit-msg": (text) => text + added });
  expect(repo.cli("hooks", "install")).toBe("The hooks are already installed.");
  expect(repo.tryCommit("Blocked", { blocked: "" }).status).toBe(1);
  repo.cli("uninstall");
  expect(repo.read(".git/hooks/commit-msg")).toBe(`#!/bin/sh\n${added}`);
});

test.for([
  [{ "lefthook.yml": "commit-msg:\n  skip: [merge]\n" }, 'sets "skip" on all of commit-msg'],
  [{ ".gitignore": ".agents/\n" }, "Git ignores .agents/rules.md"],
  [{ "ledger/RULES.md": "Ours.\n" }, "is your own file"],
])("doctor names what the owner has in the way: %j", ([files, words], { repo }) => {
  repo.git("rm", "-rq", "--cached", ".agents");
  expect(repo.write(files).tryCli("doctor")).toExit(1, words);
});

test("a block that has lost its end is named, and a trial is not called live", ({ repo }) => {
  repo.write({ ".ledgerline/config.yml": "mode: warn\n" });
  expect(repo.tryCli("doctor")).toExit(0, "but in mode: warn, nothing is refused");
  repo.write({ ".gitattributes": (text) => text.replace("# <<< ledgerline", "") });
  expect(repo.tryCli("adapt", "--apply")).toExit(2, "Can't update .gitattributes");
});
