import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testFailureExcerpt } from "../../src/core/verify/command-output.ts";
import { findTestSetup, holdsTests, runTests } from "../../src/core/verify/runners/registry.ts";
import { listFiles, readText } from "../../src/lib/system/read.ts";
import { runProjectCommand } from "../../src/lib/system/shell.ts";
import { linkPackages, RUNNER_ENV, RUNNER_PROJECTS } from "./support/runner-projects.ts";

/** A sample project with its fix, in a folder of a checkout whose path needs quoting. */
function checkOut(project) {
  const folder = mkdtempSync(join(tmpdir(), "it's a checkout "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, "app", path)), { recursive: true });
      writeFileSync(join(folder, "app", path), text);
    }
  };
  write({ ...project.files, [project.codeFile]: project.fix, [project.testFile]: project.test });
  linkPackages(project, folder);
  const env = { ...RUNNER_ENV, HOME: join(folder, ".git") };
  const run = (command, within, options) =>
    runProjectCommand(command, join(folder, within), { ...options, env: { ...env, ...options.env } });
  const configured = (project.tests ?? []).map((entry) => ({ ...entry, in: "app" }));
  const runWith = async (changed, { files = [project.testFile], names, setup, timeout = 300_000 } = {}) => {
    write(changed);
    const found = await findTestSetup(configured, `app/${files[0]}`, async (path) => readText(join(folder, path)));
    expect(found).toMatchObject({ runner: project.runner, in: "app" });
    const wanted = { files: files.map((file) => `app/${file}`), names };
    return runTests({ folder, run }, { ...found, ...setup }, wanted, timeout);
  };
  return { runWith, listFiles: () => listFiles(join(folder, "app")) };
}

function outcomesOf(ran) {
  expect(ran, JSON.stringify(ran)).toMatchObject({ kind: "ran", unloaded: [] });
  return Object.fromEntries(ran.results.map(({ name, outcome }) => [name, outcome]));
}

test.each(Object.keys(RUNNER_PROJECTS))("%s tells passed, failed, skipped, absent and unloaded apart", async (name) => {
  const project = RUNNER_PROJECTS[name];
  const { kept, passing, skipped } = project.names;
  const { runWith, listFiles } = checkOut(project);
  const [before, file] = [listFiles(), `app/${project.testFile}`];
  expect(holdsTests([], project.testFile, project.test)).toBe(true);
  expect(holdsTests([], project.codeFile, project.fix)).toBe(false);

  expect(outcomesOf(await runWith({}))).toEqual({ [kept]: "passed", [passing]: "passed", [skipped]: "skipped" });
  expect(outcomesOf(await runWith({}, { names: ["nothing"] }))).not.toHaveProperty("nothing");

  const onBug = await runWith({ [project.codeFile]: project.bug });
  expect(outcomesOf(onBug)).toEqual({ [kept]: "failed", [passing]: "passed", [skipped]: "skipped" });
  const failure = onBug.results.find((one) => one.name === kept);
  expect(failure.file).toBe(file);
  expect(testFailureExcerpt(failure.message).join("\n")).toContain(":fr");

  const unloaded = [{ file, message: expect.stringMatching(/error|undefined|parse/i) }];
  expect(await runWith({ [project.codeFile]: project.broken })).toEqual({ kind: "ran", results: [], unloaded });
  expect(
    listFiles().filter((path) => !before.includes(path) && !/^(?:Cargo.lock|out\/|node_modules\/)/.test(path)),
  ).toEqual([]);
});

describe.each(["vitest", "jest", "mocha", "node"])("%s", (name) => {
  const project = RUNNER_PROJECTS[name];

  test("a file that doesn't load hides no other, and a failed hook fails its tests", async () => {
    const hook = { mocha: "before", node: 'require("node:test").before' }[name] ?? "beforeAll";
    const text = project.test
      .replace("{ describe, it } from", "{ beforeAll, describe, it } from")
      .replace('"cache", () => {', `$&\n${hook}(() => { throw new Error("no database"); });`);
    const changed = { "test/a b.test.js": text, "test/broken.test.js": 'require("./gone.js");' };
    const ran = await checkOut(project).runWith(changed, { files: Object.keys(changed) });
    expect(ran.unloaded).toEqual([{ file: "app/test/broken.test.js", message: expect.stringContaining("gone.js") }]);
    expect(ran.results).toContainEqual(expect.objectContaining({ name: project.names.kept, outcome: "failed" }));
  });
});

