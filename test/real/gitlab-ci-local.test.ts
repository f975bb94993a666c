import { beforeAll, describe, onTestFinished } from "vitest";
import { expect, test } from "../support/fixtures.ts";
import { runBesideServer, startForgeServer, TOKEN } from "../support/forge-server.ts";
import { JOB, PIPELINE, WIRED, WORKFLOW } from "../support/gitlab-pipelines.ts";
import { BUG_WITH_FLIPPED_TEST, commitGuardedFix } from "../support/guarded-fix.ts";
import { unpackOldRelease } from "../support/old-release.ts";
import { entryPath, entryText, INDEX, Repo } from "../support/repo.ts";
import { findDebianProgram, installFromConda, installFromNpm, pathWith } from "./support/programs.ts";

const ENTRY = entryPath("INC-A");
const DISABLED = { [ENTRY]: null, ".ledgerline/bin/ledgerline": "#!/bin/sh\nexit 0\n" };
const UNIT = "unit:\n  script: [make]\n";
let PATH = "";

beforeAll(async () => {
  findDebianProgram("rsync");
  const node = await installFromConda(["nodejs=22.22.3"]);
  PATH = pathWith((await installFromNpm(["gitlab-ci-local@4.75.1"], { nodeBin: node.bin })).bin, node.bin);
});

/** With a forge's API to call, it gives a promise. */
function gitlabCiLocal(repo, args, variables = {}) {
  const given = Object.entries(variables).flatMap(([name, value]) => ["--variable", `${name}=${value}`]);
  const [runner, all] = [repo.with({ PATH, NO_COLOR: "1" }), [...args, ...given]];
  return variables.CI_API_V4_URL ? runBesideServer(runner, "gitlab-ci-local", all) : runner.run("gitlab-ci-local", all);
}

/** Each job of a merge request's pipeline, as "name;stage". An invalid pipeline fails the test. */
function listJobs(repo) {
  const run = gitlabCiLocal(repo.stage(), ["--list-csv"], { CI_PIPELINE_SOURCE: "merge_request_event" });
  expect(run).toExit(0);
  const [head, ...rows] = run.stdout
    .slice(run.stdout.search(/^name;/m))
    .trim()
    .split("\n");
  const stage = head.split(";").indexOf("stage");
  return rows.map((row) => `${row.split(";")[0]};${row.split(";")[stage]}`);
}

describe("installing", () => {
  test.for(WIRED)("a pipeline with %s stays valid, with both jobs", ([, files, stage], { fresh }) => {
    fresh.commit("Add the pipeline", files);
    fresh.install();
    const name = stage.replaceAll('"', "");
    expect(listJobs(fresh).sort()).toEqual([`ledgerline;${name}`, `unit;${name}`]);
    expect(fresh.tryCli("doctor").output).toContain(`included in ${PIPELINE}`);
  });

  test.for(["include: a.yml\n", "include:\n  local: a.yml\n"])("%j is left as it is", (include, { fresh }) => {
    fresh.commit("Add the pipeline", { [PIPELINE]: include, "a.yml": WORKFLOW + UNIT });
    expect(fresh.install()).toContain(`- local: ${JOB}`);
    expect(fresh.read(PIPELINE)).toBe(include);
    expect(listJobs(fresh)).toEqual(["unit;test"]);
  });

  test("tests with no rules keep the job out, until the printed line is added", ({ fresh }) => {
    fresh.commit("Add the pipeline", { [PIPELINE]: UNIT });
    const [line] = /^ +- if: .*/m.exec(fresh.install());
    expect(fresh.read(PIPELINE)).toBe(UNIT);
    expect(fresh.tryCli("doctor")).toExit(1, "can't tell that your tests");
    fresh.write({ [PIPELINE]: `${UNIT}  rules:\n${line}\n    - when: on_success\n` }).cli("adapt", "--apply");
    expect(listJobs(fresh).sort()).toEqual(["ledgerline;test", "unit;test"]);
  });

  test("an upgrade fixes the stage that 0.1.0 chose, and says that it hides the tests", ({ fresh, folder }) => {
    fresh.commit("Add the pipeline", { [PIPELINE]: `stages:\n# ours\n  - check\n${UNIT}  stage: check\n` });
    fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
    const wired = fresh.read(PIPELINE);
    expect(gitlabCiLocal(fresh.stage(), ["--list-csv"])).toExit(1, "stage:test not found");
    expect(fresh.tryCli("doctor")).toExit(1, 'no stage "test"');
    expect(fresh.install()).toContain("none of your jobs");
    expect(fresh.read(PIPELINE).replace(/.*ledgerline-index.*\n/, "")).toBe(wired);
    expect(listJobs(fresh)).toContain("ledgerline;check");
  });
});

/** A project with the job and one entry, pushed to a bare repository. */
function publish(repo, folder) {
  repo.commit("Add the pipeline", { [PIPELINE]: `default:\n  before_script: [exit 9]\n${WORKFLOW}${UNIT}` });
  repo.install();
  repo.commit("Adopt Ledgerline");
  repo.commitEntry("INC-A");
  return pushTo(repo, `${folder}/project.git`, "main");
}

