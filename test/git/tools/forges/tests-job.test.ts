import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { PIPELINE, WORKFLOW } from "../../../support/gitlab-pipelines.ts";
import { BUG_WITH_FLIPPED_TEST, commitGuardedFix, FIX_WITH_TEST } from "../../../support/guarded-fix.ts";

const JOB = ".github/workflows/ledgerline-tests.yml";
const GITLAB_JOB = ".gitlab/ledgerline-tests.gitlab-ci.yml";

function adopt(repo, files = { ".github/ISSUE_TEMPLATE.md": "What happened?\n" }) {
  repo.commit("Move to a forge", files);
  repo.install();
  repo.unhooked.commit("Adopt");
  return repo;
}

const addCommand = (repo, name) => repo.tryCli("rule", "add", name, "--path", "README.md", "--verify", "true");

function verifyInJob(repo, name, event, env = {}) {
  const path = repo
    .at(repo.home)
    .write({ "event.json": JSON.stringify(event) })
    .path("event.json");
  return repo
    .with({ GITHUB_ACTIONS: "true", GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path, ...env })
    .tryCli("verify");
}

function request(repo, body) {
  return {
    pull_request: {
      title: "A",
      body,
      base: { ref: "main", sha: repo.git("rev-parse", "main") },
      head: { sha: repo.head },
    },
  };
}

test("the first verify command brings the job, which is then the owner's to edit or delete", ({ fresh }) => {
  expect(adopt(fresh).has(JOB)).toBe(false);
  expect(addCommand(fresh, "one")).toExit(0, "fails until you write one");
  expect(fresh.status).toContain(`A  ${JOB}`);
  expect(fresh.tryCli("doctor")).toExit(1, "has no set-up yet");
  const edited = fresh.write({ [JOB]: (text) => text.replace(/echo "This job.*/, "make tools") }).read(JOB);
  fresh.cli("adapt", "--apply");
  expect(fresh.read(JOB)).toBe(edited);
  fresh.unhooked.commit("Guard");
  expect(fresh.cli("stats")).not.toContain("No job");

  fresh.unhooked.switch("-c", "topic").commit("Delete the job", { [JOB]: null });
  addCommand(fresh, "two");
  fresh.cli("adapt", "--apply");
  expect(fresh.has(JOB)).toBe(false);
  expect(fresh.tryCli("doctor")).toExit(0, /was deleted.*but no job runs/s);
  expect(fresh.cli("stats")).toContain("No job is known to run 2 guards");
  expect(fresh.tryCli("report", "main..topic").output).toMatch(
    /Deletes the job's file.*No job is known to run 1 guard/s,
  );
  fresh.cli("adapt", "--apply", "--take", JOB);
  expect(fresh.has(JOB)).toBe(true);
});

test.runIf(THOROUGH)("on GitLab the job is included, and leaves the pipeline once it is deleted", ({ fresh }) => {
  const before = adopt(fresh, { [PIPELINE]: `${WORKFLOW}unit:\n  script: [npm ci, npm test]\n` }).read(PIPELINE);
  expect(addCommand(fresh, "one")).toExit(0, 'comes from the job "unit"');
  expect(fresh.status).toContain(`M  ${PIPELINE}`);
  expect(fresh.tryCli("doctor")).toExit(0, `in ${GITLAB_JOB}`);
  expect(fresh.write({ [GITLAB_JOB]: null }).tryCli("doctor")).toExit(1, "is included, but is missing");
  fresh.cli("adapt", "--apply");
  expect([fresh.read(PIPELINE), fresh.has(GITLAB_JOB)]).toEqual([before, false]);
});

test.runIf(IN_CI)(
  "in a job, verify runs for the event's change, and is never green without having run",
  ({ fresh }) => {
    commitGuardedFix(adopt(fresh).switch("-c", "fix"));
    expect(verifyInJob(fresh, "pull_request", request(fresh, ""))).toExit(0, "Passed: 1 kept test");
    const before = fresh.head;
    fresh.unhooked.switch("-C", "main").switch("-c", "topic").commit("Break", BUG_WITH_FLIPPED_TEST);
    const after = fresh.head;
    expect(verifyInJob(fresh, "pull_request", request(fresh, "Ledger: none"))).toFailWith("rule-violated");
    expect(verifyInJob(fresh, "pull_request", request(fresh, "Ledger-Allow: key one locale"))).toExit(0, "one locale");
    const group = { base_sha: before, base_ref: "refs/heads/main", head_sha: after };
    expect(verifyInJob(fresh, "merge_group", { merge_group: group })).toFailWith("rule-violated");
    expect(verifyInJob(fresh, "pull_request_target", request(fresh, ""))).toExit(2, "your secrets");
    expect(verifyInJob(fresh, "schedule", {})).toExit(2, "verify --all");
    // An agent at work in a job is told of its own work.
    expect(verifyInJob(fresh, "issue_comment", {}, { GEMINI_CLI: "1" })).toFailWith("rule-violated");
    const push = { ref: "refs/heads/main", before, after };
    expect(verifyInJob(fresh.unhooked.switch("-C", "main"), "push", push)).toFailWith("rule-violated");
    fresh.git("clone", "-q", "--depth=2", `file://${fresh.dir}`, "../shallow");
    expect(verifyInJob(fresh.at("../shallow"), "push", push)).toExit(3, "fetch-depth: 0");
  },
);

test.runIf(THOROUGH)(
  "a job with no change runs every guard, and a missing runner is red even in a trial",
  ({ fresh }) => {
    commitGuardedFix(adopt(fresh));
    const scheduled = () =>
      fresh
        .with({
          GITLAB_CI: "true",
          CI_COMMIT_SHA: fresh.head,
          CI_COMMIT_BRANCH: "main",
          CI_COMMIT_BEFORE_SHA: "0".repeat(40),
        })
        .tryCli("verify");
    expect(scheduled()).toExit(0, "Passed: 1 kept test");
    fresh.configure("mode: warn\ntests:\n  - runner: node\n    run: no-such-runner\n");
    expect(scheduled()).toExit(3, "could not start");
  },
);

test.runIf(THOROUGH)("add --fix stages the job with the guard", ({ fresh }) => {
  const [code] = Object.keys(BUG_WITH_FLIPPED_TEST);
  adopt(fresh).unhooked.commit("Add the key", { [code]: BUG_WITH_FLIPPED_TEST[code], "package-lock.json": "{}" });
  fresh.unhooked.commit("Fix the key", FIX_WITH_TEST);
  expect(fresh.tryCli("add", "--fix", "HEAD")).toExit(0, "Its set-up comes from package-lock.json");
  expect(fresh.status).toContain(`A  ${JOB}`);
});

test.runIf(THOROUGH).for([false, true])(
  "merge --fix brings the job too, with a conflict: %s",
  (conflicts, { fresh }) => {
    const [code] = Object.keys(BUG_WITH_FLIPPED_TEST);
    adopt(fresh).unhooked.commit("Add the key", { [code]: BUG_WITH_FLIPPED_TEST[code] });
    fresh.unhooked.branchWithCommit("fix", { ...FIX_WITH_TEST, "README.md": "Theirs.\n" });
    if (conflicts) fresh.unhooked.switch("main").commit("Edit", { "README.md": "Ours.\n" });
    expect(fresh.switch("main").tryCli("merge", "fix", "--fix", "fix")).toExit(conflicts ? 1 : 0, JOB);
    expect(conflicts ? fresh.status : fresh.git("ls-tree", "-r", "HEAD")).toContain(conflicts ? `A  ${JOB}` : JOB);
  },
);