test.each([
  ["vitest", { "vitest.config.mjs": 'export default { test: { exclude: ["test/**"] } };' }],
  ["jest", { "jest.config.js": 'module.exports = { testPathIgnorePatterns: ["/test/"] };' }],
  ["go", { "cache/cache_test.go": `//go:build never\n\n${RUNNER_PROJECTS.go.test}` }],
  ["cargo", { "Cargo.toml": `${RUNNER_PROJECTS.cargo.files["Cargo.toml"]}autotests = false\n` }],
])("%s: a file that the config leaves out is unloaded", async (name, changed) => {
  const unloaded = [{ message: expect.stringContaining("this file out") }];
  expect(await checkOut(RUNNER_PROJECTS[name]).runWith(changed)).toMatchObject({ results: [], unloaded });
});

test("vitest writes no snapshot, though its config asks for it", async () => {
  const { runWith, listFiles } = checkOut(RUNNER_PROJECTS.vitest);
  const ran = await runWith({
    "vitest.config.mjs": "export default { test: { update: true } };",
    "test/cache.test.js":
      'import { expect, it } from "vitest";\nit("is as before", () => expect(1).toMatchSnapshot());',
  });
  expect(outcomesOf(ran)).toEqual({ "is as before": "failed" });
  expect(listFiles().filter((path) => path.endsWith(".snap"))).toEqual([]);
});

test("go runs again the tests that a panic or an exit hid", async () => {
  const first =
    'import "os"\nfunc TestExits(t *testing.T) { os.Exit(1) }\nfunc TestPanics(t *testing.T) { panic("no") }';
  const text = RUNNER_PROJECTS.go.test.replace('import "testing"', `$&\n${first}`);
  expect(outcomesOf(await checkOut(RUNNER_PROJECTS.go).runWith({ "cache/cache_test.go": text }))).toEqual({
    TestExits: "failed",
    TestPanics: "failed",
    TestKeepsTheLocale: "passed",
    TestStartsWithThePage: "passed",
    TestExpires: "skipped",
  });
});

test("cargo gives each inline test to its own file", async () => {
  const tests = (body) => `#[cfg(test)]\nmod t {\n    #[test]\n    fn ok() { ${body} }\n}\n`;
  const changed = { "src/lib.rs": `pub mod cache;\n${tests("")}`, "src/cache.rs": tests('panic!("no")') };
  expect(
    (await checkOut(RUNNER_PROJECTS.cargo).runWith(changed, { files: Object.keys(changed) })).results,
  ).toMatchObject([
    { file: "app/src/lib.rs", name: "t > ok", outcome: "passed" },
    { file: "app/src/cache.rs", name: "t > ok", outcome: "failed" },
  ]);
});

test("a throw in tape fails its test, and makes no later test absent", async () => {
  const { runWith } = checkOut(RUNNER_PROJECTS.tape);
  const ran = await runWith({ "src/cache.js": "exports.key = () => null.page;" });
  expect(outcomesOf(ran)).toEqual({ "keeps the locale": "failed" });
  expect(await runWith({}, { names: ["starts with the page"] })).toMatchObject({ kind: "unrun" });
});

test("nothing is learned from a runner that is missing, hangs, or leaves an old report or half of one", async () => {
  const { runWith } = checkOut(RUNNER_PROJECTS.junit);
  expect(await runWith({})).toMatchObject({ kind: "ran" });
  for (const [run, cause, timeout] of [
    ["true", "no report"],
    ["echo '<testsuite><testcase name=\"a\"/>' > out/tests.xml", "part of one"],
    ["no-such-runner", "not found"],
    ["sleep 600", "did not end", 100],
  ]) {
    expect(await runWith({}, { setup: { run }, timeout })).toMatchObject({ cause: expect.stringContaining(cause) });
  }
});
