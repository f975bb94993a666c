import { chromium } from "playwright-core";
import { eventually, PASSWORD } from "./gitea.ts";
import { findDebianProgram } from "./programs.ts";

export function launchBrowser() {
  // No name resolves, which keeps the browser on loopback. Playwright's routes would too, but they turn its cache off.
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu", "--process-per-site"];
  return chromium.launch({ executablePath: findDebianProgram("chromium"), args });
}

/** Someone who has signed in to Gitea, and has only its web pages. */
export async function signIn(browser, gitea, login) {
  const page = await browser.newPage({
    baseURL: gitea.url,
    viewport: { width: 1100, height: 700 },
    reducedMotion: "reduce",
  });
  page.setDefaultTimeout(60_000);
  const button = (name, within = page) => within.getByRole("button", { name: new RegExp(`^\\s*${name}\\s*$`, "i") });
  /** Clicks what leads to another page, and waits for that page's scripts. */
  const follow = async (target) => {
    await Promise.all([page.waitForEvent("load"), target.click()]);
  };
  const submit = (name) => follow(button(name));
  await page.goto("/user/login");
  await page.locator("#user_name").fill(login);
  await page.locator("#password").fill(PASSWORD);
  await submit("Sign In");

  const description = page.locator(".timeline-item.comment.first");
  return {
    page,
    follow,
    submit,
    /** Our comments on the open page. */
    comments: page.locator(".timeline-item.comment", { has: page.getByRole("heading", { name: /^Ledgerline:/ }) }),

    /** In the file editor, types at the end of the text. */
    async append(text) {
      await page.locator(".monaco-editor .view-lines").click();
      await page.keyboard.press("Control+End");
      await page.keyboard.insertText(text);
    },

    /** In the file editor or on the revert page, commits to a new branch. Gitea goes on to the comparison. */
    async commitToNewBranch(branch) {
      await page.getByLabel("Create a new branch").check();
      await page.locator("[name=new_branch_name]").fill(branch);
      await submit("Propose file change");
    },

    /** On a comparison's page, opens the pull request. `edit` gets the description that Gitea has filled in. */
    async openPullRequest(title, edit = (text) => text) {
      if (!(await page.locator("#issue_title").isVisible())) await button("New Pull Request").click();
      if (title) await page.locator("#issue_title").fill(title);
      const box = page.locator("#new-issue textarea[name=content]");
      await box.fill(edit(await box.inputValue()));
      await submit("Create Pull Request");
    },

    async editDescription(edit) {
      await description.locator(".context-dropdown").click();
      await description.locator(".edit-content").click();
      const box = description.locator("textarea");
      await box.fill(edit(await box.inputValue()));
      await Promise.all([page.waitForResponse(/\/content$/), button("Save", description).click()]);
    },

    /** Lets a first contributor's jobs run. */
    async approveJobs(path, check) {
      await eventually("the check", async () => {
        await page.goto(path);
        return (await page.locator(".commit-status-item", { hasText: check }).count()) || undefined;
      });
      await page
        .locator(".commit-status-panel:visible .commit-status-item", { hasText: check })
        .getByText("Details")
        .click();
      await Promise.all([page.waitForResponse(/\/approve$/), button("Approve").click()]);
      // The job's page polls and spins for as long as it is open.
      await page.goto("about:blank");
    },

    /** Merges with the message that Gitea fills in. The button shows once Gitea has looked for conflicts. */
    async merge(path) {
      await eventually("the merge button", async () => {
        await page.goto(path);
        return (await page.locator("#pull-request-merge-form").count()) || undefined;
      });
      await button("Create merge commit").click();
      await submit("Create merge commit");
    },

    /** Gitea's Revert is on the page of the merge's commit, and not on the pull request's. */
    async revert(path, branch) {
      await page.goto(path);
      await follow(page.locator(".timeline-item", { hasText: "merged commit" }).locator("a[href*='/commit/']"));
      await page.locator(".dropdown.button", { hasText: "Operations" }).click();
      await page.locator(".menu").getByText("Revert", { exact: true }).click();
      await submit("Revert");
      await this.commitToNewBranch(branch);
    },
  };
}
