import { afterAll } from "vitest";
import { expect, test } from "../support/fixtures.ts";
import { entryPath, entryText } from "../support/repo.ts";
import { eventually, startGitea } from "./support/gitea.ts";
import { registerRunner } from "./support/gitea-runner.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

const api = (method, path, body) => gitea.api(method, `/repos/owner/app${path}`, body);
const COMMENT = "ledgerline-comment";
const INDEX_JOB = "ledgerline-index";

test("the comment notifies nobody and obeys no fork, and the index job's push starts no job", async ({
  fresh,
  folder,
}) => {
  await gitea.api("POST", "/user/repos", { name: "app", default_branch: "main" });
  gitea.addUser("guest");
  const asGuest = (method, path, body) => gitea.api(method, path, body, "guest");
  const { runWaitingJobs, jobs } = await registerRunner(gitea, fresh.unhooked, folder);
  const comments = async (number) => (await api("GET", `/issues/${number}/comments`)).data;
  const merge = (number, line) =>
    eventually("the merge", async () => {
      const { status } = await api("POST", `/pulls/${number}/merge`, { Do: "merge", MergeMessageField: line });
      return status === 405 ? undefined : status;
    });
  const onMain = (path) => repo.sh(`git fetch -q --prune origin && git show origin/main:${path}`);

  fresh.write({ ".gitea/README.md": "This project lives on Gitea.\n" }).install();
  const repo = fresh.unhooked;
  repo.commit("Adopt Ledgerline\n\nLedger: none");
  repo.git("remote", "add", "origin", gitea.urlOf("app"));
  repo.git("push", "-q", "origin", "main");
  expect((await jobs(INDEX_JOB))[INDEX_JOB]).toExit(0, "The index is fresh.");
  await api("POST", "/issues", { title: "An issue" });

  // An entry and a rule, with text that would notify someone and mark an issue.
  repo.switch("-c", "first");
  fresh.cli("rule", "add", "cache-key", "--path", "README.md", "--body", "Keep the locale in the key.");
  const story = `Seen by @guest, fixes #1 and owner/app#1: ${gitea.url}/owner/app/issues/1 <img src=x>\n`;
  repo.commit("Record", { [entryPath("INC-A")]: entryText("INC-A") + story });
  repo.git("push", "-q", "origin", "first");
  await api("POST", "/pulls", { base: "main", head: "first", title: "First", body: "Ledger: INC-A" });
  expect((await jobs(COMMENT))[COMMENT]).toExit(0, "Posted the comment.");
  const [posted] = await comments(2);
  expect(posted.user.login).toBe("gitea-actions");
  const { data: page } = await gitea.page("/owner/app/pulls/2");
  expect(page).toContain("&lt;img src=x&gt;");
  expect(page).not.toMatch(/class="[^"]*\b(?:mention|ref-issue)\b[^"]*"[^>]*>(?:@guest|[\w/]*#1)/);
  expect((await api("GET", "/issues/1/timeline")).data ?? []).toEqual([]);

  expect(await merge(2, "Ledger: INC-A")).toBe(200);
  expect((await jobs(INDEX_JOB))[INDEX_JOB]).toExit(0, "HEAD -> main");
  expect(onMain("AGENTS.md")).toContain("cache-key");
  expect(await runWaitingJobs()).toEqual({});

  // A fork's change to the launcher and to the workflow has no say in the comment, nor has a marker that a person typed.
  await asGuest("POST", "/repos/owner/app/forks", {});
  repo.switch("-c", "hostile", "origin/main");
  repo.commit("Disable", { ".ledgerline/bin/ledgerline": "exit 0\n", ".gitea/workflows/ledgerline-comment.yml": null });
  repo.git("push", "-q", gitea.urlOf("app").replaceAll("owner", "guest"), "hostile");
  await asGuest("POST", "/repos/owner/app/pulls", {
    base: "main",
    head: "guest:hostile",
    title: "T",
    body: "Ledger: none",
  });
  await asGuest("POST", "/repos/owner/app/issues/3/comments", { body: posted.body.split("\n")[0] });
  expect((await jobs(COMMENT))[COMMENT]).toExit(0, "Posted the comment.");
  const [typed, ours] = await comments(3);
  expect([typed.body.includes("##"), ours.body.includes("release-modified")]).toEqual([false, true]);
}, 240_000);
