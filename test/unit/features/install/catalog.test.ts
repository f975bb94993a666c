import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { offersTaken, readCatalog } from "../../../../src/features/install/package/catalog.ts";
import { tidyJson } from "../../../../src/lib/formats/tidy-json.ts";

const RULES = readdirSync("templates/rules");
const catalogOf = (text) =>
  readCatalog({
    files: new Map([
      ["templates/catalog.yml", Buffer.from(text)],
      ...RULES.map((name) => [`templates/rules/${name}`, Buffer.alloc(0)]),
    ]),
  });
const SHIPPED = catalogOf(readFileSync("templates/catalog.yml", "utf8"));

test("the catalog lists each shipped rule", () => {
  expect(SHIPPED.rules.map(({ name }) => `${name}.md`).sort()).toEqual(RULES);
});

test.for([
  [["src/a.ts", "Resources/icon.png", "artifacts/Token.json"], [], []],
  [["CHANGELOG.md"], [], ["versioning"]],
  [["packages/a/VERSION"], [], ["versioning"]],
  [["Areas/ops/on-call.md"], [], ["para-discipline"]],
  [["shop/artifacts/tasks/backlog.md"], [], ["artifact-standard", "hybrid-3-file-integrity"]],
  [[], ["team", "naming", "dropped-by-this-release"], ["team", "naming"]],
])("a project with %j that asks for %j also gets %j", ([paths, asked, more]) => {
  expect([...offersTaken(SHIPPED, asked, paths)]).toEqual([
    "agent-behavior",
    "context-rules",
    "governance",
    "vcs",
    ...more,
  ]);
});

test("the plain list in a staged 0.1.0's catalog opens", () => {
  expect([...offersTaken(catalogOf("rules:\n  - naming.md\n  - vcs\n"), [], [])]).toEqual(["naming", "vcs"]);
});

test.for([
  ["rules:\n  vcs: sometimes\n", "doesn't say when vcs applies"],
  ["rules:\n  absent: always\n", "there is no templates/rules/absent.md"],
  ["rules: [\n", "templates/catalog.yml:1"],
])("the catalog %j is refused", ([text, words]) => {
  expect(() => catalogOf(text)).toThrow(words);
});

test("our JSON is as Prettier writes it", async () => {
  const word = fc.stringMatching(/^[ -~]{0,30}$/);
  const list = fc.array(word, { maxLength: 5 });
  const value = fc.dictionary(word, fc.oneof(word, list, fc.dictionary(word, list), fc.array(fc.record({ list }))));
  await fc.assert(
    fc.asyncProperty(value, async (data) => {
      const text = tidyJson(data);
      expect([await format(text, { parser: "json" }), JSON.parse(text)]).toEqual([text, data]);
    }),
    { seed: 1, numRuns: 60 },
  );
});