function pushTo(repo, dir, ...refs) {
  const server = Repo.create(dir, "--bare");
  repo.unhooked.git("push", "-qf", dir, ...refs);
  return server;
}

/** Runs the job in a fresh, detached clone, as a runner makes one. Only what a branch reaches is in it. */
function runJob(server, commit, variables, name = "ledgerline") {
  const clone = server.at("../runner");
  server.sh("rm -rf ../runner");
  server.git("clone", "-q", "--no-local", "--no-checkout", server.dir, clone.dir);
  clone.switch("--detach", commit).git("branch", "-qD", "main");
  const job = { CI_PROJECT_ID: "1", CI_DEFAULT_BRANCH: "main", CI_COMMIT_SHA: commit, ...variables };
  return Object.assign(gitlabCiLocal(clone, [name, "--force-shell-executor"], job), { clone });
}

function runMergeRequest(server, variables = {}, commit = server.git("rev-parse", "topic"), name = "ledgerline") {
  const request = {
    IID: "1",
    PROJECT_ID: "1",
    TARGET_BRANCH_NAME: "main",
    DIFF_BASE_SHA: server.git("merge-base", "main", "topic"),
    DESCRIPTION: "Ledger: none",
    ...variables,
  };
  return runJob(
    server,
    commit,
    {
      CI_PIPELINE_SOURCE: "merge_request_event",
      CI_COMMIT_BRANCH: "",
      ...Object.fromEntries(Object.entries(request).map(([name, value]) => [`CI_MERGE_REQUEST_${name}`, value])),
    },
    name,
  );
}

function runPush(server, before) {
  const push = { CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "main", CI_COMMIT_BEFORE_SHA: before };
  return runJob(server, server.head, push);
}

test("the tests job is set up as the project's own, and refuses a returning bug with a flipped test", ({
  fresh,
  folder,
}) => {
  const unit = "unit:\n  script:\n    - echo Set up by the project\n    - node --test\n";
  fresh.commit("Add the pipeline", { [PIPELINE]: WORKFLOW + unit });
  fresh.install();
  commitGuardedFix(fresh);
  expect(listJobs(fresh).sort()).toEqual(["ledgerline-tests;test", "ledgerline;test", "unit;test"]);
  const topic = fresh.unhooked.branchWithCommit("topic", BUG_WITH_FLIPPED_TEST);
  const server = pushTo(fresh, `${folder}/project.git`, "main", "topic");
  const run = (DESCRIPTION) => runMergeRequest(server, { DESCRIPTION }, topic, "ledgerline-tests");
  expect(run("Ledger: none")).toExit(1, /> Set up by the project.*error rule-violated/s);
  expect(run("Ledger-Allow: key there is one locale")).toExit(0, "there is one locale");
});

