import { expect, test } from "vitest";
import { wordFindings } from "../../../../src/core/checks/wording/word-findings.ts";
import { giteaSettings, githubSettings } from "../../../../src/tools/forges/merge-settings.ts";
import { GITHUB_DEFAULTS } from "../../../support/forge-events.ts";

const context = {
  tool: "ledgerline",
  path: (path) => path,
  indexPath: "ledger/RULES.md",
  fixTarget: { kind: "range" },
};
const settings = { page: "PAGE", steps: ["turn it off"], command: "COMMAND" };

test.for([
  [{ severity: "error", settings }, /would then fail/, "COMMAND"],
  [{ severity: "warning", settings }, /line\. The cause/, "COMMAND"],
  [{ severity: "error", lines: ["Ledger-For: 1234567 none"] }, /settles/, "\nLedger-For: 1234567 none"],
])("forge-drops-line says the harm and the fix (%#)", ([facts, message, fix]) => {
  const [worded] = wordFindings([{ code: "forge-drops-line", buttons: ["squash"], ...facts }], context);
  expect(worded.message).toMatch(message);
  expect(worded.fix).toContain(fix);
});

test.for([
  [githubSettings, {}, []],
  [githubSettings, GITHUB_DEFAULTS, ["merge nothing", "squash commits", "rebase commits"]],
  [githubSettings, { allow_merge_commit: false, merge_commit_message: "BLANK" }, []],
  [githubSettings, { allow_squash_merge: true, squash_merge_commit_message: null }, ["squash description"]],
  [giteaSettings, { allow_merge_commits: true, allow_rebase_explicit: true }, ["merge description"]],
  [giteaSettings, { allow_rebase: false, allow_fast_forward_only_merge: true }, ["fast-forward commits"]],
])("only the buttons that the event shows are allowed count (%#)", ([read, repo, expected]) => {
  expect(read(repo).buttons.map(({ name, body }) => `${name} ${body}`)).toEqual(expected);
});
