import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, IN_CI, THOROUGH, test } from "../../../support/fixtures.ts";
import { holds } from "../../../support/properties.ts";
import { CHECKOUT, CLI } from "../../../support/repo.ts";

const RULE = ".agents/rules/key.md";
const ruleText = (yaml) => `---\n${yaml}\n---\n\nKey by locale.\n`;
const CODE = "src/key.sh";
const TEST = "test/key.sh";
const BUG = 'key() { echo "$1"; }\n';
const FIXED = 'key() { echo "$1-$2"; }\n';
const TESTS = `. ./${CODE}\ntest_locale() {\n  [ "$(key a de)" = a-de ]\n}\ntest_locale\n`;

function commitFix(repo, files = { [CODE]: FIXED, [TEST]: TESTS }) {
  repo.unhooked.commit("Add the key", { [CODE]: BUG });
  return repo.unhooked.commit("Fix the key", files);
}

/** The same repository with a temporary folder of its own, and what is left in that. */
function withTemporary(repo, folder) {
  mkdirSync(join(folder, "tmp"));
  return [repo.with({ TMPDIR: join(folder, "tmp") }), () => readdirSync(join(folder, "tmp"))];
}

const isRunning = (repo, pid) => /^[^Z]/.test(repo.run("ps", ["-o", "stat=", "-p", pid]).stdout.trim());

test.runIf(IN_CI)("one command makes a fix a proved guard, and the bug can't come back", ({ repo, origin }) => {
  const fix = commitFix(repo);
  const id = repo.cli("add", "--title", "Key missed the locale");
  const promote = (command) =>
    repo.tryCli("promote", id, "--rule", "Key by locale.", "--fix", fix, "--verify", command);
  const before = repo.status;
  expect(promote("true")).toExit(1, /passes without the fix[\s\S]*Nothing was written/);
  expect(repo.status).toBe(before);

  const promoted = promote(`sh ${TEST}`);
  expect(promoted).toExit(0, "Proved: ");
  expect(repo.cli("show", promoted.stdout.trim())).toContain("Proved against");
  repo.commit("Guard it");
  expect(repo.tryGit("push", "-q")).toPass();
  repo.switch("-c", "topic").commit("Simplify", { [CODE]: BUG });
  expect(repo.tryGit("push", "-q", origin.dir, "topic")).toFailWith("rule-violated");
  expect(repo.switch("main").tryCli("verify", "--range", "main..topic")).toFailWith("rule-violated");
});

/** A landed rule whose command runs the fix's test. */
function landGuard(repo) {
  const fix = commitFix(repo, { [CODE]: FIXED, [TEST]: `echo chatter\n${TESTS}` });
  const id = repo.cli("add", "--title", "Key");
  expect(repo.tryCli("promote", id, "--rule", "By locale.", "--fix", fix, "--verify", `sh ${TEST}`)).toExit(
    0,
    "Proved: ",
  );
  repo.commit("Guard it");
  return repo.tryGit("push", "-q");
}

test.runIf(THOROUGH)("commands run on the pushed commit, whatever the working tree holds", ({ repo, origin: _ }) => {
  expect(landGuard(repo).stderr).not.toContain("chatter");
  repo.commit("Bug", { [CODE]: BUG });
  repo.write({ [CODE]: FIXED, [RULE]: null });
  expect(repo.tryGit("push", "-q")).toExit(1, "chatter");
  repo.git("checkout", RULE);
  expect(repo.tryCli("verify", "--range", "origin/main..HEAD")).toFailWith("rule-violated");
  repo.commit("Fix", { [CODE]: `${FIXED}# Again.\n` });
  expect(repo.write({ [CODE]: BUG }).tryGit("push", "-q")).toPass();
});

test.runIf(THOROUGH)(
  "a moved test lands once its command has followed it, and still shows the bug",
  ({ repo, origin: _ }) => {
    landGuard(repo);
    repo.switch("-c", "topic").git("mv", "test", "tests");
    repo.commit("Move");
    const push = () => repo.tryGit("push", "-q", "origin", "topic");
    const range = () => repo.tryCli("verify", "--range", "main..HEAD");
    expect(push()).toFailWith("rule-violated");
    repo.cli("rule", "edit", "key", "--guard", "2", "--verify", "sh tests/key.sh");
    repo.commit("Follow", { [CODE]: `${FIXED}# Edited.\n` });
    expect(push()).toPass();
    expect(range()).toExit(0, "Passed: 1 command");
    repo.commit("Bug", { [CODE]: BUG });
    expect(range()).toFailWith("rule-violated");
  },
);

