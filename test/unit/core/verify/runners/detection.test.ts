import { expect, test } from "vitest";
import { readConfig } from "../../../../../src/core/model/config/read-config.ts";
import {
  findTestSetup,
  holdsTests,
  isRunnerConfig,
  withInlineTests,
} from "../../../../../src/core/verify/runners/registry.ts";

const find = (file, files, configured = []) => findTestSetup(configured, file, async (path) => files[path]);

test.each([
  [{ test: "vitest run --coverage --config a/b.ts src" }, "vitest", "vitest --config a/b.ts"],
  [{ test: "eslint . && nyc --reporter=lcov mocha -R dot -b -r test/env.js test/" }, "mocha", "mocha -r test/env.js"],
  [{ test: 'cross-env A="$A b" jest --watch' }, "jest", 'A="$A b" jest'],
  [
    { pretest: "tsc -b", test: "npm run lint && npm run unit", lint: "xo", unit: "mocha -t 500" },
    "mocha",
    "tsc -b && mocha -t 500",
  ],
  [
    { test: "npm run build && c8 node --import tsx --test test/*.js", build: "tsc" },
    "node",
    "npm run build && node --import tsx --test",
  ],
  [
    { test: "node --experimental-vm-modules node_modules/jest/bin/jest.js" },
    "jest",
    "node --experimental-vm-modules node_modules/jest/bin/jest.js",
  ],
  [{ test: "mocha --ui tdd e2e/", "test:unit": "mocha --ui bdd test/" }, "mocha", "mocha --ui bdd"],
  [{ test: "tape test/*.js | tap-spec" }, "tap", "tape"],
  [{ test: "xo && ava" }, "tap", "ava --tap"],
  [{ test: "npm test && jest" }, "jest", "jest"],
])("the scripts %j", async (scripts, runner, run) => {
  expect(await find("test/a.js", { "package.json": JSON.stringify({ scripts }) })).toEqual({ runner, run, in: "" });
});

test.each([
  ["p/a.test.js", { "p/package.json": "{}", "package.json": '{"devDependencies":{"jest":"1"}}' }, "jest", ""],
  [
    "p/a.test.js",
    { "p/package.json": '{"scripts":{"test":"jest"}}', "p/a.test.js": 'import t from "node:test"' },
    "node",
    "p",
  ],
  ["m/p/a_test.go", { "m/go.mod": "" }, "go", "m"],
  ["c/src/a.rs", { "Cargo.toml": "", "c/Cargo.toml": "" }, "cargo", "c"],
  ["api/tests/test_a.py", { "api/pyproject.toml": "" }, "pytest", "api"],
  ["a.test.js", { "package.json": "{" }, undefined, undefined],
  ["spec/a_spec.rb", {}, undefined, undefined],
])("%s beside %j", async (file, files, runner, folder) => {
  const setup = await find(file, files);
  expect([setup?.runner, setup?.in]).toEqual([runner, folder]);
});

test("a configured entry wins, in its folder", async () => {
  const { tests } = readConfig(
    "tests:\n  - runner: pytest\n    run: uv run pytest\n    in: ./api/\n    files: checks/**\n",
  ).value;
  expect(await find("api/checks/a.py", {}, tests)).toEqual({ runner: "pytest", run: "uv run pytest", in: "api" });
  expect(await find("test_a.py", {}, tests)).toEqual({ runner: "pytest", run: "pytest", in: "" });
  expect(["a.py", "conftest.py", "a.json"].map((name) => holdsTests(tests, `api/checks/${name}`, ""))).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  ["pytest", "must be a list"],
  ["[{ runner: rspec }]", "must be vitest or"],
  ["[{ runner: tap }]", "must give the command"],
  ["[{ runner: junit, run: mvn test }]", "must name the XML"],
  ["[{ runner: go, in: ../other }]", "inside the repository"],
  ["[{ runner: go, folder: a }]", "The keys are: runner"],
])("tests: %s is refused", (value, cause) => expect(JSON.stringify(readConfig(`tests: ${value}\n`))).toContain(cause));

test.each([
  ["test/a.js", 'it("a", () => {})', true],
  ["test/helper.js", "exports.a = /a/.test(b)", false],
  ["test/fixtures/a.test.js", 'it("a", () => {})', false],
  ["tests/conftest.py", "def test_data(): pass", false],
  ["main_test.go", "func TestMain(m *testing.M) {}", false],
  ["src/a.rs", "#[tokio::test]\nasync fn a() {}", true],
  ["src/test/ATest.java", "  @Test void a() {}", true],
])("whether %s holds tests", (path, text, holds) => expect(holdsTests([], path, text)).toBe(holds));

test.each([
  ["p/vitest.config.ts", true],
  ["package.json", true],
  ["p/conf/unit.ts", true],
  ["q/vitest.config.ts", false],
  ["p/src/a.ts", false],
])("whether %s is the runner's config", (path, is) => {
  expect(isRunnerConfig({ runner: "vitest", run: "vitest --config=./conf/unit.ts", in: "p" }, path)).toBe(is);
});

test("Rust's inline tests are exchanged, and the code around them stays", () => {
  const text = (n) => `fn a() { ${n} }\n#[cfg(test)]\nmod t { fn t${n}() { "}"; '}'; } // }\n}\nfn b<'a>() { ${n} }\n`;
  expect(withInlineTests("src/a.rs", text(1), text(2))).toBe(
    `fn a() { 1 }\nfn b<'a>() { 1 }\n\n#[cfg(test)]\nmod t { fn t2() { "}"; '}'; } // }\n}\n`,
  );
  expect(["tests/a.rs", "a.go"].map((path) => withInlineTests(path, text(1), text(2)))).toEqual([undefined, undefined]);
});
