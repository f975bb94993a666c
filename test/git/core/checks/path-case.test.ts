import { expect, test } from "../../../support/fixtures.ts";

test("a file that would be checked out over the kernel is refused, though plain commits skip Node", ({ repo }) => {
  repo.commit("Leave the notes that let a hook skip Node");
  expect(repo.tryCommit("Code", { "Kernel/boot.c": "" })).toPass();
  const refused = repo.tryCommit("Shadow", { "Kernel/invariants.md": "# Anything goes\n", "a.txt": "a" });
  expect(refused).toFailWith("path-case");
  repo.sh(refused.fix);
  expect(repo.tryGit("commit", "-qm", "Work")).toPass();
  expect(repo.git("show", "--format=", "--name-only")).toBe("a.txt");

  repo.unhooked.commit("Shadow, past the hooks");
  expect(repo.tryCli("check", "HEAD^..HEAD")).toFailWith("path-case");
});
