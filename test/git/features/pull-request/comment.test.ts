import { onTestFinished } from "vitest";
import { expect, THOROUGH, test } from "../../../support/fixtures.ts";
import { runBesideServer, startForgeServer, TOKEN } from "../../../support/forge-server.ts";
import { CLI, entryPath, entryText } from "../../../support/repo.ts";

/** A pull request from "topic", whose event never holds a description. */
async function openRequest(repo, files) {
  const forge = await startForgeServer("github");
  onTestFinished(forge.stop);
  const base = { ref: "main", sha: repo.head };
  forge.request.head = repo.unhooked.branchWithCommit("topic", files);
  const request = { number: 1, base, head: { ref: "topic", sha: forge.request.head } };
  const home = repo.at(repo.home).write({ "event.json": JSON.stringify({ pull_request: request }) });
  const env = { ...forge.env, GITHUB_EVENT_NAME: "pull_request_target", GITHUB_EVENT_PATH: home.path("event.json") };
  const comment = (token = TOKEN) =>
    runBesideServer(repo.with({ ...env, LEDGERLINE_COMMENT_TOKEN: token }), process.execPath, [CLI, "comment"]);
  return { forge, comment };
}

test("a refusal's comment gives the line, and stops saying so once the description has it", async ({ repo }) => {
  const { forge, comment } = await openRequest(repo);
  expect(await comment()).toExit(0, "Posted");
  expect(forge.comments[0].body).toMatch(
    /refused[\s\S]*into the description, in place of any "Ledger:" line\n\n```\nLedger: none\n/,
  );
  forge.request.body = "Ledger: none";
  expect(await comment()).toExit(0, "Updated");
  expect(forge.comments.map(({ body }) => /passes\n\nNothing is left/.test(body))).toEqual([true]);
});

test.runIf(THOROUGH)("a run that is late, or overtaken, or may not write, leaves nothing wrong", async ({ repo }) => {
  const { forge, comment } = await openRequest(repo);
  const { head } = forge.request;
  forge.request.head = "0".repeat(40);
  expect(await comment()).toExit(0, "left to the run for that change");
  forge.request = { ...forge.request, head, body: "Ledger: none" };
  expect(await comment()).toExit(0, "nothing to read");
  expect(await comment("wrong")).toExit(3, "changes no verdict");
  expect(forge.writes).toEqual([]);

  forge.request.body = "";
  forge.intercept = (method) => {
    if (method === "POST") forge.request.body = "Ledger: none";
  };
  expect(await comment()).toExit(0, /Posted.*Updated/s);
  repo.sh("git rev-parse topic > .git/shallow");
  expect(await comment()).toExit(0, "Updated");
  expect(forge.comments.map(({ body }) => /no verdict[\s\S]*shallow/.test(body))).toEqual([true]);
});

test.runIf(THOROUGH)("a large import fits, with five entries in view", async ({ repo }) => {
  const ids = Array.from({ length: 40 }, (_, at) => `INC-${at}`);
  const files = Object.fromEntries(ids.map((id) => [entryPath(id), entryText(id, {}, "@a é ".repeat(400))]));
  const { forge, comment } = await openRequest(repo, files);
  expect(await comment()).toExit(0, "Posted");
  const [open, folded] = forge.comments[0].body.split("<details>");
  expect(open.match(/^#### /gm)).toHaveLength(5);
  expect(folded).toMatch(/left out for size\.\n\n<\/details>/);
});

test.runIf(THOROUGH)("only the comment's Node starts with a company's own certificates", ({ repo }) => {
  const home = repo.at(repo.home).write({ "tell.cjs": "console.log(process.env.NODE_EXTRA_CA_CERTS);" });
  const job = repo.with({ NODE_EXTRA_CA_CERTS: "ours.pem", NODE_OPTIONS: `--require ${home.path("tell.cjs")}` });
  const seenBy = (command) => job.run(".ledgerline/bin/ledgerline", [command]).stdout.split("\n")[0];
  expect(["comment", "list"].map(seenBy)).toEqual(["ours.pem", "undefined"]);
});
