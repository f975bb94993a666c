import { runsTest } from "../../guards/registry.ts";
import type { Policy } from "../config/schema.ts";
import type { AgentDocument } from "./document.ts";
import { inProject } from "./locations.ts";
import { isTestPath, testGlobsOf } from "./test-paths.ts";
import type { RuleGuard } from "./violations.ts";

/** A `keep-test` guard. `file` is from the top of the repository, and the test may have left it since. */
export interface KeptTest extends RuleGuard {
  name: string;
  file: string;
}

export function keptTestsOf(rules: readonly AgentDocument[]): KeptTest[] {
  return rules.flatMap((rule) =>
    rule.guards
      .filter(runsTest)
      .map((guard) => ({ rule, guard, name: String(guard.value), file: inProject(rule.project, guard.in?.[0] ?? "") })),
  );
}

/** Simple enough for sh to match, so these cover somewhat more than the test files. */
const USUAL_PLACES = ["**/*test*", "**/*Test*", "**/*spec*", "**/*Spec*", "**/e2e", "**/t"];

/** Where to look for a kept test that has left its file, as globs within the rule's project. */
export function placesOfMovedTest({ rule, guard, file }: KeptTest, policy: Policy): string[] {
  const start = rule.project === "" ? "" : `${rule.project}/`;
  const configured = testGlobsOf(policy).flatMap((glob) => (glob.startsWith(start) ? glob.slice(start.length) : []));
  // Rust keeps tests in its source files.
  const sources = isTestPath(file) ? [] : [`**/*${/\.\w+$/.exec(file)?.[0] ?? ""}`];
  return [...(guard.in ?? []), ...USUAL_PLACES, ...configured, ...sources];
}
