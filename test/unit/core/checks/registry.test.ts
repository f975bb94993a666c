import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKS, CODES, isWatched, traitsOf, watchedGlobs } from "../../../../src/core/checks/registry.ts";
import { runChecks } from "../../../../src/core/checks/run-checks.ts";
import { GUARD_KINDS } from "../../../../src/core/guards/registry.ts";
import { rootsOf } from "../../../../src/core/judge/change/roots.ts";
import { buildProgram } from "../../../../src/faces/cli/program.ts";
import { changeOf, configChange, policyOf, ruleState } from "../../../support/change.ts";
import { CHECKOUT } from "../../../support/repo.ts";

test.each([
  ["src/core/checks", "codes", CHECKS, "test/unit/core/checks"],
  ["src/core/guards/kinds", "schema", GUARD_KINDS, "test/unit/core/guards/kinds"],
])("each module in %s has a registry line and a table", async (folder, field, registry, tables) => {
  const found = [];
  for (const name of readdirSync(join(CHECKOUT, folder), { recursive: true }).filter((one) => one.endsWith(".ts"))) {
    for (const value of Object.values(await import(join(CHECKOUT, folder, name))).filter((one) => one[field])) {
      const hasTable = existsSync(join(CHECKOUT, tables, name.replace(/\.ts$/, ".test.ts")));
      found.push({ name, isRegistered: registry.includes(value), hasTable });
    }
  }
  expect(found.filter(({ isRegistered, hasTable }) => !isRegistered || !hasTable)).toEqual([]);
  expect(found).toHaveLength(registry.length);
});

test("each kind of guard with a flag has its option on rule add", () => {
  const named = (parent, name) => parent.commands.find((command) => command.name() === name);
  const options = named(named(buildProgram(), "rule"), "add").options.map(({ flags }) => flags);
  expect(options).toEqual(
    expect.arrayContaining(GUARD_KINDS.flatMap(({ key, flag }) => (flag ? `--${key} <${flag.argument}>` : []))),
  );
});

test("a code belongs to one check, and these stop an agent's edit", () => {
  expect(new Set(CODES).size).toBe(CODES.length);
  expect(CODES.filter((code) => traitsOf({ code }).stopsAgentEdit).sort()).toEqual([
    "entry-edited",
    "entry-removed",
    "entry-secret",
    "human-only",
    "kernel-no-marker",
    "kernel-rfc-scope",
    "pack-modified",
    "rule-violated",
  ]);
});

test("under mode: warn, every error is a warning", () => {
  const change = changeOf({ policy: policyOf("mode: warn"), config: configChange("mood: warn") });
  expect(runChecks(change)).toMatchObject([{ code: "config-invalid", severity: "warning" }]);
});

test.each([
  ["src/a.ts", "[db]", false],
  ["db/1.sql", "[db]", true],
  ["src/a.ts", "[]", true],
  ["src/a.ts", "['!db']", true],
  ["src/a.sql", "['*.sql']", true],
  ["ledger/INC-A.md", "['!ledger']", true],
  ["kernel/invariants.md", "[db]", true],
  [".ledgerline/config.yml", "[db]", true],
  ["shop/.agents/rules/a.md", "[db]", true],
  ["shop/project.md", "[db]", true],
  ["legal/terms.md", "[db]", true],
])("%s, beside a rule over %s, is watched: %s", (path, paths, expected) => {
  const { documents } = ruleState({
    ".agents/rules/a.md": `---\npaths: ${paths}\nenforce:\n  - forbid: edit\n---\n`,
  }).book;
  expect(isWatched(watchedGlobs(policyOf("humanOnly: [legal]"), documents), path)).toBe(expected);
});

test.each([
  ["forbid: edit", true],
  ["forbid-command: ^rm", false],
])("a project's rule with %s has its project watched: %s", (guard, expected) => {
  const files = {
    "shop/project.md": "---\nrules: true\n---\n",
    "shop/.agents/rules/a.md": `---\npaths: [db]\nenforce:\n  - ${guard}\n---\n`,
  };
  const { documents } = ruleState(files).book;
  expect(documents).toHaveLength(1);
  expect(isWatched(watchedGlobs(policyOf(""), documents), "shop/db/1.sql")).toBe(expected);
});

test("a rule that guards only commands watches no file", () => {
  const { documents } = ruleState({ ".agents/rules/a.md": "---\nenforce:\n  - forbid-command: ^rm\n---\n" }).book;
  expect(documents).toHaveLength(1);
  expect(isWatched(watchedGlobs(policyOf(""), documents), "src/a.ts")).toBe(false);
});

test.each([
  [
    ["ledger", "ledger/old/**", "./db/", "src/*/a.ts", "a/b.md"],
    ["ledger", "db", "src", "a/b.md"],
  ],
  [
    ["docs/café/a.md", "app/(shop)"],
    ["docs", "app"],
  ],
  [["db", "*.sql"], [""]],
  [
    ["db", "{a,b}/c"],
    ["db", "a/c", "b/c"],
  ],
  [["db", "test_*.py"], [""]],
  [["db", "./"], [""]],
])("an audit looks for %j under %j", (globs, roots) => {
  expect(rootsOf(globs)).toEqual(roots);
});
