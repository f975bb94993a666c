import { expect, test } from "vitest";
import { importedNames } from "../../../scripts/imported-names.ts";

const namesIn = (...texts) =>
  Object.fromEntries(importedNames(new Map(texts.map((text, at) => [`${at}.ts`, text])), ["yaml", "semver"]));

test("a lazy library holds each name that any file imports, and no type", () => {
  expect(
    namesIn(
      'import { visit, type Node, isMap as isMapping } from "yaml"; import { x } from "other";',
      'import type { Pair } from "yaml"; import { stringify, visit } from "yaml"; import semver from "semver";',
    ),
  ).toEqual({ yaml: ["isMap", "stringify", "visit"], semver: ["default"] });
});

test.for([
  'import * as yaml from "yaml";',
  'import yaml, { visit } from "yaml";',
  'export { visit } from "yaml";',
  'const yaml = await import("yaml");',
])("the build refuses %s", (text) => {
  expect(() => namesIn(text)).toThrow("0.ts: yaml loads lazily");
});
