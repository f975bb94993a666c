import { describe } from "vitest";
import { expect, IN_CI, test } from "../../../support/fixtures.ts";
import { github, pullRequest, pushed } from "../../../support/forge-events.ts";
import { amendment, CONFIG, entryPath, entryText } from "../../../support/repo.ts";

const A = entryPath("INC-A");
const BOT = "dependabot[bot]";

describe("GitHub", () => {
  test("judges the description and the head, never the trial merge, and an unfilled template fails", ({ repo }) => {
    repo.branchWithCommit("topic");
    repo.git("remote", "add", "origin", "https://github.com/example/project.git");
    repo.install();
    const template = repo.read(".github/pull_request_template.md");
    repo.unhooked.commit("Add the workflow");
    repo.unhooked.switch("--detach").merge("topic");
    expect(pullRequest(repo, null)).toFailWith("line-missing");
    expect(pullRequest(repo, template)).toFailWith("line-malformed");
    expect(pullRequest(repo, template.replace("Ledger: TODO", "Ledger: none")).summary).toContain(
      "## Ledgerline: passes",
    );
  });

  test("annotates the file and the line, and text stays text", ({ repo }) => {
    const odd = "ledger/2026-12/INC-A-a,b: 100%.md";
    repo.commit("Record", { [odd]: entryText("INC-A") });
    const hostile = entryText(
      "INC-B",
      { title: "'<img src=x> [a](b) ##[error]x'" },
      "# Heading\n::error::forged\n```\n<b>\n",
    );
    repo.branchWithCommit("topic", { [entryPath("INC-B")]: hostile }, "$(reboot) ##[error]x");
    repo.unhooked.switch("topic").commit("Edit", { [odd]: entryText("INC-A", {}, "::error::forged ##[error]x") });
    const run = pullRequest(repo, "Ledger: INC-B");
    expect(run.stdout.match(/^\s*::.*?::/gm)).toEqual([
      "::error file=ledger/2026-12/INC-A-a%2Cb%3A 100%25.md,line=7,title=entry-edited::",
    ]);
    expect(run.stdout).not.toContain("##[");
    expect(run.summary).toContain("#### INC-B: \\<img src=x\\> \\[a\\](b)");
    expect(run.summary).toContain("> \\# Heading");
  });

  test("a checkout one commit deep can't be verified", ({ repo, folder }) => {
    repo.branchWithCommit("topic");
    repo.git("clone", "-q", "--depth=1", "-b", "topic", `file://${repo.dir}`, `${folder}/shallow`);
    expect(pullRequest(repo.at("../shallow"), "Ledger: none", { from: repo })).toExit(3, "fetch-depth: 0");
  });

  test("the push job names a squash commit that lost its line, with the settle command", ({ repo }) => {
    const before = repo.configure("merges: { style: squash }");
    const squash = repo.unhooked.commit("A title (#1)", { "a.txt": "a" });
    const run = pushed(repo, before);
    expect(run).toFailWith("line-missing");
    expect(run.stdout).toContain(`settle ${squash.slice(0, 10)} none`);
    expect(run.stdout).toContain("Pull request title and description");
    repo.sh(run.fix);
    expect(pushed(repo, before)).toPass();
    expect(pushed(repo, "0".repeat(before.length), { ref: "refs/heads/topic", created: true })).toPass();
  });

  test("a merge queue's own commits cause no failure, and its net change is still judged", ({ repo }) => {
    const base_sha = repo.commitEntry("INC-A");
    repo.branchWithCommit("one", amendment());
    repo.branchWithCommit("two");
    const queue = repo.unhooked.switch("--detach");
    const judged = () =>
      github(repo, "merge_group", { action: "checks_requested", merge_group: { base_sha, head_sha: repo.head } });
    queue.merge("one");
    queue.merge("two");
    expect(judged()).toPass("kernel-no-marker");
    queue.commit("Drop", { [A]: null });
    expect(judged()).toFailWith("entry-removed", "index-stale");
  });

  test("the commits' authors decide an exemption, which excuses a missing line and nothing else", ({ repo }) => {
    repo.commitEntry("INC-A");
    const before = repo.configure(`merges: { exemptAuthors: ["${BOT}"] }`);
    const bot = repo.with({ GIT_AUTHOR_NAME: BOT });
    bot.branchWithCommit("topic");
    expect(pullRequest(repo, "Bumps a library.", { login: BOT })).toPass();
    bot.unhooked.switch("topic").commit("Drop", { [A]: null });
    expect(pullRequest(repo, "", { login: BOT })).toFailWith("entry-removed", "index-stale");
    repo.unhooked.commit("A person helps", { "b.txt": "b" });
    expect(pullRequest(repo, "", { login: BOT })).toExit(1, /line-missing[\s\S]*exemptAuthors.*It lacks "Test"/);

    repo.switch("main").with({ GIT_AUTHOR_NAME: BOT }).branchWithCommit("bump");
    repo.unhooked.merge("bump");
    expect(pushed(repo, before)).toPass();
  });

  test("the Update branch button's merge only warns, and a stale index under index: protected does not", ({ repo }) => {
    repo.unhooked.branchWithCommit("topic", { [A]: entryText("INC-A") });
    repo.configure("ledger: { index: protected }");
    repo.unhooked.switch("topic").merge("main");
    expect(pullRequest(repo, "Ledger: INC-A")).toPass("line-missing");
  });

  test("an event that it doesn't know is a wrong call", ({ repo }) => {
    expect(github(repo, "schedule", {})).toExit(2, '"schedule"');
    expect(github(repo, "pull_request", { pull_request: {} })).toExit(2, "pull_request.base");
    expect(repo.tryCli("ci")).toExit(2, "neither GitHub Actions nor GitLab CI");
  });
});

