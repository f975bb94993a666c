import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installFromConda, installFromNpm, pathWith } from "./programs.ts";

const npm = await installFromNpm(["vitest@4.1.12", "jest@30.5.2", "mocha@12.0.3", "tape@5.9.0"]);
const ava = await installFromNpm(["ava@7.0.0"]);
const python = await installFromConda(["pytest=9.0.3", "python=3.12"]);
const go = await installFromConda(["go-nocgo=1.26.3"]);
const rust = await installFromConda(["rust=1.95.0"]);

/** The variables under which each sample project's runner starts. Go's cache is kept, since filling it takes long. */
export const RUNNER_ENV = {
  PATH: pathWith(python.bin, go.bin, rust.bin),
  GOCACHE: join(go.folder, "build-cache"),
  CGO_ENABLED: "0",
};

/** Gives a JavaScript project its node_modules, with a link to each package. */
export function linkPackages(project, folder) {
  if (!project.modules) return;
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  for (const name of readdirSync(project.modules))
    symlinkSync(join(project.modules, name), join(folder, "node_modules", name));
}

const ASSERT = 'const assert = require("node:assert");\n';
const REQUIRE = 'const { key } = require("../src/cache.js");\n';
const GROUPED = `
describe("cache", () => {
  it("keeps the locale", () => {
    assert.strictEqual(key("home", "fr"), "home:fr");
  });
  it("starts with the page", () => {
    assert.ok(key("home", "fr").startsWith("home"));
  });
  it.skip("expires", () => {});
});
`;

function javascript(runner, script, test, more = {}) {
  const manifest = { name: "sample", private: true, scripts: { test: script } };
  return {
    runner,
    modules: npm.modules,
    files: { "package.json": `${JSON.stringify(manifest, undefined, 2)}\n`, ".gitignore": "node_modules\nout\n" },
    codeFile: "src/cache.js",
    bug: "exports.key = (page, locale) => page;\n",
    fix: 'exports.key = (page, locale) => page + ":" + locale;\n',
    broken: "exports.key = (page, locale => ;\n",
    testFile: "test/cache.test.js",
    test,
    names: { kept: "cache > keeps the locale", passing: "cache > starts with the page", skipped: "cache > expires" },
    ...more,
  };
}

const FLAT_NAMES = { kept: "keeps the locale", passing: "starts with the page", skipped: "expires" };

/**
 * One small project for each runner, whose cache key forgets the locale. `codeFile` holds `bug`, `fix`, or `broken`,
 * which doesn't load. `testFile` holds `test`, in which `names.kept` fails on the bug. `tests` is the config's key.
 */
export const RUNNER_PROJECTS = {
  vitest: javascript(
    "vitest",
    "vitest run --coverage",
    `import assert from "node:assert";\nimport { describe, it } from "vitest";\nimport { key } from "../src/cache.js";\n${GROUPED}`,
    {
      bug: "export const key = (page, locale) => page;\n",
      fix: 'export const key = (page, locale) => page + ":" + locale;\n',
    },
  ),
  jest: javascript("jest", "jest --bail", ASSERT + REQUIRE + GROUPED),
  mocha: javascript("mocha", "mocha --reporter dot --bail test/", ASSERT + REQUIRE + GROUPED),
  node: javascript(
    "node",
    "node --test",
    `${ASSERT}const { describe, it } = require("node:test");\n${REQUIRE}${GROUPED}`,
  ),
  tape: javascript(
    "tap",
    "tape 'test/*.js'",
    `const test = require("tape");
${REQUIRE}
test("keeps the locale", (t) => {
  t.equal(key("home", "fr"), "home:fr");
  t.end();
});
test("starts with the page", (t) => {
  t.ok(key("home", "fr").startsWith("home"));
  t.end();
});
test("expires", { skip: true }, (t) => t.end());
`,
    { names: FLAT_NAMES },
  ),
  ava: javascript(
    "tap",
    "ava",
    `const test = require("ava");
${REQUIRE}
test("keeps the locale", (t) => {
  t.is(key("home", "fr"), "home:fr");
});
test("starts with the page", (t) => {
  t.true(key("home", "fr").startsWith("home"));
});
test.skip("expires", (t) => t.pass());
`,
    { names: FLAT_NAMES, modules: ava.modules },
  ),
  junit: javascript("junit", "mocha", ASSERT + REQUIRE + GROUPED, {
    tests: [{ runner: "junit", run: "mocha -R xunit -O output=out/tests.xml", in: "", files: [], report: "out/*.xml" }],
  }),
  pytest: {
    runner: "pytest",
    files: { "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-x --ff"\n' },
    codeFile: "src/cache.py",
    bug: "def key(page, locale):\n    return page\n",
    fix: 'def key(page, locale):\n    return page + ":" + locale\n',
    broken: "def key(:\n",
    testFile: "tests/test_cache.py",
    test: `import pytest
from cache import key


class TestCache:
    @pytest.mark.parametrize("locale", ["fr", "de"])
    def test_keeps_the_locale(self, locale):
        assert key("home", locale) == "home:" + locale


def test_starts_with_the_page():
    assert key("home", "fr").startswith("home")


@pytest.mark.skip
def test_expires():
    pass
`,
    names: { kept: "TestCache > test_keeps_the_locale", passing: "test_starts_with_the_page", skipped: "test_expires" },
  },
  go: {
    runner: "go",
    files: { "go.mod": "module sample\n\ngo 1.21\n" },
    codeFile: "cache/cache.go",
    bug: "package cache\n\nfunc Key(page, locale string) string {\n\treturn page\n}\n",
    fix: 'package cache\n\nfunc Key(page, locale string) string {\n\treturn page + ":" + locale\n}\n',
    broken: "package cache\n",
    testFile: "cache/cache_test.go",
    test: `package cache

import "testing"

func TestKeepsTheLocale(t *testing.T) {
	t.Run("fr", func(t *testing.T) {
		if got := Key("home", "fr"); got != "home:fr" {
			t.Errorf("got %s, want home:fr", got)
		}
	})
}

func TestStartsWithThePage(t *testing.T) {
	if Key("home", "fr")[:4] != "home" {
		t.Fail()
	}
}

func TestExpires(t *testing.T) {
	t.Skip()
}
`,
    names: { kept: "TestKeepsTheLocale", passing: "TestStartsWithThePage", skipped: "TestExpires" },
  },
  cargo: {
    runner: "cargo",
    files: {
      "Cargo.toml": '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub mod cache;\n",
      ".gitignore": "target\nCargo.lock\n",
    },
    codeFile: "src/cache.rs",
    bug: "pub fn key(page: &str, _locale: &str) -> String {\n    page.to_string()\n}\n",
    fix: 'pub fn key(page: &str, locale: &str) -> String {\n    format!("{page}:{locale}")\n}\n',
    broken: "pub fn other() {}\n",
    testFile: "tests/cache.rs",
    test: `use sample::cache::key;

#[test]
fn keeps_the_locale() {
    assert_eq!(key("home", "fr"), "home:fr");
}

#[test]
fn starts_with_the_page() {
    assert!(key("home", "fr").starts_with("home"));
}

#[test]
#[ignore = "slow"]
fn expires() {}
`,
    names: { kept: "keeps_the_locale", passing: "starts_with_the_page", skipped: "expires" },
  },
};
