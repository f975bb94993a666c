import { execSync } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { untilCacheable } from "../../../support/cacheable.ts";
import { test as base, expect, lacks, THOROUGH } from "../../../support/fixtures.ts";
import { writeHistory } from "../../../support/history.ts";
import { CONFIG, entryPath, entryText, KERNEL, Repo } from "../../../support/repo.ts";

const test = base.extend({
  /** A page that notes each error, each dialog, and each request for anything but the site's own files. */
  visit: async ({ folder }, use) => {
    const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
    const page = await (await browser.newContext({ offline: true, viewport: { width: 900, height: 660 } })).newPage();
    const trouble = [];
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(`file://${folder}/site/`) || trouble.push(request.url()));
    await use({ page, trouble });
    await browser.close();
  },
});
const inBrowser = test.skipIf(lacks("chromium"));
const titles = (page) => page.locator("#rows .title").allTextContents();

inBrowser(
  "the site is searched and read by keyboard, on a phone and in the dark",
  async ({ repo: copied, folder, visit: { page, trouble } }) => {
    renameSync(copied.dir, join(folder, "shop"));
    const repo = new Repo(join(folder, "shop"));
    writeHistory(repo);
    repo.write({ ".agents/rules/webhooks.md": "---\nfrom: [INC-R3G2SK]\nenforce:\n  - verify: npm test\n---\n" });
    const home = repo.cli("site", "--out", "../site");
    // SCREENSHOTS=DIR keeps what the browser saw. The README's picture is index.png.
    const shoot = (name) =>
      process.env.SCREENSHOTS &&
      page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: name !== "index" });
    await page.goto(home);
    await shoot("index");
    expect(await page.locator("#rows li", { has: page.locator(".is-guarded") }).innerText()).toContain("INC-R3G2SK");
    await page.keyboard.press("/");
    await page.keyboard.type("englsh prices");
    await expect.poll(async () => (await titles(page))[0]).toBe("Cache key missed the locale");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.waitForURL(/INC-7K3QXM/);
    expect(await page.locator(".chain").innerText()).toMatch(
      /Merge fix-0[\s\S]*Led to the rule Caching[\s\S]*recurs INC-7K3QXM/,
    );
    expect(await page.locator(".did-not-hold").innerText()).toContain("INC-X0P7JD");
    await shoot("entry");
    await page.goBack();
    await expect.poll(() => page.locator("#count").innerText()).toContain("best first");
    await page.getByLabel("Search").fill("");
    await page.getByLabel("State").selectOption({ label: "did not hold" });
    expect(await titles(page)).toEqual(["Cache keys are built in one place", "Cache key missed the locale"]);
    await page.getByLabel("State").selectOption({ label: "guarded" });
    expect(await titles(page)).toEqual(["A retried webhook sent two invoices"]);
    await page.getByLabel("State").selectOption("pending");
    await page.getByLabel("Tag").selectOption("payments");
    expect(await titles(page)).toEqual(["Đơn hàng bị trừ tiền hai lần"]);

    await page.setViewportSize({ width: 320, height: 700 });
    await page.emulateMedia({ colorScheme: "dark" });
    for (const [name, words] of Object.entries({
      Rules: "caching for src/cache/**",
      Kernel: "Named by RFC-0001",
      Stats: "Every cache key",
      Ledger: "7 entries",
    })) {
      await page.getByRole("navigation").getByText(name).click();
      await expect.poll(() => page.locator("main").innerText()).toContain(words);
      expect(
        await page.evaluate(() => [
          document.documentElement.scrollWidth,
          getComputedStyle(document.body).backgroundColor,
        ]),
      ).toEqual([320, "rgb(20, 23, 27)"]);
      await shoot(`phone-${name}`);
    }
    expect(trouble).toEqual([]);
  },
);

inBrowser("an entry's text runs nothing and loads nothing", async ({ repo, visit: { page, trouble } }) => {
  const markup = `"'></script><img src=absent.png onerror=alert(1)><script>alert(2)</script>`;
  const story = `${markup}\n\n![a](../../absent.png) [b](javascript:alert(3)) <iframe src=absent.html></iframe>\n\n\`\`\`"><script>\nx\n\`\`\`\n\n| a |\n|--:|\n| b |`;
  const quoted = JSON.stringify(markup);
  repo.write({
    [entryPath("INC-A")]: entryText(
      "INC-A",
      { title: quoted, rule: quoted, tags: `[${quoted}]`, note: quoted, link: "javascript:alert(4)" },
      story,
    ),
  });
  await page.goto(`${repo.cli("site", "--out", "../site")}#q=alert`);
  await expect.poll(() => page.locator("#count").innerText()).toBe("1 match, best first");
  expect(await titles(page)).toEqual([markup]);
  await page.locator("#rows a").click();
  await page.waitForURL(/INC-A/);
  expect(await page.locator("h1").innerText()).toBe(markup);
  expect(await page.locator("img, body script, iframe, .prose a, dd a:not([href^='../'])").count()).toBe(0);
  expect(trouble).toEqual([]);
});

