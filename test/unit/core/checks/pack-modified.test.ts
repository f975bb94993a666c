import { format } from "prettier";
import { expect, test } from "vitest";
import { packModified } from "../../../../src/core/checks/pack-modified.ts";
import { overridesIn, readRulebook, rulesIn } from "../../../../src/core/model/rules/rulebook.ts";
import { checksumsOf, manifestText, packDamageIn } from "../../../../src/core/store/packs/manifest.ts";
import { checkTable } from "../../../support/check-table.ts";

const edited = { pack: "org", path: ".agents/packs/org/rules/a.md", cause: "was edited" };

checkTable(packModified, {
  valid: { "a change that damages no pack": { packDamage: [] } },
  invalid: {
    "an edit in place": [
      { packDamage: [{ ...edited, from: "1a2b3c4d5e" }] },
      { code: "pack-modified", message: "pack org was edited", fix: `git checkout 1a2b3c4d5e -- ${edited.path}` },
    ],
    "an edit that has landed": [
      { tip: { packDamage: [edited] } },
      { code: "pack-modified", advice: "pack update org" },
    ],
    "a lost manifest": [
      { packDamage: [{ pack: "org", path: ".agents/packs/org/pack.json", cause: "is missing" }] },
      { code: "pack-modified", advice: "pack remove org" },
    ],
  },
});

const RULE = `---
title:   'No drops'
paths: [ 'db/**' ]
enforce:
- forbid-text: DROP TABLE
---
Drops
=====
* *Never* drop a table while its count is > 0, not even when the migration is a very short one that nobody else has run.
* Ask __first__.

|a|b|
|-|-|
|one|two|

\`\`\`js
if (rows.length>0) refuse( 'drop', x=>x )
\`\`\`
`;
const MANIFEST = manifestText({
  format: 1,
  source: "../a",
  commit: "a".repeat(40),
  files: { "rules/a.md": checksumsOf(RULE) },
});
const damageWith = (files) =>
  packDamageIn(new Map(Object.entries({ "pack.json": MANIFEST, "rules/a.md": RULE, ...files })));

test("line ends and Prettier leave a pack whole", async () => {
  const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(damageWith({ "pack.json": windows(MANIFEST), "rules/a.md": windows(RULE) })).toEqual([]);
  expect(await format(MANIFEST, { parser: "json" })).toBe(MANIFEST);
  for (const options of [{}, { proseWrap: "always", printWidth: 40, singleQuote: true, semi: false, useTabs: true }]) {
    const formatted = await format(RULE, { parser: "markdown", ...options });
    expect(formatted).not.toBe(RULE);
    expect(damageWith({ "rules/a.md": formatted })).toEqual([]);
  }
});

test.each([
  ["a guard", { "rules/a.md": RULE.replace("DROP TABLE", "DROP  TABLE") }, "was edited"],
  ["a word", { "rules/a.md": RULE.replace("Never", "Rarely") }, "was edited"],
  ["a sign", { "rules/a.md": RULE.replace("> 0", "< 0") }, "was edited"],
  ["code", { "rules/a.md": RULE.replace("length>0", "length<0") }, "was edited"],
  ["a new rule", { "rules/b.md": RULE }, "was added by hand"],
  ["a link", { "rules/a.md": undefined }, "is a link"],
  ["a conflict", { "pack.json": `<<<<<<< ours\n${MANIFEST}` }, "damaged"],
  ["a newer format", { "pack.json": '{"format":2}' }, "Upgrade"],
])("damage to a pack: %s", (_, files, cause) => {
  expect(damageWith(files)).toEqual([{ file: Object.keys(files)[0], cause: expect.stringContaining(cause) }]);
});

test.each(["pack.json", "rules/a.md"])("a pack that has lost %s is damaged", (file) => {
  const texts = new Map(Object.entries({ "pack.json": MANIFEST, "rules/a.md": RULE }));
  texts.delete(file);
  expect(packDamageIn(texts)).toEqual([{ file, cause: "is missing" }]);
});

test("a pack's rules outrank the workspace's, and those of a later pack", () => {
  const topic = (name) => `---\ntopic: ${name}\n---\n`;
  const book = readRulebook(
    new Map([
      [".agents/packs/a/rules/one.md", topic("db")],
      [".agents/packs/a/rules/two.md", topic("db")],
      [".agents/packs/b/rules/one.md", ""],
      [".agents/packs/b/rules/rival.md", topic("db")],
      [".agents/rules/one.md", ""],
      [".agents/rules/b/one.md", ""],
      [".agents/rules/rival.md", topic("db")],
    ]),
  );
  expect(rulesIn(book).map(({ name }) => name)).toEqual(["a/one", "a/two", "b/one", "one"]);
  expect([...overridesIn(book).keys()].map(({ name }) => name)).toEqual(["b/rival", "b/one", "rival"]);
});
