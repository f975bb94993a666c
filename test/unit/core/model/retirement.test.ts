import { expect, test } from "vitest";
import { isRetiredBy } from "../../../../src/core/model/context/retirement.ts";
import { readRulebook } from "../../../../src/core/model/rules/rulebook.ts";

const BUN = { text: "bun", over: "yarn" };

test.for([
  ["topic: npm or yarn", "Prefer yarn over npm.", BUN, true],
  ["topic: yarn", "Prefer Yarn.", { ...BUN, topic: "installer" }, true],
  ["topic: installer", "Prefer yarn rather than npm. It is quick.", BUN, true],
  ["topic: bun or yarn", "Prefer yarn over bun.", BUN, true],
  ["topic: installer", "Prefer npm.", { text: "bun", topic: "Installer" }, true],
  ["paths: [web/**]", "Prefer yarn.", BUN, true],
  ["paths: [web/**]", "Prefer yarn.", { ...BUN, path: ["web/**"] }, true],
  ["paths: [web/**]", "Prefer yarn.", { ...BUN, path: ["api/**"] }, false],
  ["topic: yarn", "Prefer yarn.", { ...BUN, path: ["api/**"] }, false],
  ["topic: pnpm or yarn", "Prefer pnpm over yarn.", BUN, false],
  ["topic: yarn workspaces", "Prefer yarn workspaces.", BUN, false],
  ["topic: scripts", "Prefer yarn.", { ...BUN, topic: "installer" }, false],
  ["title: Tools", "Prefer yarn. Prefer tabs.", BUN, false],
])("%s, %j, and then %j: retired is %s", ([fields, body, added, isRetired]) => {
  const [old] = readRulebook(new Map([[".agents/knowledge/a.md", `---\n${fields}\n---\n\n${body}\n`]])).documents;
  expect(isRetiredBy(old, added)).toBe(isRetired);
});
