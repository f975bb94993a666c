import { expect, test } from "vitest";
import { readConfig } from "../../../../../src/core/model/config/read-config.ts";
import { isExempt } from "../../../../../src/core/model/ledger/exemptions.ts";
import { flowList } from "../../../../../src/features/install/plan/installation.ts";
import { releasePatterns } from "../../../../../src/features/install/plan/release-subjects.ts";

test.for([
  ["1.2.0", "2.0.0-beta.1"],
  ["v1.2.0", "v1.3.0"],
  ["chore(release): 1.2.0 [skip ci]", "chore(release): 1.10.0 [skip ci]"],
  ["Bump version: 0.1.0 → 0.2.0", "Bump version: 0.2.0 → 1.0.0"],
  ["release: v5.0.0-rc.1", "release: v5.0.0"],
  ["Publish", "Publish"],
])("after %s, a new config exempts %s and no other work", ([past, next]) => {
  const config = readConfig(`merges:\n  style: squash\n  exemptSubjects: [${flowList(releasePatterns([past]))}]`);
  const exempts = (subject) => isExempt(config.value.merges, { isMerge: false, subject, work: [] });
  expect([next, `${next} and fix the cache`, `Fix ${next}`].map(exempts)).toEqual([true, false, false]);
});

test("a dependency's bump or a fix is no release", () => {
  expect(releasePatterns(["Bump lodash to 4.17.21", "Fix the release of 1.2.0", "chore: release", ""])).toEqual([]);
});