test("a second run removes its own stale pages, and nobody else's file is touched", ({ repo, folder }) => {
  repo.write({ [entryPath("INC-A")]: entryText("INC-A"), "public/index.html": "Ours" });
  expect(repo.tryCli("site", "--out", "public")).toExit(2, "would be overwritten");
  repo.cli("site", "--out", "../site");
  repo.write({ [entryPath("INC-A")]: null, "../site/entries/own.html": "Ours" }).cli("site", "--out", "../site");
  expect(["INC-A", "own"].map((name) => existsSync(join(folder, `site/entries/${name}.html`)))).toEqual([false, true]);
});

test("nor is a file of theirs where a later run has a new page", ({ repo }) => {
  repo.cli("site", "--out", "../site");
  repo.write({ [entryPath("INC-B")]: entryText("INC-B"), "../site/entries/INC-B.html": "Ours" });
  expect(repo.tryCli("site", "--out", "../site")).toExit(2, "would be overwritten");
  expect(repo.read("../site/entries/INC-B.html")).toBe("Ours");
});

/** More entries than one page of the list holds, all of one day. */
function writeManyEntries(repo) {
  const ids = Array.from({ length: 60 }, (_, at) => `INC-${100 + at}`);
  repo.write(Object.fromEntries(ids.map((id) => [entryPath(id), entryText(id, { title: `Queue ${id} stalled` })])));
}

inBrowser.runIf(THOROUGH)(
  "Back returns to the search, the rows and the place",
  async ({ repo, visit: { page, trouble } }) => {
    writeManyEntries(repo);
    const home = repo.cli("site", "--out", "../site");
    await page.setViewportSize({ width: 360, height: 700 });
    await page.goto(`${home}#q=queue`);
    await expect.poll(() => page.locator("#count").innerText()).toBe("60 matches, best first");
    expect(await page.locator("#rows mark").first().innerText()).toBe("Queue");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect([page.url(), await page.evaluate(() => document.activeElement.id)]).toEqual([`${home}#q=queue`, "main"]);
    await page.getByText("Show more").click();
    await page.keyboard.press("ArrowDown");
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    const left = await focused();
    await page.keyboard.press("Enter");
    await page.waitForURL(/entries/);
    await page.goBack();
    await expect.poll(focused).toBe(left);
    expect([(await titles(page)).length, await page.evaluate(() => scrollY > 0)]).toEqual([60, true]);

    await page.goto(new URL("rules.html", home).href);
    await page.keyboard.press("/");
    await page.waitForURL(/index/);
    await expect.poll(() => page.evaluate(() => document.activeElement.name)).toBe("q");
    await page.keyboard.type("INC-117");
    await expect.poll(() => titles(page)).toEqual(["Queue INC-117 stalled"]);
    await page.goto(`${home}#tag=gone`);
    await expect.poll(() => page.locator("#count").innerText()).toBe("0 entries, newest first");
    expect(trouble).toEqual([]);
  },
);

inBrowser.runIf(THOROUGH)(
  "the pages tell what held, what waits and what is named",
  async ({ repo, visit: { page, trouble } }) => {
    writeHistory(repo);
    writeManyEntries(repo);
    const story = "See https://example.com/a, RFC-0001, `.agents/rules/caching.md`, deploy.sh and [it](../caching.md).";
    const entry = (id, fields, body) => ({ [entryPath(id)]: entryText(id, { date: "2026-12-20", ...fields }, body) });
    repo.write({
      ...entry("INC-A", { title: "x".repeat(120) }, story),
      ...entry("INC-B", { recurs: "[INC-A]" }),
      ...entry("INC-C", { withdraws: "[INC-M4T8RW]" }),
      [KERNEL]: `${repo.read(KERNEL)}\n## I99 — Quorum\n\nThree **must** agree.\n\n## Afterword\n\nThe end.\n`,
      "shop/.agents/rules/off.md": "---\npaths: [a]\nenforce:\n  - forbid: [edit]\n---\n",
    });
    const home = repo.cli("site", "--out", "../site");
    const read = async (href) => {
      await page.goto(new URL(href, home).href);
      return page.locator("main").innerText();
    };
    await page.setViewportSize({ width: 360, height: 700 });
    await read("entries/INC-A.html");
    expect(await page.locator(".prose a").allTextContents()).toEqual([
      "https://example.com/a",
      "RFC-0001",
      ".agents/rules/caching.md",
      "it",
    ]);
    expect(await read("entries/INC-2D9FHA.html")).toContain("This rule did not hold. It happened again: INC-X0P7JD");
    expect(await read("kernel.html")).toMatch(/Quorum[\s\S]*Afterword/);
    expect(await read("rules.html")).toMatch(/Caching[\s\S]*did not hold[\s\S]*switched off/);
    expect(await page.locator(".is-enforced").count()).toBe(0);
    expect(await read("stats.html")).toMatch(
      /1 correction\)\. Built on \d{4}-[\s\S]*x again, 1 time[\s\S]*And 53 more/,
    );
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await read("index.html#q=quorum+agree");
    await expect
      .poll(() => page.locator("#rows li").first().innerText())
      .toMatch(/^Quorum\s+Three must agree\.\s+invariant/);
    expect(trouble).toEqual([]);
  },
);

