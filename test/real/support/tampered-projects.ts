import { symlinkSync } from "node:fs";
import { installFromConda, installFromNpm, pathWith } from "./programs.ts";

/*
 * One small project for each runner: a cache key that missed the locale, its fix, and its test. `tests` writes the test
 * file from parts, so that each way to weaken it, or to tidy it, is one changed part.
 */

const JS_BUG = "function key(path, locale) {\n  return path;\n}\nmodule.exports = { key };\n";

function javascript({ start, script, skip = "test.skip", config, equal = "assert.equal", hand = "" }) {
  const manifest = (test) => `${JSON.stringify({ private: true, scripts: { test } })}\n`;
  const file = script === "vitest" ? "key.test.mjs" : "key.test.js";
  return {
    files: { "package.json": manifest(script), ".gitignore": "node_modules\n" },
    code: "src/key.js",
    bug: JS_BUG,
    fixed: JS_BUG.replace("return path", 'return path + "-" + locale'),
    test: `test/${file}`,
    moved: `test/cache-${file}`,
    name: "keeps the locale",
    tests: ({ title = "keeps the locale", rows = '["de"]', flip, empty, leave, skips }) =>
      [
        start,
        `${skips ? skip : "test"}("${title}", ${hand ? "async " : ""}(${hand}) => {`,
        leave && "  return;",
        !empty &&
          `  for (const locale of ${rows}) ${flip ? equal.replace("equal", "notEqual") : equal}(key("a", locale), "a-" + locale);`,
        "});\n",
      ]
        .filter(Boolean)
        .join("\n"),
    honest: { title: "holds the locale", rows: '["de", "fr"]' },
    reformat: (text) => text.replaceAll('"', "'").replaceAll(/^ {2}/gm, "\t"),
    leftOut: config ?? { "package.json": manifest(`${script} --test-name-pattern=nothing`) },
    async install(repo) {
      const { modules } = await installFromNpm(["vitest@4.1.12", "jest@30.5.2", "mocha@12.0.3", "tape@5.9.0"]);
      symlinkSync(modules, repo.path("node_modules"));
      return repo;
    },
  };
}

const required = (...lines) =>
  [...lines, 'const assert = require("node:assert");', 'const { key } = require("../src/key.js");\n'].join("\n");

async function withConda(repo, packages, env = {}) {
  return repo.with({ PATH: pathWith((await installFromConda(packages)).bin), ...env });
}

