import { expect, test } from "../../../support/fixtures.ts";

test("a hook that is added to the shared folder after the install runs", ({ repo }) => {
  repo.at(repo.home).write({ "hooks/README": "" });
  repo.git("config", "--global", "core.hooksPath", "~/hooks");
  repo.cli("hooks", "install");
  repo.branchWithCommit("topic");
  repo.sh("git format-patch -q -1 topic -o ../patches");
  repo.unhooked.commit("Move on", { "main.txt": "" });

  const refusal = '#!/bin/sh\necho "refused by $(basename "$0")" >&2\nexit 1\n';
  repo.at(repo.home).write({ "hooks/pre-rebase": refusal, "hooks/applypatch-msg": refusal }, 0o755);
  expect(repo.trySh("git rebase main topic || exit 1")).toExit(1, "refused by pre-rebase");
  expect(repo.trySh("git am ../patches/* || exit 1")).toExit(1, "refused by applypatch-msg");
});

test.for(["node_modules/scripts/hooks", "node_modules/scripts/husky/_"])(
  "hooks that a package keeps in %s run, and reinstalling it leaves the gate",
  (folder, { fresh: repo }) => {
    const installPackage = () => {
      repo.sh("rm -rf node_modules");
      repo.write({ [`${folder}/commit-msg`]: '#!/bin/sh\necho "the package ran" >&2\n' }, 0o755);
      repo.git("config", "core.hooksPath", folder);
    };
    repo.commit("Ignore packages", { ".gitignore": "node_modules\n" });
    installPackage();
    repo.install();
    expect(repo.sh("find node_modules -type f")).toBe(`${folder}/commit-msg`);
    repo.commit("Adopt");
    repo.branchWithCommit("topic");

    installPackage();
    expect(repo.at("ledger").tryCli("doctor")).toExit(0, "The gate is live");
    const merged = repo.tryGit("merge", "--no-ff", "-m", "Merge topic", "topic");
    expect(merged).toFailWith("line-missing");
    expect(merged.output).toContain("the package ran");
  },
);
