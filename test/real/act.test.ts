import { once } from "node:events";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Worker } from "node:worker_threads";
import { beforeAll, describe, onTestFinished } from "vitest";
import { expect, test } from "../support/fixtures.ts";
import { runBesideServer, startForgeServer, TOKEN } from "../support/forge-server.ts";
import { BUG_WITH_FLIPPED_TEST, commitGuardedFix } from "../support/guarded-fix.ts";
import { unpackOldRelease } from "../support/old-release.ts";
import { CLI, entryPath, entryText, INDEX, Repo } from "../support/repo.ts";
import { installFromConda, pathWith } from "./support/programs.ts";

const LAUNCHER = ".ledgerline/bin/ledgerline";
const WORKFLOW = ".github/workflows/ledgerline.yml";
const INDEX_WORKFLOW = ".github/workflows/ledgerline-index.yml";
const COMMENT_WORKFLOW = ".github/workflows/ledgerline-comment.yml";
const ZEROS = "0".repeat(40);
const PASSES = "Ledgerline: this change passes.";
const SELF_DISABLING = { [entryPath("INC-A")]: null, [LAUNCHER]: "exit 0\n" };

/** Stands where GitHub would be, and hangs up. It has its own thread, since the tests block theirs. */
const NO_GITHUB = `const server = require("node:net").createServer((socket) => socket.destroy());
server.listen(0, "127.0.0.1", () => require("node:worker_threads").parentPort.postMessage(server.address().port));`;

/** Act closes a failed step's terminal without reading it to the end, so each step's output is also kept in a file. */
const LOGGING_BASH = `#!/bin/bash
set -o pipefail
PATH=\${PATH#*:}
bash "$@" 2>&1 | tee -a "$0.log"
`;

let bin = "";
let port = 0;
beforeAll(async () => {
  ({ bin } = await installFromConda(["act=0.2.87", "actionlint=1.7.12", "shellcheck=0.11.0"]));
  const server = new Worker(NO_GITHUB, { eval: true });
  [port] = await once(server, "message");
  return () => server.terminate();
});

/** A project with a bare repository as its forge. `cli` installs it, unless that is null. */
function onForge(repo, folder, { cli = CLI } = {}) {
  const origin = Repo.create(join(folder, "origin.git"), "--bare");
  repo.git("remote", "add", "origin", origin.dir);
  repo.commit("Add a template", { ".github/ISSUE_TEMPLATE.md": "What happened?\n" });
  if (cli) {
    repo.must(process.execPath, [cli, "init"]);
    repo.commit("Adopt");
    repo.commitEntry("INC-A");
  }
  repo.unhooked.git("push", "-qu", "origin", "main");
  return origin;
}

/** Act copies the working tree in place of actions/checkout, so each run starts from a fresh clone of the forge. */
function prepareAct(origin, name, event, { checkout, workflow = WORKFLOW }) {
  origin.sh(`rm -rf ../runner && git clone -q --no-local . ../runner && cd ../runner && ${checkout}`);
  const payload = { repository: { default_branch: "main" }, ...event };
  const home = origin.at(origin.home).write({ "event.json": JSON.stringify(payload) });
  const runner = origin.at("../runner").with({ PATH: pathWith(bin), ACT_DISABLE_VERSION_CHECK: "1" });
  const args = [
    ...[name, "-W", workflow, "-e", home.path("event.json"), "-P", "ubuntu-latest=-self-hosted"],
    ...["--no-cache-server", "--action-offline-mode", "--container-daemon-socket", "-"],
    ...["--github-instance", `127.0.0.1:${port}`, "-s", `GITHUB_TOKEN=${TOKEN}`],
  ];
  return { runner, args };
}

function act(...job) {
  const { runner, args } = prepareAct(...job);
  const shell = runner.at(runner.home).write({ "step/bash": LOGGING_BASH }, 0o755).write({ "step/bash.log": "" });
  const run = runner.with({ PATH: pathWith(shell.path("step"), bin) }).run("act", ["--quiet", ...args]);
  const printed = shell.read("step/bash.log").replace(/^(?=.)/gm, "| ");
  const output = stripVTControlCharacters(printed + run.output);
  const errors = [...output.matchAll(/\| error ([a-z-]+)/g)].map(([, code]) => code);
  return { status: run.status, output, errors };
}

