import { expect, test } from "../../../support/fixtures.ts";
import { github } from "../../../support/forge-events.ts";
import { entryPath } from "../../../support/repo.ts";

function mergeRequest(repo, variables) {
  const request = { IID: "1", TARGET_BRANCH_NAME: "main", DESCRIPTION: "Ledger: none", ...variables };
  const env = Object.entries(request).map(([name, value]) => [`CI_MERGE_REQUEST_${name}`, value]);
  const CI_COMMIT_SHA = repo.git("rev-parse", "topic");
  return repo.with({ GITLAB_CI: "true", CI_PROJECT_ID: "1", CI_COMMIT_SHA, ...Object.fromEntries(env) }).tryCli("ci");
}

test("a rule that landed after the event's base applies, and a re-run after the merge still judges", ({ repo }) => {
  const [base, head] = [repo.head, repo.branchWithCommit("topic", { "secret.txt": "x" })];
  const judged = (body) =>
    github(repo, "pull_request", { pull_request: { body, base: { ref: "main", sha: base }, head: { sha: head } } });
  const rule = "---\npaths: [secret.txt]\nenforce:\n  - forbid-text: x\n---\nNo x.\n";
  repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Add a rule", { ".agents/rules/no-x.md": rule }));
  expect(judged("Ledger: none")).toExit(1, "no-x");

  repo.unhooked.merge("topic");
  repo.git("update-ref", "refs/remotes/origin/main", "main");
  expect(judged("Ledger: none")).toPass();
  expect(judged("")).toFailWith("line-missing");
});

test("in a fork, only the target project's branches have landed", ({ repo }) => {
  const base = repo.commitEntry("INC-A");
  repo.git("update-ref", "refs/remotes/origin/main", repo.unhooked.commit("Drop", { [entryPath("INC-A")]: null }));
  repo.branchWithCommit("topic");
  const fork = { PROJECT_ID: "2", DIFF_BASE_SHA: base };
  expect(mergeRequest(repo, fork)).toExit(3, "runs in a fork");
  repo.git("update-ref", "refs/remotes/ledgerline-target/main", base);
  expect(mergeRequest(repo, fork)).toExit(1, "entry-removed");
});

test("a cut-off description fails only where a line is owed and no whole one is in view", ({ repo }) => {
  repo.branchWithCommit("topic");
  const cut = (DESCRIPTION) => mergeRequest(repo, { DESCRIPTION, DESCRIPTION_IS_TRUNCATED: "true" });
  expect(cut("Ledger: none\n\nMany wor")).toPass();
  expect(cut("Words.\n\nLedger: INC-")).toExit(3, "2,700");
  expect(cut("Words.\n\nLedger: INC-A,\nIN")).toExit(3, "2,700");
  expect(cut("Ledger: INC-Z\nMany wor")).toExit(1, /2,700[\s\S]*line-unknown-id/);
  repo.configure("merges: { exemptAuthors: [Test] }");
  expect(cut("Many wor")).toPass();
  repo.configure("mode: warn");
  expect(cut("Words.\n\nLedger: no")).toPass("line-missing");
});
