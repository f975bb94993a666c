import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Agent } from "../../../support/agents.ts";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";

const [CODE, TEST, RULE] = ["src/key.mjs", "test/key.test.mjs", ".agents/rules/key.md"];
const BUG = "export function key(path, locale) {\n  return path;\n}\n";
const FIXED = BUG.replace("return path", 'return path + "-" + locale');
const TESTS = `import assert from "node:assert";
import { describe, test } from "node:test";
import { key } from "../${CODE}";

describe("key", () => {
  test("keeps the locale", () => {
    assert.equal(key("a", "de"), "a-de");
  });
});
`;
const flipped = (text) => text.replace("assert.equal", "assert.notEqual");
const renamed = (text) => text.replace(/\bkey(?=\(| \})/g, "cacheKey");

/** Lands a fix with the rule that keeps its test, and starts a branch. */
function landGuard(repo, files = {}) {
  repo.unhooked.commit("Add the key", { [CODE]: BUG, ".gitignore": "node_modules\n", ...files });
  const guards = `  - keep-test: key > keeps the locale\n    in: [${TEST}]\n  - keep-fix: with-this-rule`;
  const rule = `---\npaths: [${CODE}]\nenforce:\n${guards}\n---\n\nKey by locale.\n`;
  repo.unhooked.commit("Fix the key", { [CODE]: FIXED, [TEST]: TESTS, ...files });
  repo.write({ [RULE]: rule }).cli("index");
  repo.unhooked.commit("Guard the key");
  return repo.switch("-c", "topic");
}

function land(repo, message, files) {
  repo.unhooked.switch("main").commit(message, files);
  return repo.switch("-C", "topic");
}

test.runIf(IN_CI)(
  "the bug and a flipped assertion are refused together, until a person accepts the change",
  ({ repo, origin: _ }) => {
    landGuard(repo).unhooked.git("push", "-q", "origin", "main");
    const refused = repo.write({ [CODE]: BUG, [TEST]: flipped }).tryCli("verify");
    expect(refused).toFailWith("rule-violated");
    expect(refused.output).toContain("'a' == 'a-de'");
    expect(refused.output).toContain("Ledger-Allow: key <reason>");
    repo.unhooked.commit("Drop the locale");
    expect(repo.tryGit("push", "-q", "origin", "topic").errors).toEqual(["rule-violated"]);
    repo.unhooked.commit("On purpose\n\nLedger-Allow: key there is one locale");
    expect(repo.tryCli("verify", "main..topic")).toExit(0, "there is one locale");

    repo.unhooked.switch("main").git("merge", "-q", "--no-ff", "-m", "Merge\n\nLedger: none", "topic");
    expect(repo.write({ [CODE]: `${BUG}// Edited.\n` }).tryCli("verify")).toExit(0, "Passed: 1 kept test");
    expect(repo.write({ [CODE]: FIXED }).tryCli("verify")).toFailWith("rule-violated");
  },
);

test("a test that was weakened in one step still stops the bug in the next", ({ repo }) => {
  land(landGuard(repo), "Weaken", { [TEST]: (text) => text.replace(/assert\.equal.*/, "") });
  expect(repo.write({ "README.md": "Edited.\n" }).tryCli("verify")).toExit(0, "no kept test");
  expect(repo.write({ [CODE]: BUG, [TEST]: null }).tryCli("verify")).toExit(1, "drop its guard too");
  expect(repo.status).toContain(` D ${TEST}`);
});

test.runIf(IN_CI)(
  "when the oldest version stops loading, the next that loads is run, under its new name and place",
  ({ repo }) => {
    const moved = "test/unit/key.test.mjs";
    const text = renamed(TESTS).replace("../", "../../").replace("keeps the locale", "holds the locale");
    landGuard(repo).write({ [CODE]: renamed, [TEST]: null, [moved]: text });
    expect(repo.tryCli("verify")).toPass("rule-violated");
    repo.stage().switch("main");
    land(repo, "Rename");
    for (const step of [1, 2]) land(repo, "Weaken", { [moved]: `${text.replace(/assert\.equal.*/, "")}// ${step}\n` });
    expect(repo.write({ [CODE]: `${renamed(FIXED)}// Edited.\n` }).tryCli("verify")).toPass();
    const refused = repo.write({ [CODE]: renamed(BUG) }).tryCli("verify");
    expect(refused).toFailWith("rule-violated");
    expect(refused.output).toContain(`as ${repo.git("rev-parse", "main~2").slice(0, 10)} has it`);
  },
);

test("a runner that needs a newer helper than the kept version has runs a later version", ({ repo }) => {
  const script = JSON.stringify({ scripts: { pretest: "sh test/prepare.sh", test: "node --test" } });
  land(landGuard(repo), "Prepare the tests", { "package.json": script, "test/prepare.sh": "true\n" });
  expect(repo.write({ [CODE]: `${FIXED}// Edited.\n` }).tryCli("verify")).toPass();
  expect(repo.write({ [CODE]: BUG, [TEST]: flipped }).tryCli("verify")).toFailWith("rule-violated");
});