/** The job's checkout is the forge's trial merge. */
function pullRequest(repo, origin, body, { branch = "topic", baseSha = origin.head, workflow = WORKFLOW } = {}) {
  repo.unhooked.git("push", "-qf", "origin", branch);
  const ends = { base: { ref: "main", sha: baseSha }, head: { ref: branch, sha: repo.git("rev-parse", branch) } };
  const request = { number: 1, title: "A title", body, user: { login: "someone" }, ...ends };
  const checkout = `git switch -q --detach && git merge -q --no-ff -m Trial origin/${branch}`;
  // On this event "before" is the pull request's own earlier head, which must not be taken for the target.
  const event = { action: "synchronize", number: 1, before: ends.head.sha, pull_request: request };
  return act(origin, "pull_request", event, { checkout, workflow });
}

function push(repo, origin, before, { branch = "main", workflow = WORKFLOW } = {}) {
  repo.unhooked.git("push", "-qf", "origin", branch);
  const event = { ref: `refs/heads/${branch}`, before, after: repo.head, created: before === ZEROS, deleted: false };
  return act(origin, "push", event, { checkout: `git switch -q ${branch}`, workflow });
}

/** What the merge button does. It has no hooks and no merge driver. */
function mergeByButton(origin, branch, line) {
  origin.sh(`rm -rf ../button && git clone -q . ../button && cd ../button
    git merge -q --no-ff -m 'Merge ${branch}' -m '${line}' origin/${branch} && git push -q`);
}

test("the workflows pass actionlint, with shellcheck", ({ fresh, folder }) => {
  onForge(fresh, folder);
  expect(fresh.with({ PATH: pathWith(bin) }).run("actionlint", [WORKFLOW, INDEX_WORKFLOW, COMMENT_WORKFLOW])).toExit(0);
});

describe("a pull request", () => {
  test("passes with its line, and fails without", ({ fresh, folder }) => {
    const origin = onForge(fresh, folder);
    fresh.branchWithCommit("topic");
    expect(pullRequest(fresh, origin, "Ledger: none")).toExit(0, PASSES);
    expect(pullRequest(fresh, origin, null)).toFailWith("line-missing");
  });

  test("can't switch its own judge off, by the launcher or by attributes", ({ fresh, folder }) => {
    const origin = onForge(fresh, folder);
    const attributes = { ".gitattributes": "* text eol=crlf\n.ledgerline export-ignore\n*.yml eol=lf\n" };
    fresh.unhooked.branchWithCommit("topic", { ...SELF_DISABLING, ...attributes });
    const run = pullRequest(fresh, origin, "Ledger: none");
    expect(run).toFailWith("entry-removed", "release-modified");
    expect(run.output).toContain("This changes the checks themselves");
  });

  test("that adopts Ledgerline is judged by its own copy", ({ fresh, folder }) => {
    const origin = onForge(fresh, folder, { cli: null });
    fresh.switch("-c", "topic").install();
    fresh.commit("Adopt");
    expect(pullRequest(fresh, origin, "Ledger: none")).toExit(0, /has no Ledgerline yet.*this change passes/s);
    fresh.unhooked.commit("Record", { [entryPath("INC-A")]: "No front matter.\n" });
    expect(pullRequest(fresh, origin, "Ledger: none").errors).toContain("entry-invalid");
  });

  test("from before the adoption is judged by the target's tip, however old the event's base is", ({
    fresh,
    folder,
  }) => {
    const baseSha = fresh.head;
    const origin = onForge(fresh, folder);
    fresh.unhooked.branchWithCommit("topic", SELF_DISABLING);
    expect(pullRequest(fresh, origin, "Ledger: none", { baseSha })).toFailWith("entry-removed", "release-modified");
  });

  test("that upgrades from 0.1.0 is judged by 0.1.0", ({ fresh, folder }) => {
    const origin = onForge(fresh, folder, { cli: unpackOldRelease(folder) });
    fresh.switch("-c", "topic").install();
    fresh.commit("Upgrade");
    expect(pullRequest(fresh, origin, "Ledger: none")).toExit(0, PASSES);
    fresh.unhooked.commit("Disable", SELF_DISABLING);
    // 0.1.0 has no release-modified.
    const { status, errors } = pullRequest(fresh, origin, "Ledger: none");
    expect([status, errors.includes("entry-removed"), errors.includes("release-modified")]).toEqual([1, true, false]);
  });
});