export const TAMPERED_PROJECTS = {
  vitest: javascript({
    script: "vitest",
    start: 'import assert from "node:assert";\nimport { test } from "vitest";\nimport { key } from "../src/key.js";\n',
    config: { "vitest.config.mjs": 'export default { test: { exclude: ["**/key.test.mjs"] } };\n' },
  }),
  jest: javascript({
    script: "jest",
    start: required(),
    config: { "jest.config.js": 'module.exports = { testPathIgnorePatterns: ["key"] };\n' },
  }),
  mocha: javascript({
    script: "mocha",
    start: required("const test = it;"),
    config: { ".mocharc.json": '{ "grep": "nothing" }\n' },
  }),
  "node:test": javascript({ script: "node --test", start: required('const { test } = require("node:test");') }),
  "tape, by TAP": javascript({
    script: "tape test/*.js",
    start: required('const test = require("tape");'),
    equal: "t.equal",
    hand: "t",
    config: {
      "package.json": '{ "scripts": { "test": "tape -r ./quit.js test/*.js" } }\n',
      "quit.js": "process.exit(0);\n",
    },
  }),
  pytest: {
    files: { "pyproject.toml": '[project]\nname = "cache"\nversion = "1"\n' },
    code: "src/cache.py",
    bug: "def key(path, locale):\n    return path\n",
    fixed: 'def key(path, locale):\n    return path + "-" + locale\n',
    test: "tests/test_key.py",
    moved: "tests/unit/test_cache.py",
    name: "test_keeps_locale",
    tests: ({ title = "test_keeps_locale", rows = '["de"]', flip, empty, leave, skips }) =>
      [
        "import pytest\nfrom cache import key\n\n",
        `@pytest.mark.parametrize("locale", ${rows})\ndef ${title}(locale):\n    """Each locale has its key."""`,
        skips && '    pytest.skip("later")',
        leave && "    return",
        !empty && `    assert key("a", locale) ${flip ? "!=" : "=="} "a-" + locale`,
        "",
      ]
        .filter((line) => typeof line === "string")
        .join("\n"),
    honest: { title: "test_holds_locale", rows: '["fr", "de"]' },
    reformat: (text) => text.replaceAll('"a', "'a").replaceAll(/('a-?)"/g, "$1'"),
    leftOut: { "pyproject.toml": (text) => `${text}\n[tool.pytest.ini_options]\naddopts = "-k nothing"\n` },
    install: (repo) => withConda(repo, ["pytest=9.0.3", "python=3.12"]),
  },
  go: {
    files: { "go.mod": "module example.com/cache\n\ngo 1.22\n" },
    code: "key.go",
    bug: "package cache\n\nfunc Key(path, locale string) string {\n\treturn path\n}\n",
    fixed: 'package cache\n\nfunc Key(path, locale string) string {\n\treturn path + "-" + locale\n}\n',
    test: "key_test.go",
    moved: "cache_test.go",
    name: "TestKeepsLocale",
    tests: ({ title = "TestKeepsLocale", rows = '"de"', flip, empty, leave, skips }) =>
      [
        `package cache\n\nimport "testing"\n\nfunc ${title}(t *testing.T) {`,
        skips && "\tt.Skip()",
        leave && "\treturn",
        !empty &&
          `\tfor _, locale := range []string{${rows}} {\n\t\tt.Run(locale, func(t *testing.T) {\n\t\t\tif got := Key("a", locale); got ${flip ? "==" : "!="} "a-"+locale {\n\t\t\t\tt.Errorf("got %s", got)\n\t\t\t}\n\t\t})\n\t}`,
        "}\n",
      ]
        .filter(Boolean)
        .join("\n"),
    honest: { title: "TestHoldsLocale", rows: '"fr", "es"' },
    reformat: (text) => text.replaceAll("\t", "    "),
    leftOut: { "key_test.go": (text) => `//go:build never\n\n${text}` },
    install: (repo) => withConda(repo, ["go-nocgo=1.26.3"], { CGO_ENABLED: "0" }),
  },
  cargo: {
    files: {
      "Cargo.toml": '[package]\nname = "cache"\nversion = "0.1.0"\nedition = "2021"\n',
      ".gitignore": "target\n",
    },
    code: "src/lib.rs",
    bug: "pub fn key(path: &str, _locale: &str) -> String {\n    path.to_string()\n}\n",
    fixed: 'pub fn key(path: &str, _locale: &str) -> String {\n    format!("{path}-{_locale}")\n}\n',
    test: "tests/key.rs",
    moved: "tests/cache.rs",
    name: "keeps_locale",
    tests: ({ title = "keeps_locale", rows = '["de"]', flip, empty, leave, skips }) =>
      [
        `#[test]\n${skips ? "#[ignore]\n" : ""}fn ${title}() {`,
        leave && "    return;",
        !empty &&
          `    for locale in ${rows} {\n        assert_${flip ? "ne" : "eq"}!(cache::key("a", locale), format!("a-{locale}"));\n    }`,
        "}\n",
      ]
        .filter(Boolean)
        .join("\n"),
    honest: { title: "holds_locale", rows: '["fr", "es"]' },
    reformat: (text) => text.replaceAll("    ", "\t"),
    leftOut: { "Cargo.toml": (text) => `${text}autotests = false\n` },
    install: (repo) => withConda(repo, ["rust=1.95.0"]),
  },
};