inBrowser.runIf(THOROUGH)(
  "nothing is hidden by a long story, a long chain, a slow index or a second kernel file",
  async ({ repo, folder, visit: { page, trouble } }) => {
    const entry = (id, fields, body) => ({ [entryPath(id)]: entryText(id, fields, body) });
    const rule = (fields) =>
      `---\n${fields}\nenforce:\n  - forbid-text: DROP\n    exceptions: true\n---\nSee RFC-0001.\n`;
    const source = Repo.create(join(folder, "source"));
    source.commit("Share", {
      [CONFIG]: "",
      ".agents/rules/no-drop.md": rule("from: [INC-A]"),
      ...entry("INC-A", { title: "Orders vanished" }),
    });
    repo.cli("pack", "add", "org", "../source");
    const story = `${"Nothing moved. ".repeat(200)}The zeppelin landed, as in org/INC-A and \`org/no-drop\`.`;
    const again = Array.from({ length: 45 }, (_, at) => entry(`INC-${100 + at}`, { recurs: "[INC-A]" }));
    repo.write({
      ...entry("INC-A", { title: "Typpo", link: "[https://example.com/a, ftp://example.com/b]" }, story),
      ...entry("INC-FIX", { title: "Typo", corrects: "[INC-A]", date: "2026-11-01" }),
      ...Object.assign({}, ...again),
      [entryPath("INC-BAD")]: "---\nid: [\n---\n",
      [CONFIG]: "kernel:\n  files: [kernel/invariants.md, kernel/more.md]\n",
      "kernel/more.md": "## I1 — Quorum\n",
      ".agents/rules/dead.md": rule("paths: [nowhere/**]"),
      "a.sql": "DROP -- ledgerline-allow org/no-drop: empty\n".repeat(3),
    });
    repo.git("add", "a.sql");
    const home = repo.cli("site", "--out", "../site");
    const text = (selector) => page.locator(selector).first().innerText();

    await page.route("**/search.js", (route) => route.fulfill({ body: "" }));
    await page.goto(home);
    expect(await page.locator(".notice").textContent()).toMatch(/leaves out 1 entry.*INC-BAD\.md:2/);
    await page.getByLabel("Search").fill("zeppelin");
    await expect.poll(() => text("#count")).toContain("did not load");
    const held = [];
    await page.route("**/search.js", (route) => held.push(route));
    await page.keyboard.press("Enter");
    await expect.poll(() => held.length).toBe(1);
    await held[0].continue();
    await expect.poll(() => page.evaluate(() => document.activeElement.textContent)).toBe("Typo");
    expect(await text("#rows li")).toContain("The zeppelin landed");
    await page.getByLabel("Search").fill("quorum");
    await expect.poll(() => page.locator("#rows a").first().getAttribute("href")).toBe("kernel.html#I1-2");
    expect(repo.read("../site/kernel.html").match(/id="I1\b[^"]*"/g)).toEqual(['id="I1"', 'id="I1-2"']);

    await page.goto(new URL("entries/INC-A.html", home).href);
    expect(await page.locator(".prose a, dl a").evaluateAll((all) => all.map((a) => a.getAttribute("href")))).toEqual([
      "../entries/org.INC-A.html",
      expect.stringContaining("../rules/org-no-drop-"),
      "https://example.com/a",
      "../entries/INC-FIX.html",
    ]);
    expect(await text(".chain")).toMatch(/Typo[\s\S]*7 more entries[\s\S]*INC-144/);
    expect(repo.read("../site/entries/org.INC-A.html")).toMatch(/The pack org.*\.\.\/source/);
    await page.goto(new URL("stats.html", home).href);
    expect(await text("main")).toMatch(
      /before there was a rule[\s\S]*And 35 more[\s\S]*guard 1: it reaches no file[\s\S]*no-drop, by 3 comments/,
    );
    expect(trouble).toEqual([]);
  },
);

test("a shallow clone's site says so, and calls no entry unlanded", ({ repo, folder }) => {
  repo.unhooked.commitEntry("INC-A");
  repo.git("clone", "-q", "--depth=1", `file://${repo.dir}`, join(folder, "shallow"));
  const shallow = new Repo(join(folder, "shallow"));
  expect(shallow.tryCli("site", "--out", "../site")).toExit(0, "git fetch --unshallow");
  expect(shallow.read("../site/entries/INC-A.html")).not.toContain("Not landed");
});

test("a rule's page has its text, from the cache too", async ({ repo }) => {
  repo.write({ ".agents/rules/logs.md": "Rotate the logs.\n" });
  await untilCacheable(repo);
  for (const out of ["../cold", "../warm"]) {
    repo.cli("site", "--out", out);
    expect(repo.sh(`cat ${out}/rules/logs-*.html`)).toContain("<p>Rotate the logs.</p>");
  }
});