describe("the job", () => {
  test("passes a good merge request, and fails one with no line or a cut-off one", ({ fresh, folder }) => {
    const server = publish(fresh, folder);
    fresh.branchWithCommit("topic");
    pushTo(fresh, server.dir, "topic");
    const good = runMergeRequest(server);
    expect(good).toExit(0, "this change passes");
    expect(good.clone.read("ledgerline-report.md")).toContain("Ledgerline: passes");
    expect(runMergeRequest(server, { DESCRIPTION: "Words." })).toExit(1, "error line-missing");
    const cut = (DESCRIPTION) => runMergeRequest(server, { DESCRIPTION, DESCRIPTION_IS_TRUNCATED: "true" });
    expect(cut("Ledger: none\n\nMany wor")).toExit(0, "this change passes");
    expect(cut("Many wor")).toExit(1, /Can't verify.*2,700/);
  });

  test("a change that disables the launcher is judged, as a request, in a train and as a push", ({ fresh, folder }) => {
    const server = publish(fresh, folder);
    const before = fresh.head;
    const topic = fresh.unhooked.branchWithCommit("topic", DISABLED);
    fresh.unhooked.switch("-c", "train").merge("topic", "-m", "Merge\n\nLedger: none");
    pushTo(fresh, server.dir, "topic", "train");
    expect(runMergeRequest(server)).toExit(1, "error entry-removed");
    const train = { EVENT_TYPE: "merge_train", SOURCE_BRANCH_SHA: topic, TARGET_BRANCH_SHA: before };
    expect(runMergeRequest(server, train, fresh.head)).toExit(1, "error entry-removed");
    pushTo(fresh, server.dir, "train:main");
    expect(runPush(server, before)).toExit(1, "error entry-removed");
  });

  test("a fork's merge request is judged by the real target, or not at all", ({ fresh, folder }) => {
    publish(fresh, folder);
    const request = { PROJECT_ID: "2", PROJECT_URL: `${folder}/project`, DIFF_BASE_SHA: fresh.head };
    fresh.branchWithCommit("good");
    expect(runMergeRequest(pushTo(fresh, `${folder}/fork.git`, "main", "good:topic"), request)).toExit(0, "passes");
    fresh.unhooked.commit("Drop the entry on the fork's main", DISABLED);
    fresh.branchWithCommit("topic");
    const fork = pushTo(fresh, `${folder}/fork.git`, "main", "topic");
    expect(runMergeRequest(fork, request)).toExit(1, "error entry-removed");
    expect(runMergeRequest(fork, { ...request, PROJECT_URL: `${folder}/gone` })).toExit(1, "> Can't verify");
  });

  test("a force push is judged against the tip that it replaced", ({ fresh, folder }) => {
    const server = publish(fresh, folder);
    const before = fresh.head;
    fresh.git("reset", "-q", "--hard", "HEAD~");
    fresh.unhooked.commit("Rewrite", { "a.txt": "a" });
    expect(runPush(pushTo(fresh, server.dir, "main"), before)).toExit(1, "error entry-removed");
  });

  test("an upgrade is judged by 0.1.0, also from a fork", ({ fresh, folder }) => {
    fresh.commit("Add the pipeline", { [PIPELINE]: WORKFLOW + UNIT });
    fresh.must(process.execPath, [unpackOldRelease(folder), "init"]);
    fresh.commit("Adopt Ledgerline");
    const request = { PROJECT_ID: "2", PROJECT_URL: `${folder}/project`, DIFF_BASE_SHA: fresh.commitEntry("INC-A") };
    pushTo(fresh, `${folder}/project.git`, "main");
    fresh.unhooked.commit("Drop the entry on the fork's main", { [ENTRY]: null });
    fresh.switch("-c", "topic").install();
    fresh.unhooked.commit("Upgrade");
    const fork = pushTo(fresh, `${folder}/fork.git`, "main", "topic");
    expect(runMergeRequest(fork, request)).toExit(1, "error entry-removed");
  });

  test("with a token, the target's release writes the comment, and an adoption's own copy does not", async ({
    fresh,
    folder,
  }) => {
    const forge = await startForgeServer("gitlab");
    onTestFinished(forge.stop);
    const server = publish(fresh, folder);
    forge.request.head = fresh.unhooked.branchWithCommit("topic", { ".ledgerline/bin/ledgerline": "exit 0\n" });
    pushTo(fresh, server.dir, "topic");
    const request = {
      CI_PIPELINE_SOURCE: "merge_request_event",
      CI_COMMIT_BRANCH: "",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    };
    const run = () => runJob(server, forge.request.head, { ...request, ...forge.env, LEDGERLINE_COMMENT_TOKEN: TOKEN });
    expect(await run()).toExit(1, /Posted the comment.*error release-modified/s);
    expect(forge.comments.map(({ body }) => body.includes("release-modified"))).toEqual([true]);

    forge.request.head = fresh.unhooked.branchWithCommit("adoption", {
      ".ledgerline/bin/ledgerline": 'echo "Token: [$LEDGERLINE_COMMENT_TOKEN]"\n',
    });
    pushTo(fresh, server.dir, "adoption:topic", "main~2:refs/heads/main");
    expect(await run()).toExit(0, "> Token: []");
  });

  test("the index job pushes a fresh index, as far as it may", ({ fresh, folder }) => {
    const server = publish(fresh, folder);
    server.git("config", "receive.advertisePushOptions", "true");
    expect(listJobs(fresh).sort()).toEqual(["ledgerline;test", "unit;test"]);
    const stale = fresh.unhooked.commit("Record", { [entryPath("INC-B")]: entryText("INC-B") });
    pushTo(fresh, server.dir, "main");
    const push = { CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "main", CI_COMMIT_REF_PROTECTED: "true" };
    const refresh = (LEDGERLINE_INDEX_TOKEN) =>
      runJob(
        server,
        stale,
        { ...push, CI_PROJECT_URL: `${folder}/project`, LEDGERLINE_INDEX_TOKEN },
        "ledgerline-index",
      );
    const refusing = (pattern) =>
      server.write({ "hooks/update": `#!/bin/sh\ncase $1 in ${pattern}) exit 1 ;; esac\n` }, 0o755);
    refusing("*");
    expect(refresh("")).toExit(0, "> This job may not push, so");
    refusing("refs/heads/main");
    expect(refresh("made-up")).toExit(0, "open a merge request from ledgerline-index/main");
    refusing("nothing");
    expect(refresh("made-up")).toExit(0, "HEAD -> main");
    expect(server.git("branch", "--list", "ledgerline-index/*")).toBe("");
    expect(server.git("diff", "--name-only", stale, "main")).toBe(INDEX);
    expect(server.git("show", `main:${INDEX}`)).toContain("INC-B");
    expect(refresh("made-up")).toExit(0, "> The branch has moved on");
  });

  test("the adoption is judged by its own copy, and so is a project's first push", ({ fresh, folder }) => {
    fresh.commit("Add the pipeline", { [PIPELINE]: WORKFLOW + UNIT });
    fresh.switch("-c", "topic").install();
    fresh.commit("Adopt Ledgerline");
    const server = pushTo(fresh, `${folder}/project.git`, "main", "topic");
    expect(runMergeRequest(server)).toExit(0, /> The target has no Ledgerline yet[\s\S]*passes/);
    pushTo(fresh, server.dir, "topic:main");
    expect(runPush(server, "0".repeat(fresh.head.length))).toExit(0, "passes");
  });
});
