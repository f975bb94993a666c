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
