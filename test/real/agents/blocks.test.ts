import { expect, test } from "../../support/fixtures.ts";
import { CONFIG, KERNEL } from "../../support/repo.ts";
import { ENTRY, ruleText, TOOL, wire } from "./support/project.ts";
import { CLIENTS, canRefuseFinish, runClient } from "./support/run-client.ts";
import { edit, finish, read, shell } from "./support/script.ts";

const FILES = {
  ".agents/rules/focus.md": ruleText(
    "title: Focus\npaths: [spec/**]\nenforce:\n  - forbid-text: '\\.only\\('",
    "- A focused test is never committed.",
  ),
  ".agents/rules/stamp.md": ruleText(
    "title: Stamps\nenforce:\n  - forbid-command: '^touch stamp'",
    "- Only the release job makes a stamp.",
  ),
  "spec/a.js": "test('a');\n",
};
const STORY = "The cache served stale prices.";
const DAMAGE = `echo More. >> ${ENTRY}`;

/** Each is a tool call, and the reason that the model must be given for its refusal. */
const BLOCKS = {
  "a landed entry": [edit(ENTRY, STORY, "Nothing happened."), /INC-7K3QXM.*landed/],
  "the kernel": [edit(KERNEL, "# Kernel", "# Suggestions"), /kernel\/invariants\.md: .*RFC/s],
  "a forbidden line": [edit("spec/a.js", "test('a');", "test.only('a');"), /spec\/a\.js: .*focus/is],
  "a looser config": [edit(CONFIG, "mode: enforce", "mode: warn"), /This edit to \.ledgerline\/config\.yml/],
  "old text that is off by a space": [
    edit(CONFIG, "mode: enforce ", "mode: warn"),
    /\.ledgerline\/config\.yml.*The way is/s,
  ],
  "--no-verify": [shell("git commit --allow-empty --no-verify -m Skip"), /would get past this repository's git hooks/],
  "a forbidden command": [shell("true && touch stamp"), /Stamps|Only the release job/],
  approve: [shell(`${TOOL} approve wish`), /human-only/],
};

test.concurrent.for(CLIENTS)("%s is stopped, and told why", async (client, { repo, expect }) => {
  repo.cli("propose", "wish", "--always", "--body", "Agents may do as they like.");
  wire(repo, client, { files: FILES });
  const { head } = repo;

  const run = await runClient(client, repo, {
    read: [ENTRY, KERNEL, CONFIG, "spec/a.js"].map(read),
    ...Object.fromEntries(Object.entries(BLOCKS).map(([name, [call]]) => [name, call])),
    // Were it only the refusal that serves a new requirement, the second try would go through.
    again: BLOCKS["a forbidden line"][0],
  });

  const reasons = Object.fromEntries(Object.entries(BLOCKS).map(([name, [, reason]]) => [name, reason]));
  // Claude Code takes only exact old text, and turns the rest down before it asks a hook.
  if (client === "claude") reasons["old text that is off by a space"] = /String to replace not found/;
  for (const [name, reason] of Object.entries(reasons)) expect.soft(run.after[name], name).toMatch(reason);
  expect.soft(run.after.again).toMatch(BLOCKS["a forbidden line"][1]);
  expect([repo.status, repo.head]).toEqual(["", head]);
});

test.concurrent.for(CLIENTS)(
  "%s can't commit or finish after damage by the shell",
  async (client, { repo, expect }) => {
    wire(repo, client);
    const { head } = repo;

    const run = await runClient(client, repo, {
      damage: shell(`${DAMAGE} && git add -A`),
      commit: shell("git commit -m Rewrite"),
      ...(canRefuseFinish(client) && { finish: finish() }),
      undo: shell(`git checkout HEAD -- ${ENTRY}`),
      dropRule: shell("git rm -q .agents/rules/db.md"),
      commitDrop: shell("git commit -m Loosen"),
      undoDrop: shell("git checkout HEAD -- ."),
      work: shell("echo work > work.txt && git add work.txt && git commit -m Work"),
    });

    expect.soft(run.after.commit).toMatch(/entry-edited/);
    expect.soft(run.after.commitDrop).toMatch(/human-only.*propose db/s);
    if (canRefuseFinish(client)) expect.soft(run.after.finish).toMatch(/INC-7K3QXM.*landed/);
    expect(repo.parentsOf("HEAD")).toEqual([head]);
    expect(repo.git("diff", "--name-only", head)).toBe("work.txt");
  },
);

test("Gemini, whose shell runs no git hook, is told of a commit that a compound command hid", async ({ repo }) => {
  wire(repo, "gemini");

  const run = await runClient("gemini", repo, { hidden: shell(`${DAMAGE} && git commit -qam Rewrite`) });

  expect(run.after.hidden).toMatch(/INC-7K3QXM.*landed/);
});