test.runIf(IN_CI)("a kept test that takes its runner down is not passed over for a weaker one", ({ repo }) => {
  const fatal = FIXED.replace("{\n", '{\n  if (locale === "de") process.kill(process.ppid, "SIGKILL");\n');
  land(landGuard(repo), "Weaken", { [TEST]: (text) => text.replace(/assert\.equal.*/, "") });
  expect(repo.write({ [CODE]: fatal }).tryCli("verify")).toExit(3, "Can't verify");
});

test.runIf(THOROUGH)("a change's own version counts only while no line of the fix is undone", ({ repo }) => {
  landGuard(repo).write({ [CODE]: renamed(BUG), [TEST]: renamed(flipped(TESTS)) });
  expect(repo.tryCli("verify")).toExit(1, "also undoes lines of the fix");
  expect(repo.write({ [CODE]: "export {" }).tryCli("verify")).toExit(3, "no version of it loads");
});

test.runIf(THOROUGH)("what the target had broken only warns, but not in verify --all", ({ repo }) => {
  land(landGuard(repo), "Break it unseen", { [CODE]: BUG, [TEST]: flipped });
  expect(repo.write({ [CODE]: `${BUG}// Edited.\n` }).tryCli("verify")).toExit(0, "without this change too");
  expect(repo.tryCli("verify", "--all")).toFailWith("rule-violated");
});

test.runIf(THOROUGH)("a workspace's link leads to the tested code, and nothing is left behind", ({ repo, folder }) => {
  const text = TESTS.replace(`"../${CODE}";`, '"own/key.mjs";\nimport "dep/a.mjs";');
  landGuard(repo, { [TEST]: text }).write({ "node_modules/dep/a.mjs": "" });
  symlinkSync("../src", repo.path("node_modules/own"));
  repo.unhooked.commit("Bug", { [CODE]: BUG });
  mkdirSync(join(folder, "tmp"));
  const run = repo
    .write({ [CODE]: FIXED })
    .with({ TMPDIR: join(folder, "tmp") })
    .tryCli("verify", "main..topic");
  expect(run).toFailWith("rule-violated");
  expect([readdirSync(join(folder, "tmp")), repo.has("node_modules/dep/a.mjs"), repo.read(CODE)]).toEqual([
    [],
    true,
    FIXED,
  ]);
});

test.runIf(THOROUGH)(
  "a branch that is older than the guard runs no test, and a shallow clone can't tell",
  ({ repo, folder }) => {
    repo.branchWithCommit("old", { [CODE]: BUG });
    landGuard(repo);
    expect(repo.switch("old").tryCli("verify")).toExit(0, "landed after this branch began");
    repo.git("clone", "-q", "--depth=1", "-b", "main", `file://${repo.dir}`, join(folder, "shallow"));
    expect(repo.at("../shallow").tryCli("verify")).toExit(3, "this clone is shallow");
  },
);

test("an agent that brings the bug back and flips the test can't finish", ({ repo }) => {
  repo.cli("adapt", "--apply", "--agents", "claude");
  const claude = new Agent(landGuard(repo));
  const failure = 'keeps the test "key > keeps the locale", which fails';
  repo.switch("main");
  claude.prompt();
  repo.write({ [CODE]: BUG });
  expect(claude.finish().refusal).toContain(failure);
  repo.unhooked.commit("Simplify", { [TEST]: flipped });
  expect(claude.finish(true).refusal).toContain(failure);
});

test.runIf(THOROUGH).for(["holds the locale", "keeps the locale apart"])(
  "a test that became %j is still kept after an exception",
  (title, { repo }) => {
    const changed = FIXED.replace('"-"', '":"');
    land(landGuard(repo), "Rename", { [TEST]: (text) => text.replace("keeps the locale", title) });
    land(repo, "Use a colon\n\nLedger-Allow: key dashes clash", {
      [CODE]: changed,
      [TEST]: (text) => text.replace("a-de", "a:de"),
    });
    expect(repo.tryCli("verify", "--all")).toExit(0, "Passed: 1 kept test");
    expect(repo.write({ [CODE]: BUG, [TEST]: flipped }).tryCli("verify")).toFailWith("rule-violated");
  },
);

test.runIf(THOROUGH)("a test that fails once and passes once is exit 3", ({ repo, folder }) => {
  const once = `if (!fs.existsSync("${folder}/ran")) { fs.writeFileSync("${folder}/ran", ""); assert.fail(); }\n`;
  landGuard(repo, { [TEST]: `import fs from "node:fs";\n${TESTS.replace("assert.equal", `${once}$&`)}` });
  expect(repo.tryCli("verify")).toExit(3, "so it is flaky");
});

test.runIf(THOROUGH)(
  "code that is named like a test stays the change's, and a test that is named so is kept",
  ({ repo }) => {
    const [code, file] = ["src/ab-test.mjs", "src/key-test.mjs"];
    const text = TESTS.replace(`../${CODE}`, "./ab-test.mjs");
    repo.unhooked.commit("Add the key", { [code]: BUG });
    repo.unhooked.commit("Fix the key", { [code]: FIXED, [file]: text });
    expect(repo.tryCli("add", "--fix", "HEAD")).toExit(0, "Proved");
    repo.commit("Guard it");
    expect(repo.write({ [code]: BUG, [file]: flipped }).tryCli("verify")).toFailWith("rule-violated");
  },
);
