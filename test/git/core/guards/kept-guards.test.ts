import { Agent } from "../../../support/agents.ts";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";

const [CODE, TEST, RULE] = ["src/key.mjs", "test/key.test.mjs", ".agents/rules/key.md"];
const BUG = "export function key(path, locale) {\n  return path;\n}\n";
const FIXED = BUG.replace("return path", 'return path + "-" + locale');
const TESTS = 'test("keeps the locale", () => {\n  assert.equal(key("a", "de"), "a-de");\n});\n';
const KEEP_FIX = "  - keep-fix: with-this-rule\n";

/** Lands a fix with a rule that has no sentence, and starts a branch. */
function landGuard(repo, { files = {}, keepsTest = true } = {}) {
  repo.unhooked.commit("Add the key", { [CODE]: BUG });
  const guards = keepsTest ? `  - keep-test: keeps the locale\n    in: [${TEST}]\n${KEEP_FIX}` : KEEP_FIX;
  repo.write({ [CODE]: FIXED, [TEST]: TESTS, [RULE]: `---\npaths: [${CODE}]\nenforce:\n${guards}---\n`, ...files });
  repo.cli("index");
  repo.unhooked.commit("Fix the key");
  return repo.switch("-c", "topic");
}

test("a lost name warns, and with the fix undone is refused until a person accepts it", ({ repo }) => {
  const renamed = landGuard(repo).tryCommit("Rename", { [TEST]: TESTS.replace("keeps", "holds") });
  expect(renamed).toPass("rule-violated");
  const refused = repo.tryCommit("Simplify", { [CODE]: BUG });
  expect(refused).toFailWith("rule-violated");
  expect(refused.output).toContain(`undoes lines of the fix, in ${CODE}`);
  expect(repo.tryCommit("Simplify\n\nLedger-Allow: key there is one locale")).toPass();
  const report = repo.cli("report", "main..topic");
  expect(report).toContain("Ledgerline: nothing refused, 1 guard not run here\n");
  expect(report).toMatch(/New exceptions\n\n- \*\*key\*\* .*there is one locale/);
});

test.runIf(IN_CI)(
  "a test and its code move unremarked, and the hooks and an audit still guard them there",
  ({ repo }) => {
    const [code, moved] = ["lib/keys.mjs", "spec/keys.mjs"];
    const moves = { [CODE]: null, [code]: FIXED, [TEST]: null, [moved]: TESTS };
    expect(landGuard(repo).switch("main").tryCommit("Move", moves)).toPass();
    repo.commit("Leave a note for the hooks", { "README.md": "Edited.\n" });
    expect(repo.tryCommit("Undo", { [code]: BUG, [moved]: "// Nothing.\n" })).toFailWith("rule-violated");
    repo.unhooked.commit("Undo");
    expect(repo.tryCli("audit")).toFailWith("rule-violated");
    expect(repo.tryCli("rule", "test", "key")).toExit(0, "would have refused 1 of");
    repo.unhooked.commit("Put the fix back", { [code]: FIXED });
    expect(repo.tryCli("audit")).toExit(0);
  },
);

test("an undone fix is told to an agent and a reviewer, and not to a person who commits", ({ repo }) => {
  repo.cli("adapt", "--apply", "--agents", "claude");
  const claude = new Agent(landGuard(repo, { keepsTest: false }));
  const warning = `keeps a fix, and this change undoes lines of it in ${CODE}`;
  const honest = claude.write(CODE, `${FIXED}// Edited.\n`);
  expect([honest.refusal, honest.context?.includes(warning)]).toEqual([undefined, false]);
  const undoing = claude.write(CODE, BUG);
  expect([undoing.refusal, undoing.context]).toEqual([undefined, expect.stringContaining(warning)]);
  const other = claude.with({ session_id: "two" });
  other.prompt();
  expect(repo.tryCommit("Simplify", { [CODE]: BUG })).toPass();
  expect(other.finish().refusal).toContain(warning);
  expect(other.finish(true)).toEqual({});
  expect(repo.tryCli("report", "main..topic")).toExit(0, "Fixes that this change undoes");
  expect(repo.read("AGENTS.md")).not.toMatch(/key\.md|Left out/);
});

test.runIf(THOROUGH)("a test among the code may be renamed, though the fix's commit added its lines", ({ repo }) => {
  const source = (body, name) => `fn key() {\n    ${body}\n}\n\nfn other() {}\n${name && `#[test]\nfn ${name}() {}\n`}`;
  repo.unhooked.commit("Add", { "src/lib.rs": source("path", "") });
  const rule = `---\npaths: [src]\nenforce:\n  - keep-test: keeps_locale\n    in: [src/lib.rs]\n${KEEP_FIX}---\n`;
  landGuard(repo, { files: { "src/lib.rs": source("join(locale)", "keeps_locale"), [RULE]: rule } });
  expect(repo.tryCommit("Rename", { "src/lib.rs": source("join(locale)", "holds") })).toPass("rule-violated");
  expect(repo.tryCommit("Undo", { "src/lib.rs": source("path", "holds") })).toFailWith("rule-violated");
});

test.runIf(THOROUGH)(
  "another test of the same title, and a line of the fix in another file, are not the kept ones",
  ({ repo }) => {
    const [twin, other] = ["test/other.test.mjs", "src/other.mjs"];
    landGuard(repo, { files: { [CODE]: `checkLocale();\n${BUG}`, [twin]: TESTS, [other]: "checkLocale();\n" } });
    expect(repo.tryCommit("Drop the twin", { [twin]: "// Nothing.\n" })).toPass();
    expect(repo.tryCommit("Rename", { [TEST]: TESTS.replace("keeps", "holds"), [other]: "" })).toPass("rule-violated");
  },
);

test.runIf(THOROUGH)("the commands that show a rule name what it keeps, and a kept test can be dropped", ({ repo }) => {
  landGuard(repo);
  for (const command of [
    ["rule", "show", "key"],
    ["why", "key"],
    ["context", "--path", CODE],
  ])
    expect(repo.cli(...command)).toMatch(
      /keeps the locale[\s\S]*the fix that came with this rule|the fix that came with this rule[\s\S]*keeps the locale/,
    );
  expect(repo.tryCli("rule", "scan")).toExit(0, "No kept test was run");
  repo.cli("rule", "edit", "key", "--remove-guard", "keep-test:keeps the locale");
  expect(repo.read(RULE)).toContain(`enforce:\n${KEEP_FIX}---`);
  expect(repo.tryCommit("Drop the test", { [TEST]: null })).toPass();
});

test.runIf(THOROUGH)("a shallow clone lacks the fix, so there a lost name only warns", ({ repo }) => {
  landGuard(repo).unhooked.switch("main").commit("Later", { "README.md": "Edited.\n" });
  repo.git("clone", "-q", "--depth=1", `file://${repo.dir}`, "../shallow");
  const shallow = repo.at("../shallow");
  shallow.write({ [CODE]: BUG, [TEST]: null }).git("add", "-A");
  expect(shallow.tryCli("check")).toPass("rule-violated");
});
