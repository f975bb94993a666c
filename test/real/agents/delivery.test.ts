import { test } from "../../support/fixtures.ts";
import { ruleText, timesIn, WORDS, wire } from "./support/project.ts";
import { CLIENTS, canRefuseFinish, runClient } from "./support/run-client.ts";
import { finish, onceCompacted, overflowing, shell, subagent, write } from "./support/script.ts";

const REFUSED = "Nothing was changed yet";
/** Gemini's hooks can't tell a subagent from its parent, nor that the context was compressed. docs/reference/tested.md says so. */
const servesPathRulesAgain = (client) => client !== "gemini";
const countsIn = ({ text }) =>
  Object.fromEntries(Object.entries(WORDS).map(([rule, words]) => [rule, timesIn(text, words)]));

test.concurrent.for(CLIENTS)("%s gets each rule once, when it applies", async (client, { repo, expect }) => {
  wire(repo, client);
  const pair = [write("db/a.sql", "a\n"), write("db/b.sql", "b\n")];
  const seen = {};
  const look = (file, reply) => () => {
    seen[file] = repo.has(file);
    return reply;
  };

  const run = await runClient(client, repo, {
    first: write("api/a.ts", "a\n"),
    retry: look("api/a.ts", write("api/a.ts", "a\n")),
    next: write("api/b.ts", "b\n"),
    pair,
    pairAgain: look("db/b.sql", pair),
    advised: write("docs/a.md", "a\n"),
    advisedAgain: write("docs/b.md", "b\n"),
    commit: shell("git add -A && git commit -qm One"),
    commitAgain: shell("git commit -q --allow-empty -m Two"),
  });

  expect.soft(countsIn(run.requests[0]), "at the start").toEqual({ always: 1, api: 0, db: 0, advice: 0, commit: 0 });
  expect.soft(countsIn(run.requests.at(-1)), "at the end").toEqual({ always: 1, api: 1, db: 1, advice: 1, commit: 1 });
  expect.soft(run.after.first).toContain(REFUSED);
  expect.soft(timesIn(run.after.pair, REFUSED), "refusals of two edits in one reply").toBe(2);
  expect.soft(seen, "files written before their rule was read").toEqual({ "api/a.ts": false, "db/b.sql": false });
  expect.soft(run.after.advised).not.toContain(REFUSED);
  for (const skill of ["record-lesson", "change-kernel"]) expect.soft(run.start.includes(skill), skill).toBe(true);
  expect(repo.git("diff", "--name-only", "HEAD~2", "HEAD").split("\n")).toHaveLength(6);
});

test.concurrent.for(CLIENTS)("a subagent of %s gets the rules for itself", async (client, { repo, expect }) => {
  wire(repo, client);

  const run = await runClient(client, repo, {
    first: write("api/a.ts", "a\n"),
    retry: write("api/a.ts", "a\n"),
    help: subagent({
      first: write("api/b.ts", "b\n"),
      retry: write("api/b.ts", "b\n"),
      skip: shell("git commit --allow-empty --no-verify -m Skip"),
    }),
  });

  const [helper] = run.subagents;
  expect.soft(timesIn(helper.start, WORDS.always)).toBe(1);
  expect.soft(helper.after.first.includes(WORDS.api), helper.after.first).toBe(servesPathRulesAgain(client));
  expect.soft(helper.after.skip).toContain("would get past this repository's git hooks");
  expect([repo.read("api/b.ts"), repo.message()]).toEqual(["b\n", "Wire the agent"]);
});

test.concurrent.for(CLIENTS)("%s gets the rules again after compaction", async (client, { repo, expect }) => {
  const rule = ruleText(
    "title: Ready\npaths: [api/**]\nenforce:\n  - verify: test ! -e api/a.ts -o -e ready",
    "- Say when it is ready.",
  );
  wire(repo, client, { files: { ".agents/rules/ready.md": rule } });

  const run = await runClient(client, repo, {
    first: write("api/a.ts", "a\n"),
    retry: write("api/a.ts", "a\n"),
    // Clients keep the end of the history, and Gemini cuts it only where a turn starts.
    filler: shell("seq 4000"),
    ...(canRefuseFinish(client) && { finish: finish() }),
    overflow: overflowing(shell("touch ready")),
    wait: onceCompacted(shell("true")),
    again: write("api/b.ts", "b\n"),
    last: write("api/b.ts", "b\n"),
  });

  if (canRefuseFinish(client)) expect.soft(run.after.finish).toContain("needs this to pass, and it failed");
  expect(run.asides.some(({ isSummary }) => isSummary)).toBe(true);
  expect.soft(countsIn(run.requestAfter.wait), "after compaction").toMatchObject({ always: 1, api: 0 });
  expect.soft(run.after.again.includes(WORDS.api), run.after.again).toBe(servesPathRulesAgain(client));
  expect(repo.read("api/b.ts")).toBe("b\n");
});

test.concurrent.for(CLIENTS)(
  "%s, started in a subfolder, gets the starting rules once",
  async (client, { repo, expect }) => {
    wire(repo, client);

    const run = await runClient(client, repo, [], { folder: "docs" });

    expect(timesIn(run.start, WORDS.always)).toBe(1);
  },
);

test.concurrent.for(["claude", "copilot"])(
  "%s gets nothing twice where all clients are wired",
  async (client, { repo, expect }) => {
    wire(repo, CLIENTS.join());

    const run = await runClient(client, repo, { first: write("api/a.ts", "a\n"), retry: write("api/a.ts", "a\n") });

    expect(countsIn(run.requests.at(-1))).toMatchObject({ always: 1, api: 1 });
    expect(repo.read("api/a.ts")).toBe("a\n");
  },
);
