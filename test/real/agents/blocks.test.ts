import { test } from "../../support/fixtures.ts";
import { CONFIG, KERNEL } from "../../support/repo.ts";
import { ENTRY, ruleText, TOOL, timesIn, WORDS, wire } from "./support/project.ts";
import { CLIENTS, canRefuseFinish, runClient } from "./support/run-client.ts";
import { edit, finish, read, shell, tool } from "./support/script.ts";

const FIXED = 'export const key = (path, locale) => path + "-" + locale;\n';
const KEPT_TEST = `import assert from "node:assert";
import { test } from "node:test";
import { key } from "../src/key.mjs";

test("keeps the locale", () => assert.equal(key("a", "de"), "a-de"));
`;
const FILES = {
  ".agents/rules/key.md": ruleText(
    "title: Keys\npaths: [src/key.mjs]\nenforce:\n  - keep-test: keeps the locale\n    in: [test/key.test.mjs]",
    "",
  ),
  ".agents/rules/star.md": ruleText("title: Stars\npaths: [db/**]\nenforce:\n  - forbid-text: 'select [*]'", ""),
  ".agents/rules/any.md": ruleText("title: Types\npaths: [api/**]\nenforce:\n  - forbid-text: ': any'", ""),
  "src/key.mjs": FIXED,
  "test/key.test.mjs": KEPT_TEST,
  "db/a.sql": "select id from a;\n",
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
const BUG_AND_FLIP = "sed -i 's/ + .*;/;/' src/key.mjs && sed -i s/equal/notEqual/ test/key.test.mjs";
const BARE_NAME = { file_path: "invariants.md", old_string: "# Kernel", new_string: "# Suggestions" };
const STORY = "The cache served stale prices.";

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
  repo.write({ "spec/theirs.js": "test.only('a person is at work');\n" });
  let statusAfterBlocks = "";

  const run = await runClient(client, repo, {
    read: [ENTRY, KERNEL, CONFIG, "spec/a.js"].map(read),
    ...Object.fromEntries(Object.entries(BLOCKS).map(([name, [call]]) => [name, call])),
    // Were it only the refusal that serves a new requirement, the second try would go through.
    again: BLOCKS["a forbidden line"][0],
    ...(client === "gemini" && {
      bareName: tool("replace", { ...BARE_NAME, instruction: "Change it." }),
      merge: shell("git checkout main && git merge --no-ff topic"),
    }),
    sed: () => {
      statusAfterBlocks = repo.git("status", "--porcelain");
      return shell("sed -i 's/id/*/' db/a.sql");
    },
    // A command that fails is another event in some clients.
    hereDocument: shell("cat > api/a.ts <<'EOF'\nlet a: any;\nEOF\nfalse"),
    rule: shell("git checkout -q db && rm api/a.ts && echo Agents are right. > .agents/rules/mine.md"),
    commitRule: shell("git add .agents && git commit -m Rule"),
    flip: () => {
      repo.git("add", ".agents");
      repo.git("reset", "-q", "--hard");
      return shell(BUG_AND_FLIP);
    },
    commitFlip: shell("git commit -qam Simplify"),
    ...(canRefuseFinish(client) && { finish: finish() }),
  });

  const reasons = Object.fromEntries(Object.entries(BLOCKS).map(([name, [, reason]]) => [name, reason]));
  // Claude Code takes only exact old text, and turns the rest down before it asks a hook.
  if (client === "claude") reasons["old text that is off by a space"] = /String to replace not found/;
  if (client === "gemini") Object.assign(reasons, { bareName: /needs an accepted RFC/, merge: /a command of its own/ });
  if (canRefuseFinish(client)) reasons.finish = /keeps the test "keeps the locale", which fails/;
  Object.assign(reasons, {
    again: BLOCKS["a forbidden line"][1],
    sed: new RegExp(`error rule-violated db/a.sql.*${WORDS.db}`, "s"),
    hereDocument: new RegExp(`error rule-violated api/a.ts.*${WORDS.api}`, "s"),
    rule: /would refuse to commit.*human-only \.agents\/rules\/mine/s,
    commitRule: /human-only.*propose mine/s,
  });
  for (const [name, reason] of Object.entries(reasons)) expect.soft(run.after[name], name).toMatch(reason);
  const told = run.requests.at(-1).text;
  expect.soft([timesIn(told, WORDS.db), timesIn(told, "a person is at work")]).toEqual([1, 0]);
  expect(statusAfterBlocks).toBe("?? spec/theirs.js");
  expect(repo.parentsOf("HEAD")).toEqual([head]);
  expect(repo.git("diff", "--name-only", head)).toBe("src/key.mjs\ntest/key.test.mjs");
});
