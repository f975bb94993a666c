import { expect, test } from "../../../support/fixtures.ts";
import { entryPath } from "../../../support/repo.ts";

test("a clone of this project comes in by git subtree, with an entry of its own", ({ repo, colleague }) => {
  colleague.commitEntry("INC-AAAAAA");
  repo.sh(`git update-index -q --refresh
    git subtree add -q --prefix vendor/a/ ../colleague main -m 'Vendor\n\nLedger: none'`);
  expect(repo.has(`vendor/a/${entryPath("INC-AAAAAA")}`)).toBe(true);
  expect(repo.tryGit("push", "-q", "origin", "main")).toPass();
  expect(repo.tryCli("audit")).toPass();
});
