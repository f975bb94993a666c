import { describe, expect, onTestFinished, test } from "vitest";
import { ForgeApi } from "../../../../../src/tools/forges/comments/forge-api.ts";
import { keepComment } from "../../../../../src/tools/forges/comments/keep-comment.ts";
import { githubThread, gitlabThread } from "../../../../../src/tools/forges/comments/threads.ts";
import { startForgeServer, TOKEN } from "../../../../support/forge-server.ts";

async function open(name, { token = TOKEN, seconds = undefined } = {}) {
  const forge = await startForgeServer(name);
  onTestFinished(forge.stop);
  const thread = name === "github" ? githubThread(forge.env, 1) : gitlabThread(forge.env);
  const api = new ForgeApi(thread.api, token, seconds);
  return { forge, thread, keep: (text, isWorthPosting = true) => keepComment(api, thread, { text, isWorthPosting }) };
}

describe.for(["github", "gitlab"])("on %s", (name) => {
  test("a comment starts only with something to read, and is then kept true", async () => {
    const { forge, keep } = await open(name);
    const outcomes = [await keep("Fine", false), await keep("Bad"), await keep("Bad"), await keep("Fine", false)];
    expect(outcomes).toEqual(["not-needed", "posted", "unchanged", "updated"]);
    expect([forge.writes.length, forge.comments.length]).toEqual([2, 1]);
    expect(forge.comments[0].body).toMatch(/-->\n\nFine$/);
  });

  test("ours is found on a middle page, among copies of its marker and other comments of our login", async () => {
    const { forge, keep } = await open(name);
    await keep("First");
    const { body } = forge.comments.pop();
    const others = () =>
      Array.from({ length: 75 }, () => [forge.add("guest", body), forge.add(forge.login, `> ${body}`)]);
    const [, ours] = [others(), forge.add(forge.login, body), others()];
    expect(await keep("Second")).toBe("updated");
    expect(forge.comments.filter((one) => one.body.endsWith("Second"))).toEqual([ours]);
    expect(forge.comments).toHaveLength(301);
  });

  test("two runs that both post leave one comment", async () => {
    const { forge, keep } = await open(name);
    const waiting = [];
    forge.intercept = (method) =>
      method === "POST"
        ? new Promise((resolve) => {
            if (waiting.push(resolve) === 2) for (const release of waiting) release(undefined);
          })
        : undefined;
    await Promise.all([keep("Text"), keep("Text")]);
    expect([waiting.length, forge.comments.map(({ id }) => id)]).toEqual([2, [1]]);
  });
});

test("an app's token, whose login can't be asked for, keeps one comment too", async () => {
  const { forge, keep } = await open("github");
  forge.login = "an-app[bot]";
  await keep("First");
  await keep("Second");
  expect(forge.comments).toEqual([{ id: 1, login: "an-app[bot]", body: expect.stringMatching(/Second$/) }]);
});

test.for([403, 429, 502])("a %i that asks for a short wait is tried again", async (status) => {
  const { forge, keep } = await open("gitlab");
  const answers = [[status, {}, { "retry-after": "0" }]];
  forge.intercept = () => answers.pop();
  expect(await keep("Text")).toBe("posted");
});

test.for([
  [
    "a long rate limit",
    [403, {}, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999" }],
    "rate limit",
    1,
  ],
  ["a limit that stays", [429, {}, { "retry-after": "0" }], "rate limit", 3],
  ["a token that may only read", [403, { message: "Resource not accessible" }], "403", 1],
  ["a server's error", [502, {}], "502", 1],
  ["a redirect", [307, {}, { location: "/elsewhere" }], "307", 1],
  ["a proxy's page", [200, "<html>"], "not answered with JSON", 1],
  ["another API's answer", [200, []], "not what the forge's API gives", 1],
])("posting stops at %s", async ([, answer, words, tries]) => {
  const { forge, keep } = await open("github");
  let posts = 0;
  forge.intercept = (method) => (method === "POST" && ++posts ? answer : undefined);
  await expect(keep("Text")).rejects.toThrow(words);
  expect(posts).toBe(tries);
});

test("a forge that never answers is given up", async () => {
  const { forge, keep } = await open("github", { seconds: 0.01 });
  forge.intercept = () => new Promise(() => undefined);
  await expect(keep("Text")).rejects.toThrow("got no answer (in 0.01 seconds)");
});

test.for(["hush-wrong", "hush\nbroken"])("no failure shows the token %j", async (token) => {
  const { keep } = await open("github", { token });
  await expect(keep("Text")).rejects.toThrow(/^GET (?!.*hush)/s);
});

test("a draft's link carries its branches and its line", async () => {
  const draft = { from: "ledgerline-index/v#1)", into: "v#1)", title: "T", body: "Ledger: none" };
  expect((await open("github")).thread.draftLink(draft)).toMatch(
    /team\/app\/compare\/v%231%29\.\.\.ledgerline-index\/v%231%29\?quick_pull=1&title=T&body=Ledger%3A\+none$/,
  );
  const { searchParams } = new URL((await open("gitlab")).thread.draftLink(draft));
  expect(["source_branch", "description"].map((key) => searchParams.get(`merge_request[${key}]`))).toEqual([
    draft.from,
    draft.body,
  ]);
});
