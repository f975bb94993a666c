import { expect, test } from "../../../support/fixtures.ts";
import { pullRequest } from "../../../support/forge-events.ts";

test("the report opens with a change to the judge, its job or its owners, valid or not", ({ repo }) => {
  const report = (...flags) => repo.tryCli("report", "main..topic", ...flags);
  repo.switch("-c", "topic").commit("Work", { ".github/workflows/test.yml": "on: push\n", "docs/ledgerline.yml": "" });
  expect(report("--format", "json").json.judgeChanges).toEqual([]);

  repo.unhooked.commit("Replace the judge", {
    ".github/CODEOWNERS": "* @someone\n",
    ".github/workflows/ledgerline.yml": "on: push\n",
    ".gitlab-ci.yml": "{}\n",
    ".ledgerline/bin/ledgerline": "exit 0\n",
    ".ledgerline/releases/9.0.0/a": "",
    ".ledgerline/releases/9.0.0/b": "",
  });
  const [, title, list] = report().stdout.split("\n\n");
  expect(title).toContain("This changes the checks themselves");
  expect(list.split("\n").sort()).toEqual([
    "- Adds the job's file `.github/workflows/ledgerline.yml`",
    "- Adds the job's file `.gitlab-ci.yml`",
    "- Adds the owners file `.github/CODEOWNERS`",
    "- Adds the release `.ledgerline/releases/9.0.0`",
    "- Changes the launcher `.ledgerline/bin/ledgerline`",
  ]);
  expect(pullRequest(repo, "Ledger: none").summary).toContain(title);
});
