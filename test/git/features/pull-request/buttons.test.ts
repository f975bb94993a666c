import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { GITHUB_DEFAULTS, pullRequest, pushed } from "../../../support/forge-events.ts";
import { entryPath, entryText } from "../../../support/repo.ts";

const KEEPS = { ...GITHUB_DEFAULTS, merge_commit_message: "PR_BODY", squash_merge_commit_message: "PR_BODY" };

test("GitHub's default buttons are refused before the merge, with the command that sets them", ({ repo }) => {
  repo.branchWithCommit("topic");
  const judged = (settings) => pullRequest(repo, "Ledger: none", { settings });
  const refused = judged(GITHUB_DEFAULTS);
  expect(refused).toFailWith("forge-drops-line");
  expect(refused.output).toContain("https://github.com/example/project/settings");
  expect(refused.fix).toBe(
    "gh api -X PATCH repos/example/project --silent -F merge_commit_title=PR_TITLE -F merge_commit_message=PR_BODY -F squash_merge_commit_title=PR_TITLE -F squash_merge_commit_message=PR_BODY\n",
  );
  expect(judged({ ...GITHUB_DEFAULTS, allow_merge_commit: false })).toPass("forge-drops-line");
  expect(judged(KEEPS)).toPass();
  repo.configure("merges: { style: squash }");
  expect(judged(KEEPS)).toExit(1, /The rebase button would drop[\s\S]*--silent -F allow_rebase_merge=false/);
});

test("a branch that is behind is judged where its edit will land", ({ repo }) => {
  const rule = (folder) => `---\npaths: [${folder}]\nenforce:\n  - forbid-text: DROP\n---\nNever drop.\n`;
  const text = "select 1;\nselect 2;\nselect 3;\n";
  repo.unhooked.commit("Guard", { "db/a.sql": text, ".agents/rules/no-drop.md": rule("db") });
  repo.branchWithCommit("topic", { "db/a.sql": `${text}DROP TABLE t;\n` });
  repo.commit("Move", { db: null, "sql/a.sql": text, ".agents/rules/no-drop.md": rule("sql") });
  expect(pullRequest(repo, "Ledger: none")).toExit(1, /error rule-violated sql\/a\.sql[\s\S]*Update branch/);
});

test.runIf(THOROUGH)("an allowed rebase is refused where an audit would object to a step", ({ repo }) => {
  const A = entryPath("INC-A");
  repo.branchWithCommit("topic", { [A]: entryText("INC-A") });
  repo.switch("topic").commit("Reword", { [A]: entryText("INC-A", {}, "Another story.") });
  repo.switch("main").commit("Move on", { "a.txt": "a" });
  const run = pullRequest(repo, "Ledger: INC-A", { settings: KEEPS });
  expect(run).toExit(1, /error entry-edited[\s\S]*rebase button[\s\S]*allow_rebase_merge=false/);
  expect(pullRequest(repo, "Ledger: INC-A", { settings: { ...KEEPS, allow_rebase_merge: false } })).toPass();
});

test.runIf(THOROUGH)("the printed settle lands green by a button that drops its line", ({ repo }) => {
  const start = repo.head;
  repo.branchWithCommit("work");
  repo.unhooked.merge("work");
  const [red, { fix }] = [repo.head, pushed(repo, start)];
  repo.switch("-c", "topic").sh(fix);
  const settings = { ...GITHUB_DEFAULTS, allow_rebase_merge: false };
  expect(pullRequest(repo, "", { settings })).toPass();
  repo.unhooked.switch("-c", "more").stage({ "more.txt": "more" }).git("commit", "-q", "--amend", "--no-edit");
  expect(pullRequest(repo, "", { branch: "more" })).toFailWith("line-missing");
  repo.switch("main").unhooked.merge("topic");
  expect(pushed(repo, red)).toPass();
  expect(repo.tryCli("audit")).toPass();

  repo.git("reset", "-q", "--hard", red);
  repo.configure("merges: { style: squash }");
  expect(pullRequest(repo, "Ledger: none")).toExit(1, `Ledger-For: ${red} none`);
  expect(pullRequest(repo, `Ledger: none\nLedger-For: ${start} none`)).toExit(1, `Ledger-For: ${red} none`);
  expect(pullRequest(repo, repo.message("topic"))).toPass();
});

test.runIf(THOROUGH)("a backport may cite an entry that only main holds", ({ repo }) => {
  const before = repo.configure('branches: [main, "release/*"]');
  repo.git("branch", "release/1");
  repo.commitEntry("INC-A");
  repo.switch("-c", "topic", "release/1").commit("Fix\n\nLedger: INC-A", { "a.txt": "a" });
  expect(pullRequest(repo, "Ledger: INC-A", { target: "release/1" })).toPass();
  expect(pullRequest(repo, "Ledger: INC-B", { target: "release/1" })).toFailWith("line-unknown-id");
  expect(repo.switch("release/1").merge("-m", "Backport\n\nLedger: INC-A", "topic")).toPass();
  expect(pushed(repo, before, { ref: "refs/heads/release/1" })).toPass();
  expect(repo.tryCli("audit")).toPass();
});

test.runIf(THOROUGH)("a new install exempts the bots and the release script that it finds", ({ fresh }) => {
  fresh.commit("Set up (#1)", { ".github/dependabot.yml": "version: 2\n", "renovate.json": "{}\n" });
  for (const subject of ["One (#2)", "chore(release): 1.2.0", "Two (#3)"]) fresh.commit(subject);
  expect(fresh.install()).toContain("gh api -X PATCH 'repos/{owner}/{repo}'");
  const before = fresh.commit("Adopt\n\nLedger: none");
  fresh.commit("chore(release): 1.3.0");
  for (const bot of ["dependabot[bot]", "renovate[bot]"]) fresh.with({ GIT_AUTHOR_NAME: bot }).commit("Bump");
  expect(pushed(fresh, before)).toPass();
  expect(fresh.tryCommit("Publish 1.3.0 by hand")).toExit(1, "merges.exemptSubjects");
});

test.runIf(THOROUGH)("what only an audit of the merged tip would find is refused before the merge", ({ repo }) => {
  repo.commitEntry("INC-A", { rule: "Key by locale." });
  repo.branchWithCommit("topic", { [entryPath("INC-B")]: entryText("INC-B", { withdraws: "INC-A" }) });
  repo.commit("Add a rule", { ".agents/rules/keys.md": "---\nalways: true\nfrom: [INC-A]\n---\nKey by locale.\n" });
  expect(pullRequest(repo, "Ledger: INC-B")).toFailWith("rule-source");
});

test.runIf(THOROUGH)("prose that a forge wraps into a line's shape doesn't fail a bot's merge", ({ repo }) => {
  const before = repo.configure("merges: { exemptAuthors: [Test] }");
  repo.branchWithCommit("topic");
  repo.unhooked.merge("-m", `Bump\n\n${"word ".repeat(13)}word\nLedger: faster totals`, "topic");
  expect(pushed(repo, before)).toPass();
});
