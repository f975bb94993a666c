import type { Policy } from "../../model/config/schema.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import { type CodeVersion, findSetup, type ReusedCheckout, type TestRequest } from "../test-checkout.ts";
import { followTest, type NamedTest, resultsOfTest } from "./follow-test.ts";

/** How one version of a test ended. `message` has the runner's words, and for "unrun" the cause. */
export interface VersionOutcome {
  outcome: "passed" | "failed" | "skipped" | "absent" | "unloaded" | "unrun";
  message?: string;
  output?: string;
  /** The test under the names that this version gives it. */
  found?: NamedTest[];
}

/** A test as it is named in the version `from`, and the checkout to run its later versions in. */
export interface TestToFollow {
  reader: RepoReader;
  policy: Policy;
  checkout: ReusedCheckout;
  test: NamedTest;
  from: CodeVersion;
  /** The names of all the tests that are asked of its file, so that one run serves them. */
  names: string[];
}

/**
 * The runner's config or command may need a helper that an old version lacks. That version then doesn't load, and a
 * later one may. A test that takes its runner down does so with any helpers.
 */
async function runsWithNewHelpers(checkout: ReusedCheckout, request: TestRequest, step: string): Promise<boolean> {
  const run = await checkout.run({ ...request, withoutHelpers: true }, `${step}, with the change's helpers`);
  return run.kind === "ran";
}

/** Runs the test, as the version `tests` has it, on `code`. */
export async function runVersion(
  { reader, policy, checkout, test, from, names }: TestToFollow,
  tests: CodeVersion,
  code: CodeVersion,
  step: string,
  isRepeat = false,
): Promise<VersionOutcome> {
  const followed = await followTest(reader, test, from, tests);
  if (!followed) return { outcome: "absent" };
  const setup = await findSetup(reader, policy, { tests, code }, followed.file);
  if (!setup)
    return {
      outcome: "unloaded",
      message: `No runner was found for ${followed.file}. Name one under "tests" in the config.`,
    };
  const request = { tests, code, setup, files: [followed.file], names: tests === from ? names : undefined };
  const run = await checkout.run(request, step, isRepeat);
  if (run.kind === "unrun") {
    const isStale = tests !== code && !run.timedOut && (await runsWithNewHelpers(checkout, request, step));
    return { outcome: isStale ? "unloaded" : "unrun", message: run.cause, output: run.output };
  }
  const results = resultsOfTest(followed, run.results, tests !== from);
  const [unloaded] = run.unloaded;
  if (results.length === 0)
    return unloaded ? { outcome: "unloaded", message: unloaded.message } : { outcome: "absent" };
  const worst = ["failed", "skipped"].map((one) => results.find(({ outcome }) => outcome === one)).find(Boolean);
  const found = results.map(({ name, file }) => ({ name, file }));
  return { outcome: worst?.outcome ?? "passed", message: worst?.message, found };
}