test("the comment is written by the default branch's release, and a forge that is down fails nothing", async ({
  fresh,
  folder,
}) => {
  const origin = onForge(fresh, folder);
  const forge = await startForgeServer("github");
  onTestFinished(forge.stop);
  forge.request.head = fresh.unhooked.branchWithCommit("topic", SELF_DISABLING);
  fresh.unhooked.git("push", "-q", "origin", "topic:refs/pull/1/head");
  const ends = { base: { ref: "main", sha: origin.head }, head: { ref: "topic", sha: forge.request.head } };
  const event = { action: "opened", number: 1, pull_request: { number: 1, ...ends } };
  const { runner, args } = prepareAct(origin, "pull_request_target", event, {
    // Act stands in only for a checkout that names no ref. The clone is on the default branch already.
    checkout: `sed -i '/^ *ref: /d' ${COMMENT_WORKFLOW}`,
    workflow: COMMENT_WORKFLOW,
  });
  const env = Object.entries(forge.env).flatMap((pair) => ["--env", pair.join("=")]);
  expect(await runBesideServer(runner, "act", [...args, ...env])).toExit(0, "Posted the comment.");
  expect(forge.comments[0].body).toContain("release-modified");
  forge.stop();
  expect(await runBesideServer(runner, "act", [...args, ...env])).toExit(0, "got no answer");
});

test("a merge queue is judged by the branch that it lands on", ({ fresh, folder }) => {
  const origin = onForge(fresh, folder);
  const queue = (name, files) => {
    const head = fresh.unhooked.branchWithCommit(name, files);
    fresh.unhooked.git("push", "-q", "origin", name);
    const group = {
      base_ref: "refs/heads/main",
      base_sha: origin.head,
      head_ref: `refs/heads/${name}`,
      head_sha: head,
    };
    const event = { action: "checks_requested", merge_group: group };
    return act(origin, "merge_group", event, { checkout: `git switch -q ${name}` });
  };
  expect(queue("good")).toExit(0, PASSES);
  expect(queue("bad", SELF_DISABLING)).toFailWith("entry-removed", "release-modified");
});

test("the tests job is red until it is set up, then green, and red for a returning bug with a flipped test", ({
  fresh,
  folder,
}) => {
  const origin = onForge(fresh, folder);
  const workflow = ".github/workflows/ledgerline-tests.yml";
  const lint = () => fresh.with({ PATH: pathWith(bin) }).run("actionlint", [workflow]);
  const run = (body, branch = "topic") => pullRequest(fresh, origin, body, { branch, workflow });
  commitGuardedFix(fresh.switch("-c", "fix"));
  expect(lint()).toExit(0);
  expect(run("Ledger: none", "fix")).toExit(1, "| This job has no set-up yet");

  const steps =
    "      - uses: actions/checkout@v7\n      - run: |\n          echo Set up by the project\n          node --test\n";
  fresh.write({
    ".github/workflows/ci.yml": `on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n${steps}`,
  });
  fresh.cli("adapt", "--apply", "--take", workflow);
  fresh.unhooked.commit("Set the job up");
  expect(lint()).toExit(0);
  const before = origin.head;
  fresh.unhooked.switch("main").git("merge", "-q", "fix");
  expect(push(fresh, origin, before, { workflow })).toExit(0, /\| Set up by the project.*Passed: 1 kept test/s);

  fresh.unhooked.branchWithCommit("topic", BUG_WITH_FLIPPED_TEST);
  expect(run("Ledger: none")).toFailWith("rule-violated");
  expect(run("Ledger: none\nLedger-Allow: key there is one locale")).toExit(0, "there is one locale");
});

test("the tests job that lock files set up passes actionlint", ({ fresh, folder }) => {
  onForge(fresh, folder);
  const locks = { "pnpm-lock.yaml": "", "uv.lock": "", "go.mod": "", "Cargo.lock": "" };
  fresh.write(locks).cli("rule", "add", "key", "--path", "README.md", "--verify", "true");
  expect(fresh.with({ PATH: pathWith(bin) }).run("actionlint", [".github/workflows/ledgerline-tests.yml"])).toExit(0);
});

