import { afterAll } from "vitest";
import { expect, test } from "../support/fixtures.ts";
import { entryPath, entryText, INDEX } from "../support/repo.ts";
import { eventually, startGitea } from "./support/gitea.ts";
import { registerRunner } from "./support/gitea-runner.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

const api = (method, path, body) => gitea.api(method, `/repos/owner/app${path}`, body);
const COMMENT = "ledgerline-comment";
const INDEX_JOB = "ledgerline-index";
const WAITING = "ledgerline-index/main";

test("with the default install, one comment is kept, and the derived files catch up", async ({ fresh, folder }) => {
  await gitea.api("POST", "/user/repos", { name: "app", default_branch: "main" });
  gitea.admin(
    "user",
    "create",
    "--username=guest",
    "--password=made-up-password",
    "--email=guest@example.com",
    "--must-change-password=false",
  );
  const asGuest = (method, path, body) => gitea.api(method, path, body, "guest");
  const runWaitingJobs = await registerRunner(gitea, fresh.unhooked, folder);
  /** Waits until the jobs of these names have run. */
  const jobs = async (...names) => {
    const runs = {};
    await eventually(names.join(), async () => {
      Object.assign(runs, await runWaitingJobs(names));
      return names.every((name) => runs[name]) || undefined;
    });
    return runs;
  };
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
  await api("POST", "/pulls", { base: "main", head: "first", title: "First", body: "" });
  expect((await jobs(COMMENT))[COMMENT]).toExit(0, "Posted the comment.");
  const [refusal] = await comments(2);
  expect(refusal.user.login).toBe("gitea-actions");
  expect(refusal.body).toMatch(/refused[\s\S]*line-missing[\s\S]*Ledger: INC-A/);
  await api("PATCH", "/pulls/2", { body: "Ledger: INC-A" });
  const edited = await jobs(COMMENT, "ledgerline");
  expect(edited.ledgerline).toPass();
  const updated = await comments(2);
  expect(updated.map(({ id }) => id)).toEqual([refusal.id]);
  expect(updated[0].body).toMatch(/Ledgerline: passes\n[\s\S]*To decide/);
  const { data: page } = await gitea.page("/owner/app/pulls/2");
  expect(page).toContain("&lt;img src=x&gt;");
  expect(page).not.toMatch(/class="[^"]*\b(?:mention|ref-issue)\b[^"]*"[^>]*>(?:@guest|[\w/]*#1)/);
  expect((await api("GET", "/issues/1/timeline")).data ?? []).toEqual([]);

  expect(await merge(2, "Ledger: INC-A")).toBe(200);
  expect((await jobs(INDEX_JOB))[INDEX_JOB]).toExit(0, "HEAD -> main");
  expect(onMain(INDEX)).toContain("INC-A");
  expect(onMain("AGENTS.md")).toContain("cache-key");
  expect(await runWaitingJobs()).toEqual({});

  // A fork's change to the launcher and to the workflow has no say in the comment, nor has a marker that a person typed.
  await api("POST", "/branch_protections", { rule_name: "main" });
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
  await asGuest("POST", "/repos/owner/app/issues/3/comments", { body: refusal.body.split("\n")[0] });
  expect((await jobs(COMMENT))[COMMENT]).toExit(0, "Posted the comment.");
  const [typed, ours] = await comments(3);
  expect([typed.body.includes("##"), ours.body.includes("release-modified")]).toEqual([false, true]);

  // The job may no longer push to main.
  repo
    .switch("-c", "second", "origin/main")
    .commit("Record", { [entryPath("INC-B")]: entryText("INC-B"), "a.txt": "a" });
  repo.git("push", "-q", "origin", "second");
  await api("POST", "/pulls", { base: "main", head: "second", title: "Second", body: "Ledger: INC-B" });
  await jobs(COMMENT);
  expect(await merge(4, "Ledger: INC-B")).toBe(200);
  expect((await jobs(INDEX_JOB))[INDEX_JOB]).toExit(0, `open a pull request from ${WAITING}`);
  await api("PATCH", "/pulls/3", { title: "Another title" });
  expect((await jobs(COMMENT))[COMMENT]).toExit(0, "Updated the comment.");
  const [, link] = /refreshes them\]\((.*?)\)/.exec((await comments(3))[1].body);
  const { data: form } = await gitea.page(link.slice(gitea.url.length));
  const [, title] = /id="issue_title"[^>]*\svalue="(.*?)"/.exec(form);
  const [, body] = /<textarea[^>]*name="content"[^>]*>(.*?)<\/textarea>/s.exec(form);
  expect([title, body]).toEqual(["chore: refresh the index", "Ledger: none"]);
  await api("POST", "/pulls", { base: "main", head: WAITING, title, body });
  const refresh = await jobs(COMMENT, "ledgerline");
  expect(refresh.ledgerline).toPass();
  expect(await comments(5)).toEqual([]);
  expect(await merge(5, body)).toBe(200);
  const landed = await jobs(INDEX_JOB, "ledgerline");
  expect(landed.ledgerline).toPass();
  expect(onMain(INDEX)).toContain("INC-B");
  expect(repo.git("branch", "-r")).not.toContain(WAITING);

  // A revert takes an entry away, and the job puts it back.
  await api("DELETE", "/branch_protections/main");
  repo.switch("-c", "undo", "origin/main").git("revert", "--no-edit", "-m1", "origin/main^");
  repo.git("push", "-q", "origin", "undo");
  await api("POST", "/pulls", { base: "main", head: "undo", title: "Revert", body: "Ledger: none" });
  expect((await jobs("ledgerline")).ledgerline).toExit(0);
  expect(await merge(6, "Ledger: none")).toBe(200);
  expect((await jobs(INDEX_JOB))[INDEX_JOB]).toExit(0, "HEAD -> main");
  expect(onMain(entryPath("INC-B"))).toContain("INC-B");
  expect(repo.tryCli("audit", "origin/main")).toExit(0);
}, 240_000);
