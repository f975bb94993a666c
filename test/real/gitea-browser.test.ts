import { join } from "node:path";
import { onTestFinished } from "vitest";
import { expect, test } from "../support/fixtures.ts";
import { INDEX } from "../support/repo.ts";
import { startGitea } from "./support/gitea.ts";
import { launchBrowser, signIn } from "./support/gitea-browser.ts";
import { registerRunner } from "./support/gitea-runner.ts";

const [JUDGE, COMMENT, INDEX_JOB] = ["ledgerline", "ledgerline-comment", "ledgerline-index"];
const TITLE = "An empty cart crashed the checkout";
const RULE = "Test each total with no items.";
const STORY = "The total was read from the first item, and an empty cart has none.";

/** SCREENSHOTS=DIR keeps what the browser saw. The README's picture is entry.png. */
async function shoot(name, comment) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await comment.locator(".comment-container").screenshot({ path: join(folder, `${name}.png`) });
}

test("people with only a browser contribute, record an incident and revert, and the index follows", async ({
  fresh,
  folder,
}) => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop, 60_000);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close(), 60_000);
  await gitea.api("POST", "/user/repos", { name: "shop", default_branch: "main" });
  gitea.addUser("guest");
  const repo = fresh.unhooked;
  const { jobs } = await registerRunner(gitea, repo, folder);
  repo.commit("Add the cart", { "cart.txt": "Add up the items.\n", ".gitea/README.md": "We use Gitea.\n" });
  fresh.install();
  repo.commit("Adopt Ledgerline\n\nLedger: none");
  repo.git("remote", "add", "origin", gitea.urlOf("shop"));
  repo.git("push", "-q", "origin", "main");
  await jobs(INDEX_JOB);
  const onMain = (path) => repo.sh(`git fetch -q --prune origin && git show origin/main:${path}`);
  const [owner, guest] = await Promise.all(["owner", "guest"].map((login) => signIn(browser, gitea, login)));

  /** Runs a pull request's two jobs, and loads its page again. */
  const check = async ({ page }) => {
    const runs = await jobs(JUDGE, COMMENT);
    await page.reload();
    return runs[JUDGE];
  };
  /** Merges, and runs main's two jobs. */
  const merge = async (number) => {
    await owner.merge(`/owner/shop/pulls/${number}`);
    const runs = await jobs(JUDGE, INDEX_JOB);
    expect(runs[JUDGE]).toExit(0);
    return runs[INDEX_JOB];
  };

  // A first contributor leaves the template as it is, and then pastes what the comment gives.
  await guest.page.goto("/owner/shop/fork");
  await guest.submit("Fork Repository");
  await guest.page.goto("/guest/shop/_edit/main/cart.txt");
  await guest.append("An empty cart costs nothing.\n");
  await guest.commitToNewBranch("empty-cart");
  await guest.page.goto("/owner/shop/compare/main...guest:empty-cart");
  await guest.openPullRequest("Let a cart be empty");
  await owner.approveJobs("/owner/shop/pulls/1", "Ledgerline / ledgerline");
  expect(await check(guest)).toFailWith("line-malformed");
  await shoot("refused", guest.comments);
  expect(await guest.comments.innerText()).toMatch(/refused[\s\S]*This project keeps a ledger/);
  const comment = await guest.comments.getAttribute("id");
  const ledger = await guest.comments.getByRole("link", { name: "this project's ledger" }).getAttribute("href");
  expect((await guest.page.request.get(ledger)).status()).toBe(200);
  const line = await guest.comments.locator("pre").innerText();
  await guest.editDescription((text) => text.replace("Ledger: TODO", line.trim()));
  expect(await check(guest)).toPass();
  await shoot("passes", guest.comments);
  expect(await guest.comments.innerText()).toContain("Ledgerline: passes");

  // The contributor records the incident by the link, which commits to the fork's branch.
  await guest.editDescription((text) => text.replace("Ledger: none", `Ledger: new ${TITLE}`));
  expect(await check(guest)).toFailWith("line-unrecorded");
  await shoot("link", guest.comments);
  await guest.follow(guest.comments.getByRole("link", { name: "Record it in the browser" }));
  await guest.page.locator(".monaco-editor").waitFor();
  await guest.page.locator("#file-name").press("Backspace");
  await guest.append(`\n${STORY}\n`);
  await guest.page.locator(".view-line", { hasText: "rule:" }).click();
  for (const key of ["End", "ArrowLeft"]) await guest.page.keyboard.press(key);
  await guest.page.keyboard.insertText(RULE);
  await guest.submit("Commit Changes");
  await guest.page.goto("/owner/shop/pulls/1");
  expect(await check(guest)).toPass();
  await shoot("entry", guest.comments);
  expect(await guest.comments.evaluateAll((all) => all.map(({ id }) => id))).toEqual([comment]);
  expect(await guest.comments.innerText()).toMatch(new RegExp(`passes.*To decide.*${TITLE}.*${RULE}.*${STORY}`, "s"));
  expect(await merge(1)).toExit(0, "HEAD -> main");
  expect(onMain(INDEX)).toContain(RULE);

  // The revert takes the entry too. Main is protected by now, so the job that puts it back needs a pull request.
  await gitea.api("POST", "/repos/owner/shop/branch_protections", { rule_name: "main" });
  await owner.revert("/owner/shop/pulls/1", "undo");
  await owner.openPullRequest();
  expect(await check(owner)).toExit(0);
  await shoot("revert", owner.comments);
  expect(await owner.comments.innerText()).toMatch(/passes.*puts the entry back/s);
  expect(await owner.comments.innerText()).not.toContain("Ledger: new");
  expect(await merge(2)).toExit(0, "open a pull request from ledgerline-index/main");
  expect(onMain("cart.txt")).toBe("Add up the items.");
  expect(repo.tryCli("audit", "origin/main")).toExit(1);

  // The next comment, on any pull request, has the link.
  repo.switch("-c", "readme", "origin/main").commit("Say more", { "README.md": "More.\n" });
  repo.git("push", "-q", "origin", "readme");
  await gitea.api("POST", "/repos/owner/shop/pulls", { base: "main", head: "readme", title: "Say more" });
  await jobs(COMMENT);
  await owner.page.goto("/owner/shop/pulls/3");
  await shoot("index", owner.comments);
  await owner.follow(owner.comments.getByRole("link", { name: "Open the pull request" }));
  await owner.openPullRequest();
  expect(await check(owner)).toPass();
  expect(await merge(4)).toExit(0, "The index is fresh.");
  expect(repo.sh("git fetch -q --prune origin && git grep -h 'first item' origin/main -- ledger")).toBe(STORY);
  expect(repo.git("branch", "-r")).not.toContain("ledgerline-index");
  expect(repo.tryCli("audit", "origin/main")).toExit(0);
});
