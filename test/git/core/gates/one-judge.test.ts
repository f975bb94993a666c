import { describe } from "vitest";
import { Agent } from "../../../support/agents.ts";
import { expect, firstUnlessInCi, test } from "../../../support/fixtures.ts";
import { amendment, CONFIG, editInvariant, entryPath, entryText, KERNEL } from "../../../support/repo.ts";

const A = entryPath("INC-A");
const RULE = ".agents/rules/migrations.md";
const RULE_TEXT = "---\npaths: [db]\nenforce:\n  - forbid: [edit]\n  - forbid-text: DROP\n---\n## Why\nIt ran.\n";
const command = ".ledgerline/bin/ledgerline agent claude";
const rfcFor = (names) => ({ "rfcs/0001-change.md": amendment({ names })["rfcs/0001-change.md"] });
const amend = amendment()[KERNEL];

/** Each case: what is arranged past the hooks, then one edit, and whether the gate refuses its commit. */
const EDITS = {
  "a landed entry is edited": [() => {}, A, entryText("INC-A", {}, "Softened."), true],
  "a forbidden line is added": [() => {}, "db/2.sql", "DROP a;\n", true],
  "the kernel is edited within its RFC": [(repo) => repo.commit("Accept", rfcFor("I3")), KERNEL, amend, false],
  "the kernel is edited outside its RFC": [(repo) => repo.commit("Accept", rfcFor("I4")), KERNEL, amend, true],
  "a landed entry is re-wrapped": [() => {}, A, entryText("INC-A", {}, "The\nstory."), false],
  "a damaged entry is restored": [(repo) => repo.commit("Damage", { [A]: "Gone.\n" }), A, entryText("INC-A"), false],
  "a frozen file is edited": [() => {}, "db/1.sql", "two\n", true],
  "a frozen file's damage is restored": [
    (repo) => repo.commit("Damage", { "db/1.sql": "two\n" }),
    "db/1.sql",
    "one\n",
    false,
  ],
  "a topic has removed the rule": [
    (repo) => repo.switch("-c", "topic").commit("Off", { [RULE]: null }),
    "db/2.sql",
    "DROP a;\n",
    true,
  ],
  "the kernel is edited with no RFC": [() => {}, KERNEL, editInvariant()[KERNEL], true],
  "a person's file is edited": [() => {}, "VERSION", "2\n", true],
};

describe("the agent guard agrees with the gate", () => {
  test.for(firstUnlessInCi(4, Object.keys(EDITS)))("when %s", (name, { repo }) => {
    const [arrange, path, edit, isRefused] = EDITS[name];
    repo.write({ ".claude/settings.json": JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command }] }] } }) });
    repo.write({ [A]: entryText("INC-A"), [RULE]: RULE_TEXT, "db/1.sql": "one\n", [CONFIG]: "humanOnly: [VERSION]\n" });
    repo.commit("Arrange");
    arrange(repo.unhooked);
    const text = typeof edit === "function" ? edit(repo.read(path)) : edit;
    const claude = new Agent(repo);
    // The first try may be refused only to deliver a rule. The second also reads the caches that the first filled.
    const [cold, warm] = [claude.write(path, text), claude.write(path, text)];
    const commit = repo.with({ AI_AGENT: "1" }).tryCommit("Edit\n\nRFC: 1", { [path]: text });
    expect([warm.refusal !== undefined, commit.status !== 0], commit.output).toEqual([isRefused, isRefused]);
    if (isRefused) expect(cold).toEqual(warm);
  });
});

test("rule test lists exactly the commits that the gate refuses", ({ repo }) => {
  repo.commit("Arrange", { [RULE]: RULE_TEXT, "db/1.sql": "one\n" });
  const changes = [
    { "db/1.sql": "two\n" },
    { "db/1.sql": "one\n" },
    { "db/2.sql": "DROP a;\n" },
    { "db/2.sql": null, "db/moved/2.sql": "DROP a;\n" },
    { "elsewhere.sql": "DROP a;\n" },
  ];
  const refused = changes.flatMap((files) =>
    repo.tryCommit("Change", files).status === 0 ? [] : repo.unhooked.commit("Change"),
  );
  expect(refused).toHaveLength(2);
  const listed = repo.tryCli("rule", "test", "migrations", "--format", "json").json.refused;
  expect(listed.map(({ commit }) => commit).reverse()).toEqual(refused);
});