test.runIf(THOROUGH)(
  "required code may move with its rule, and an excused last match leaves the lesson unguarded",
  ({ repo }) => {
    const fix = commitFix(repo, { [CODE]: FIXED });
    const id = repo.cli("add", "--title", "Key");
    const promote = (...flags) => repo.tryCli("promote", id, "--rule", "By locale.", "--fix", fix, ...flags);
    expect(promote("--forbid-text", "key() {")).toExit(1, "write: key\\(\\) \\{");
    expect(promote("--verify", "sh test/kye.sh")).toExit(1, "names test/kye.sh, which was not found");
    expect(promote("--require-text", "1-")).toExit(0, "start it with: (?<!#.*)");
    repo.commit("Guard it");
    repo.write({ [CODE]: ". lib/key.sh\n", "lib/key.sh": FIXED });
    expect(repo.tryCommit("Move")).toFailWith("rule-violated");
    repo.cli("rule", "edit", "key", "--guard", "1", "--in", "lib");
    expect(repo.tryCommit("Move")).toPass();
    expect(repo.tryCommit("Drop\n\nLedger-Allow: key no locales", { "lib/key.sh": BUG })).toExit(
      0,
      "now keeps nothing",
    );
    expect(repo.tryCli("stats", "--format", "json").json.protection).toMatchObject({ guarded: 0, written: 1 });
  },
);

test.runIf(IN_CI)("a guard whose file has gone since the fix is proved only once it reaches today's", ({ repo }) => {
  const fix = commitFix(repo, { [CODE]: FIXED });
  repo.unhooked.commit("Move", { [CODE]: null, "lib/key.sh": FIXED });
  const id = repo.cli("add", "--title", "Key", "--rule", "By locale.");
  const promote = (...flags) => repo.tryCli("promote", id, "--fix", fix, "--require-text", "1-", ...flags);
  expect(promote()).toExit(1, `reaches no file today, since ${CODE} went away`);
  expect(promote("--in", CODE, "--in", "lib/key.sh")).toExit(0, `"${CODE}" matches no file`);
  repo.commit("Guard it");
  expect(repo.tryCommit("Bug", { "lib/key.sh": BUG })).toFailWith("rule-violated");
});

test("an agent's guard is a proposal, with samples from the fix", ({ repo }) => {
  const fix = commitFix(repo);
  const id = repo.cli("add", "--title", "Key", "--rule", "Key by locale.");
  const agent = repo.with({ CLAUDE_CODE_CHILD_SESSION: "1" });
  expect(agent.tryCli("promote", id, "--fix", fix, "--forbid-text", 'echo "\\$1"')).toExit(
    0,
    /Proved: .agents\/proposals\/key.md.*This is a proposal/s,
  );
  expect(repo.read(".agents/proposals/key.md")).toMatch(/catches:.*\$1.*spares:.*\$1-\$2/s);
  expect(repo.tryCli("rule", "prove", "key", "--fix", `${fix}~..${fix}`, "--format", "json").json).toMatchObject({
    proved: true,
    guards: [{ kind: "forbid-text", fix: { verdict: "accepts" }, undoing: { verdict: "refuses", path: CODE } }],
  });
});

test.runIf(THOROUGH)("what shows nothing is not a proof", ({ repo }) => {
  const fix = commitFix(repo);
  const prove = (yaml, typed = fix, ...flags) =>
    repo.write({ [RULE]: ruleText(yaml) }).tryCli("rule", "prove", "key", "--fix", typed, ...flags);
  const runs = `enforce:\n  - verify: sh ${TEST}`;
  expect(prove(runs)).toExit(1, `deletes a test. Add: --keep ${TEST}`);
  expect(prove(runs, fix, "--keep", "test")).toExit(0, "Proved");
  expect(prove(`enforce:\n  - verify: grep -q 1- ${CODE} || no-such-runner`, fix, "--keep", "test")).toExit(
    1,
    "could not start",
  );
  expect(prove(`paths: [docs]\n${runs}\n  - require-text: locale\n    in: [test]`)).toExit(1, "No command would run");
  expect(prove("enforce:\n  - forbid: [edit]")).toExit(1, "refuses the fix itself");
  expect(prove("enforce:\n  - forbid: [delete]\n    level: warn")).toExit(1, "only gets a warning");
  expect(prove(`paths: [docs]\n${runs}`)).toExit(2, "doesn't reach");
  expect(prove(runs, repo.git("rev-list", "--max-parents=0", "HEAD"))).toExit(2, "root commit");
  const merge = repo.git("commit-tree", "-m", "Merge", "-p", `${fix}~`, "-p", fix, `${fix}^{tree}`);
  expect(prove(runs, merge)).toExit(1, "deletes a test");
});

test("no link or editable install leads back to the working tree, which stays as it is", ({ repo }) => {
  repo.unhooked.commit("Ignore", { ".gitignore": "node_modules\n.venv\n" });
  const fix = commitFix(repo, { [CODE]: FIXED });
  repo.write({ "src/node_modules/dep/a": "", ".venv/pyvenv.cfg": "", ".venv/lib/key.pth": `${repo.path("src")}\n` });
  mkdirSync(repo.path("node_modules"));
  symlinkSync("../src", repo.path("node_modules/relative"));
  symlinkSync(repo.path("src"), repo.path("node_modules/absolute"));
  const ways = ["node_modules/relative", "node_modules/absolute", "$(cat .venv/lib/key.pth)", "$PROJECT_SOURCE"];
  const guards = ways.map((way) => `  - verify: rm src/node_modules/dep/a && grep -q 1- ${way}/key.sh`);
  repo.write({ [RULE]: ruleText(`enforce:\n${guards.join("\n")}`), [CODE]: `${FIXED}# Unsaved.\n` });
  const before = repo.status;
  const { json } = repo
    .with({ PROJECT_SOURCE: repo.path("src") })
    .tryCli("rule", "prove", "key", "--fix", fix, "--format", "json");
  expect(json.guards.map((guard) => [guard.fix.verdict, guard.undoing.verdict])).toEqual(
    ways.map(() => ["accepts", "refuses"]),
  );
  expect(json.notes[0]).toContain(`Uncommitted changes are no part of the proof, and were left as they are: ${CODE}`);
  expect([repo.status, repo.has("src/node_modules/dep/a")]).toEqual([before, true]);
});