describe("GitLab", () => {
  test("judges a merge request, writes Code Quality, and won't judge half a description", ({ repo }) => {
    repo.branchWithCommit("topic", amendment({ major: 1 }), "Amend\n\nRFC: 1");
    const job = repo.with({
      GITLAB_CI: "true",
      CI_COMMIT_SHA: repo.git("rev-parse", "topic"),
      CI_MERGE_REQUEST_IID: "1",
      CI_MERGE_REQUEST_DIFF_BASE_SHA: repo.head,
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
      CI_MERGE_REQUEST_DESCRIPTION: "Words.",
    });
    expect(job.tryCli("ci")).toFailWith("kernel-version", "line-missing");
    const issues = JSON.parse(repo.read("gl-code-quality-report.json"));
    expect(issues).toMatchObject([
      {
        check_name: "kernel-version",
        severity: "major",
        location: { path: "kernel/invariants.md", lines: { begin: 1 } },
      },
      { check_name: "line-missing", location: { path: CONFIG } },
    ]);
    expect(issues[0].fingerprint).not.toBe(issues[1].fingerprint);
    expect(job.with({ CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED: "true" }).tryCli("ci")).toExit(3, "2,700");
  });

  test("judges a branch pipeline as a push", ({ repo }) => {
    const before = repo.head;
    repo.branchWithCommit("topic");
    repo.unhooked.merge("topic");
    const job = repo.with({
      GITLAB_CI: "true",
      CI_COMMIT_SHA: repo.head,
      CI_COMMIT_BRANCH: "main",
      CI_COMMIT_BEFORE_SHA: before,
    });
    expect(job.tryCli("ci")).toExit(1, /%\{description\}[\s\S]*line-missing/);
  });
});

describe("report", () => {
  test("shows an ordinary pull request on one screen", ({ repo }) => {
    repo.commit("Record", {
      [A]: entryText("INC-A", { rule: "Key by locale.", paths: '["src/**"]' }),
      [entryPath("INC-P")]: entryText("INC-P"),
    });
    const files = {
      [entryPath("INC-B")]: entryText("INC-B", { rule: "A rule.", promotes: "INC-P" }),
      "src/a.ts": "",
      [CONFIG]: "humanOnly: [VERSION]",
    };
    repo.branchWithCommit("topic", files);
    repo.switch("topic").commit("Amend\n\nRFC: 1", amendment());
    const report = repo.cli("report", "main..topic");
    for (const part of [
      "passes",
      "#### INC-B",
      "> The story.",
      "pending → promoted by INC-B",
      "+Amended.",
      "**RFC 0001** (accepted)",
      "`humanOnly`",
      "Key by locale. (INC-A) · only written down",
      "```\nLedger: INC-B\n```",
    ]) {
      expect(report).toContain(part);
    }
    expect(report.split("\n").length).toBeLessThan(65);
  });

  test.runIf(IN_CI)(
    "lists a rule once, with its patterns as typed, a loosened guard, and each new exception",
    ({ repo }) => {
      const rule = (more) =>
        `---\npaths: [src]\nfrom: [INC-A]\nenforce:\n  - forbid-text: 'key\\s*=\\s*(path|url)$'\n    exceptions: true\n${more}---\nKey by locale.\n`;
      repo.commit("Record", {
        [A]: entryText("INC-A", { rule: "Key by locale.", paths: '["src/**"]' }),
        ".agents/rules/keys.md": rule(""),
      });
      repo.switch("-c", "topic").commit("Work", { "src/a.ts": "// ledgerline-allow keys: no language\nkey = path\n" });
      const report = repo.cli("report", "main..topic");
      expect(report).toContain("### New exceptions\n\n- **keys** src/a.ts:2: no language");
      expect(report.split("this touches\n\n")[1].split("\n\n")[0].split("\n")).toEqual([
        "- .agents/rules/keys.md",
        "  - Key by locale.",
        "  - forbid-text: `key\\s*=\\s*(path|url)$` (takes exceptions)",
      ]);
      repo.commit("Loosen", { ".agents/rules/keys.md": rule("    level: warn\n") });
      expect(repo.cli("report", "main..topic")).toMatch(/\*\*added\*\* forbid-text: .*only warns/);
    },
  );

  test.runIf(IN_CI)("stays within a forge's limits for a huge one", ({ repo }) => {
    const ids = Array.from({ length: 300 }, (_, at) => `INC-${at}`);
    repo.unhooked.branchWithCommit(
      "topic",
      Object.fromEntries(ids.map((id) => [entryPath(id), entryText(id, {}, "長い話。".repeat(500))])),
    );
    const { stdout } = repo.tryCli("report", "main..topic");
    expect(Buffer.byteLength(stdout)).toBeLessThan(65_536);
    expect(stdout).toMatch(/index-stale[\s\S]*more, left out for size[\s\S]*INC-99\n```\n$/);
  });
});