describe("a push", () => {
  test("is judged by the tip that it replaced, even where the clone lacks that", ({ fresh, folder }) => {
    const origin = onForge(fresh, folder);
    origin.git("config", "uploadpack.allowAnySHA1InWant", "true");
    const start = fresh.head;
    const good = fresh.commit("Work", { "a.txt": "a" });
    expect(push(fresh, origin, start)).toExit(0, PASSES);
    fresh.git("reset", "-q", "--hard", start);
    fresh.unhooked.commit("Disable", SELF_DISABLING);
    const forced = push(fresh, origin, good);
    expect(forced).toFailWith("entry-removed", "release-modified");
    expect(forced.output).toContain("FETCH_HEAD");
  });

  test("of a new branch is judged by the default branch's release", ({ fresh, folder }) => {
    const origin = onForge(fresh, folder);
    fresh.configure("branches: [main, release]\n");
    fresh.unhooked.git("push", "-q");
    fresh.switch("-c", "release").unhooked.commit("Disable", SELF_DISABLING);
    expect(push(fresh, origin, ZEROS, { branch: "release" }).errors).toContain("release-modified");
  });
});

describe("after two pull requests that each add an entry and a rule", () => {
  function mergeBoth(repo, folder) {
    const origin = onForge(repo, folder);
    const before = origin.head;
    for (const id of ["INC-B", "INC-C"]) {
      repo.switch("-c", id, "main").cli("rule", "add", id.toLowerCase(), "--path", "README.md", "--body", "Be brief.");
      repo.commit("Record", { [entryPath(id)]: entryText(id) });
      repo.git("push", "-q", "origin", id);
    }
    for (const id of ["INC-B", "INC-C"]) mergeByButton(origin, id, `Ledger: ${id}`);
    repo.switch("main").unhooked.git("pull", "-q");
    return { origin, before };
  }

  test("main is green, and the index job refreshes every derived file once", ({ fresh, folder }) => {
    const { origin, before } = mergeBoth(fresh, folder);
    expect(push(fresh, origin, before)).toExit(0, PASSES);
    const merged = origin.head;
    expect(push(fresh, origin, before, { workflow: INDEX_WORKFLOW })).toExit(0);
    fresh.unhooked.git("pull", "-q");
    expect(fresh.git("diff", "--name-only", merged).split("\n")).toEqual([".agents/rules.md", "AGENTS.md", INDEX]);
    expect(fresh.message()).toContain("[skip ci]");
    expect(fresh.tryCli("index", "--check")).toPass();
    expect(push(fresh, origin, merged)).toExit(0, PASSES);
    expect(push(fresh, origin, merged, { workflow: INDEX_WORKFLOW })).toExit(0, "The index is fresh.");
  });

  test("an index job that may not push stays green, and leaves a branch that passes", ({ fresh, folder }) => {
    const { origin, before } = mergeBoth(fresh, folder);
    origin.write({ "hooks/update": '#!/bin/sh\n[ "$1" != refs/heads/main ]\n' }, 0o755);
    const branch = "ledgerline-index/main";
    expect(push(fresh, origin, before, { workflow: INDEX_WORKFLOW })).toExit(0, `open a pull request from ${branch}`);
    fresh.git("fetch", "-q", "origin", `${branch}:${branch}`);
    expect(pullRequest(fresh, origin, "Ledger: none", { branch })).toExit(0, PASSES);
    const waiting = origin.git("rev-parse", branch);
    expect(fresh.message(waiting)).not.toContain("skip");
    // A merge that changes nothing derived leaves the branch, and so its pull request's checks, alone.
    fresh.unhooked.commit("Work", { "a.txt": "a" });
    origin.git("fetch", "-q", fresh.dir, "main");
    origin.git("update-ref", "refs/heads/main", fresh.head);
    expect(push(fresh, origin, before, { workflow: INDEX_WORKFLOW })).toExit(0, `open a pull request from ${branch}`);
    expect(origin.git("rev-parse", branch)).toBe(waiting);
  });
});