test.runIf(THOROUGH)(
  "a hang counts as failing, and neither it nor Ctrl-C leaves anything",
  async ({ repo: plain, folder }) => {
    const [repo, leftovers] = withTemporary(plain, folder);
    const fix = commitFix(repo, { [CODE]: FIXED });
    const hang = `grep -q 1- ${CODE} || { sleep 600 & echo $! > ${folder}/pid; [ -z "$EXPIRE" ] || kill -USR2 $PPID; wait; }`;
    repo.write({ [RULE]: ruleText(`enforce:\n  - verify: '${hang}'`) });
    const sleeper = () => (repo.has("../pid") ? repo.read("../pid").trim() : "");
    const expiring = repo.with({ EXPIRE: "yes", NODE_OPTIONS: `-r "${CHECKOUT}/test/support/hour-passes.cjs"` });
    const proof = expiring.tryCli("rule", "prove", "key", "--fix", fix, "--timeout", "3600");
    expect(proof).toExit(0, "timed out after 3600 s");
    expect(leftovers()).toEqual([]);
    await expect.poll(() => isRunning(repo, sleeper())).toBe(false);

    repo.write({ "../pid": null });
    const child = spawn(process.execPath, [CLI, "rule", "prove", "key", "--fix", fix], {
      cwd: repo.dir,
      env: repo.env,
    });
    await expect.poll(sleeper).not.toBe("");
    child.kill("SIGINT");
    expect((await once(child, "exit"))[0]).toBe(3);
    expect(leftovers()).toEqual([]);
    await expect.poll(() => isRunning(repo, sleeper())).toBe(false);
  },
);

test.runIf(THOROUGH)(
  "a new command that fails can't be pushed by its author, and is not run by anyone else",
  ({ repo, colleague }) => {
    const rule = ruleText("paths: [db]\nenforce:\n  - verify: 'touch ../ran; ! grep -r error db'");
    colleague
      .switch("-c", "theirs")
      .write({ [RULE]: rule, "db/old": "error one\n" })
      .cli("index");
    colleague.commit("Add the rule");
    colleague.git("push", "-q", "origin", "theirs");
    repo.git("fetch", "-q");
    expect(repo.switch("theirs").tryGit("push", "-q", "origin", "theirs:copy")).toExit(
      0,
      "not committed in this checkout",
    );
    expect(repo.tryCli("verify", "--range", "main..theirs")).toExit(0, "No verify command applies");
    expect(repo.has("../ran")).toBe(false);

    repo.switch("-c", "mine", "main").commit("Add the rule", { [RULE]: rule, "db/old": "error one\n" });
    expect(repo.tryGit("push", "-q", "origin", "mine")).toFailWith("rule-violated");
  },
);

test.runIf(THOROUGH)("undoing a proved fix is always refused", ({ repo }) => {
  const lines = fc.subarray(["open()", "  open()", "lock()", "close()", "eval(x)"], { minLength: 1 });
  const guard = fc.constantFrom(
    ["--forbid-text", "eval"],
    ["--forbid-match", "eval"],
    ["--require-text", "lock"],
    ["--verify", "! grep -r eval src"],
  );
  const id = repo.cli("add", "--title", "Key");
  repo.unhooked.commit("Record");
  const recorded = repo.head;
  const outcomes = [];
  const property = fc.property(lines, lines, guard, fc.boolean(), (broken, fixed, flags, moves) => {
    repo.git("reset", "-q", "--hard", recorded);
    const text = (some) => `${["a()", "b()", "c()", ...some].join("\n")}\n`;
    repo.unhooked.commit("Bug", { "src/a": text(broken) });
    const fix = repo.unhooked.commit("Fix", moves ? { "src/a": null, "src/b": text(fixed) } : { "src/a": text(fixed) });
    const isProved = repo.tryCli("promote", id, "--rule", "No eval.", "--fix", fix, ...flags).status === 0;
    outcomes.push(isProved);
    if (!isProved) return;
    repo.unhooked.commit("Guard");
    repo.unhooked.git("revert", "--no-edit", fix);
    const gate = flags[0] === "--verify" ? ["verify", "--range"] : ["check"];
    expect(repo.tryCli(...gate, "HEAD~..HEAD").errors).toContain("rule-violated");
  });
  holds(property, THOROUGH ? 80 : 6);
  expect(new Set(outcomes)).toEqual(new Set([true, false]));
});
