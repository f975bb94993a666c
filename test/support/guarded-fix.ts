const [CODE, TEST] = ["src/key.mjs", "test/key.test.mjs"];
const BUG = "export function key(path, locale) {\n  return path;\n}\n";
const TESTS = `import assert from "node:assert";
import { test } from "node:test";
import { key } from "../${CODE}";

test("keeps the locale", () => {
  assert.equal(key("a", "de"), "a-de");
});
`;

export const FIX_WITH_TEST = { [CODE]: BUG.replace("return path", 'return path + "-" + locale'), [TEST]: TESTS };
export const BUG_WITH_FLIPPED_TEST = { [CODE]: BUG, [TEST]: TESTS.replace("assert.equal", "assert.notEqual") };

/** Commits fixed code, its test, the rule "key" that keeps the test, and what `adapt` writes for that. */
export function commitGuardedFix(repo) {
  const rule = `---\npaths: [${CODE}]\nenforce:\n  - keep-test: keeps the locale\n    in: [${TEST}]\n---\n\nKey by locale.\n`;
  repo.write({ ...FIX_WITH_TEST, ".agents/rules/key.md": rule }).cli("adapt", "--apply");
  repo.unhooked.commit("Fix the key");
}
