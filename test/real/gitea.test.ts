import { afterAll } from "vitest";
import { parse } from "yaml";
import { expect, test } from "../support/fixtures.ts";
import { amendment, CONFIG, entryPath, entryText, Run } from "../support/repo.ts";
import { eventually, startGitea } from "./support/gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

const BUTTONS = ["merge", "rebase-merge", "squash", "rebase", "fast-forward-only"];
const entry = (id) => ({ [entryPath(id)]: entryText(id) });

/** A project on the server, with the shipped workflow and our server hook. No clone of it runs hooks. */
async function host(fresh, name, style) {
  const api = (method, path, body) => gitea.api(method, `/repos/owner/${name}${path}`, body);
  await gitea.api("POST", "/user/repos", { name, default_branch: "main" });
  fresh.write({ ".gitea/README.md": "This project lives on Gitea.\n" }).install();
  const repo = fresh.unhooked;
  repo.commit("Adopt Ledgerline\n\nLedger: none", {
    [CONFIG]: `merges: { style: ${style} }\nledger: { index: protected }\n`,
  });
  repo.git("remote", "add", "origin", gitea.urlOf(name));
  repo.git("push", "-q", "origin", "main");
  await eventually("the first push", async () => ((await api("GET", "")).data.empty ? undefined : true));
  await api("PATCH", "", { has_pull_requests: true, allow_fast_forward_only_merge: true });
  gitea.cli("hooks", "install", "--server", gitea.folderOf(name));
  const workflow = parse(repo.read(repo.git("ls-files", "*/workflows/ledgerline.yml")));
  const script = workflow.jobs.ledgerline.steps.findLast(({ run }) => run).run;

  /** The workflow's own script, as a runner would start it. */
  const runJob = (eventName, event, commit) => {
    const home = repo.at(repo.home).write({ "event.json": JSON.stringify(event) });
    const runner = { GITEA_ACTIONS: "true", GITHUB_ACTIONS: "true", GITHUB_EVENT_NAME: eventName };
    repo.switch("--detach", commit);
    const env = { ...runner, GITHUB_EVENT_PATH: home.path("event.json"), BRANCH: "main", BEFORE: event.before ?? "" };
    return repo.with(env).trySh(script);
  };
  const fetchTip = () => repo.sh("git fetch -q origin && git rev-parse origin/main");

  /** Each commit is a message and its files. */
  const open = async (branch, body, ...commits) => {
    repo.switch("-c", branch, fetchTip());
    for (const [message, files] of commits) repo.commit(message, files);
    const push = repo.tryGit("push", "-q", "origin", branch);
    expect(push).toExit(0);
    const { data: created } = await api("POST", "/pulls", { base: "main", head: branch, title: branch, body });
    const path = `/pulls/${created.number}`;
    const { data } = await api("GET", path);
    const job = runJob("pull_request", { action: "opened", pull_request: data }, data.head.sha);
    /** The page's button fills the message in from a template. The API leaves that to its caller. */
    const press = async (button, message = body) => {
      const { status, data: answer } = await eventually(`#${created.number} to be mergeable`, async () => {
        const response = await api("POST", `${path}/merge`, { Do: button, MergeMessageField: message });
        return response.status === 405 ? undefined : response;
      });
      return new Run(
        status === 200 ? 0 : 1,
        (answer?.message ?? "").replaceAll("<br>", "\n").replace(/^.*remote message: /, ""),
        "",
      );
    };
    const runAgain = async () => runJob("pull_request", { pull_request: (await api("GET", path)).data }, data.head.sha);
    return { job, press, runAgain };
  };

  const expectGreenSince = (before) => {
    const after = fetchTip();
    expect(after).not.toBe(before);
    expect(runJob("push", { ref: "refs/heads/main", before, after }, after)).toPass();
    expect(repo.tryCli("audit", "origin/main")).toExit(0);
  };
  return { repo, open, fetchTip, expectGreenSince };
}

test("under style: merge, each button lands a good pull request, and main stays green", async ({ fresh }) => {
  const { open, fetchTip, expectGreenSince } = await host(fresh, "good", "merge");
  for (const [at, button] of BUTTONS.entries()) {
    const before = fetchTip();
    const rfc = `000${at + 1}`;
    const { job, press } = await open(
      button,
      `What it does.\r\n\r\nLedger: INC-${at}\r\nRFC: ${rfc}`,
      ["Record it", entry(`INC-${at}`)],
      [`Amend\n\nRFC: ${rfc}`, amendment({ rfc, major: at + 2 })],
    );
    expect(job, button).toExit(0);
    expect(await press(button), button).toExit(0);
    expectGreenSince(before);
  }
});

