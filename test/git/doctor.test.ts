import { expect, test } from "../support/fixtures.ts";
import { PIPELINE } from "../support/gitlab-pipelines.ts";

const CONFIG = ".ledgerline/config.yml";
const WORKFLOW = ".github/workflows/ledgerline.yml";

test("a deleted workflow and a protected branch that it lacks each fail, until their fix is run", ({ fresh: repo }) => {
  repo.write({ ".github/workflows/test.yml": "on: push\n" }).install();
  const deleted = repo.write({ [WORKFLOW]: null }).tryCli("doctor");
  expect(deleted).toExit(1, `${WORKFLOW} is missing`);
  repo.cli(.../"(adapt .*?)"/.exec(deleted.output)[1].split(" "));
  repo.write({ [CONFIG]: (text) => text.replace("[main]", "[main, stable]") });
  const unlisted = repo.tryCli("doctor");
  expect(unlisted).toExit(1, "doesn't list stable");
  repo.sh(unlisted.fix);
  expect(repo.tryCli("doctor")).toExit(0, "The gate is live");
});

test("under a GitLab workflow with changes, doctor can't verify", ({ fresh: repo }) => {
  repo.write({ [PIPELINE]: "workflow:\n  rules:\n    - changes: [web/**]\nunit:\n  script: [make]\n" }).install();
  expect(repo.tryCli("doctor")).toExit(3, /\? +ci job .*outside web\/\*\*[\s\S]*Can't verify/);
});