test("the job and the server refuse a bad pull request by each button, also after the hooks are regenerated", async ({
  fresh,
}) => {
  const { repo, open, fetchTip } = await host(fresh, "bad", "merge");
  const earlier = await open("earlier", "Ledger: none", ["Work", { "a.txt": "a" }]);
  const silent = await open("silent", "No line.", ["Work", { "b.txt": "b" }]);
  expect(silent.job).toFailWith("line-missing");
  gitea.admin("regenerate", "hooks");
  const before = fetchTip();
  for (const button of ["merge", "rebase-merge"]) {
    const refusal = await silent.press(button);
    expect(refusal, button).toExit(1, /line-missing[\s\S]*description/);
    expect(refusal.output).not.toContain("settle");
  }

  // The marker is in a commit, where the server sees it when the branch is pushed, and the squash loses it.
  const lossy = await open("lossy", "Ledger: none", ["Amend\n\nRFC: 1", amendment()]);
  expect(lossy.job).toExit(1, /error kernel-no-marker[\s\S]*squash button/);
  expect(await lossy.press("squash")).toExit(1, /kernel-no-marker[\s\S]*description/);

  gitea.cli("uninstall", "--server", gitea.folderOf("bad"));
  const quiet = await open("quiet", "Ledger: none", ["Amend", amendment({ status: "draft" })]);
  gitea.cli("hooks", "install", "--server", gitea.folderOf("bad"));
  expect(quiet.job).toFailWith("kernel-no-marker");
  for (const button of BUTTONS) expect(await quiet.press(button), button).toExit(1, "kernel-no-marker");
  expect(fetchTip()).toBe(before);
  expect(await earlier.press("merge")).toExit(0);
  expect(repo.git("rev-parse", `${fetchTip()}^`)).toBe(before);
});

test("under style: squash, two pull requests that each add an entry both land, and rebased commits don't", async ({
  fresh,
}) => {
  const { repo, open, fetchTip, expectGreenSince } = await host(fresh, "squashed", "squash");
  const before = fetchTip();
  const first = await open("first", "Ledger: INC-A", ["Record", entry("INC-A")], ["Fix", { "a.txt": "a" }]);
  const second = await open("second", "Ledger: INC-B", ["Record", entry("INC-B")]);
  expect(first.job).toFailWith("forge-drops-line");
  for (const button of ["rebase", "fast-forward-only"]) {
    const refusal = await first.press(button);
    expect(refusal, button).toExit(1, /line-missing[\s\S]*squash/);
    expect(refusal.output).not.toContain("settle");
  }
  expect(await first.press("squash", "The line is gone.")).toExit(1, "line-missing");
  const token = gitea.admin("user", "generate-access-token", "--username=owner", "--scopes=write:repository", "--raw");
  repo.with({ GITEA_TOKEN: token.stdout.trim().split("\n").at(-1) }).sh(first.job.fix);
  expect(await first.runAgain()).toExit(0);
  expect(await second.runAgain()).toExit(0);
  expect(await first.press("squash")).toExit(0);
  expect(await second.press("merge")).toExit(0);
  expectGreenSince(before);
  expect(repo.git("ls-tree", "--name-only", "origin/main:ledger/2026-12")).toBe("INC-A.md\nINC-B.md");
});

test("Gitea reads the code owners and the message template that install writes", async ({ fresh }) => {
  gitea.admin("user", "create", "--username=keeper", "--random-password", "--email=keeper@example.com");
  const { repo, open, fetchTip } = await host(fresh, "owned", "merge");
  expect(repo.has(".gitea/workflows/ledgerline.yml")).toBe(true);
  const named = { CODEOWNERS: (text) => text.replace(/^# (.*) @owner$/gm, "$1 @keeper") };
  expect(await (await open("owners", "Ledger: none", ["Name the owner", named])).press("merge")).toExit(0);
  expect(repo.message(fetchTip())).toMatch(/^Merge #1: owners\n/);

  await open("plain", "Ledger: none", ["Work", { "xledgerline/a.txt": "a" }]);
  await open("guarded", "Ledger: none", ["Work", { [CONFIG]: (text) => `${text}# A note.\n` }]);
  const reviewersOf = async (number) =>
    (await gitea.api("GET", `/repos/owner/owned/pulls/${number}`)).data.requested_reviewers?.map(({ login }) => login);
  expect(await reviewersOf(3)).toEqual(["keeper"]);
  expect((await reviewersOf(2)) ?? []).toEqual([]);
});

test("install puts the job beside a project's GitHub workflows, which another folder would hide", ({ fresh }) => {
  fresh.git("remote", "add", "origin", "git@gitea.invalid:team/app.git");
  fresh.write({ ".github/workflows/test.yml": "on: push\n" }).install();
  expect(fresh.has(".github/workflows/ledgerline.yml")).toBe(true);
  expect(fresh.has(".gitea/workflows")).toBe(false);
});
