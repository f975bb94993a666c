import { short } from "../../checks/wording/wording.ts";
import type { KeptTestVerdict } from "../../guards/kinds/keep-test.ts";
import { mentionsTest } from "../../guards/test-names.ts";
import { type CodeVersion, readVersionText } from "../test-checkout.ts";
import { followTest } from "./follow-test.ts";
import { runVersion, type TestToFollow, type VersionOutcome } from "./run-version.ts";

/** A kept test, with the change that it judges. */
export interface KeptTestTrial extends TestToFollow {
  /** The versions that count, oldest first. An exception may have left `from` out, which still gives the test its name. */
  versions: readonly [CodeVersion, ...CodeVersion[]];
  code: CodeVersion;
  /** The landed commit that the change began from. */
  base: string | undefined;
  undoesFix: () => Promise<boolean>;
}

type RanVersion = VersionOutcome & { tests: CodeVersion };

/**
 * Runs the oldest landed version that loads on the change's code. Versions stop loading from the old end, as the code
 * moves on, so it is found by halving. Undefined where not even the newest loads.
 */
async function runOldestLoading(trial: KeptTestTrial): Promise<RanVersion | undefined> {
  const { versions, code } = trial;
  const [start, ...later] = versions;
  const run = async (tests: CodeVersion): Promise<RanVersion> => ({
    ...(await runVersion(trial, tests, code, `the tests of ${short(tests.commit)}`)),
    tests,
  });
  const first = await run(start);
  if (first.outcome !== "unloaded") return first;
  const runAt = (at: number): Promise<RanVersion> => run(later[at] ?? start);
  let [low, high] = [-1, later.length - 1];
  let oldest = high < 0 ? first : await runAt(high);
  if (oldest.outcome === "unloaded") return undefined;
  while (high - low > 1 && oldest.outcome !== "unrun") {
    const middle = (low + high) >> 1;
    const ran = await runAt(middle);
    if (ran.outcome === "unloaded") low = middle;
    else [high, oldest] = [middle, ran];
  }
  return oldest;
}

function unrunVerdict({ outcome, message = "", output }: VersionOutcome): KeptTestVerdict {
  return outcome === "unrun"
    ? { kind: "unrun", cause: message, output }
    : { kind: "none-loads", cause: "no version of it loads on this code", output: message };
}

async function judgeOwnVersion(trial: KeptTestTrial): Promise<KeptTestVerdict> {
  const own = await runVersion(trial, trial.code, trial.code, "the change's own tests");
  const { outcome, message: output } = own;
  if (outcome === "unrun" || outcome === "unloaded") return unrunVerdict(own);
  if (outcome !== "passed") return { kind: "broken", outcome, output, isGone: outcome === "absent" };
  return { kind: (await trial.undoesFix()) ? "own-version-undoes" : "own-version" };
}

async function isSpeltIn({ reader, test, from }: KeptTestTrial, version: CodeVersion): Promise<boolean> {
  const followed = await followTest(reader, test, from, version);
  return followed !== undefined && mentionsTest(await readVersionText(reader, version, followed.file), test.name);
}

/** Undefined where the test passes, and there is nothing to say. */
export async function judgeKeptTest(trial: KeptTestTrial): Promise<KeptTestVerdict | undefined> {
  const { code, base, versions } = trial;
  const oldest = await runOldestLoading(trial);
  if (!oldest) return judgeOwnVersion(trial);
  const { outcome, tests, message: output } = oldest;
  if (outcome === "passed") return undefined;
  if (outcome === "unrun" || outcome === "unloaded") return unrunVerdict(oldest);
  if (outcome === "failed" && (await runVersion(trial, tests, code, "once more", true)).outcome === "passed")
    return { kind: "unrun", cause: "it failed once and passed once, so it is flaky", output };
  const own = await runVersion(trial, code, code, "the change's own tests");
  const verdict = { outcome, version: tests.commit, output, isGone: own.outcome === "absent" };
  // A test that was gone when the count began was dropped by a person, and every later change would answer for that.
  const wasDropped = outcome === "absent" && tests === versions[0] && !(await isSpeltIn(trial, tests));
  if (base === undefined || !(own.outcome === "passed" || wasDropped)) return { kind: "broken", ...verdict };
  const before = await runVersion(trial, tests, { commit: base }, `without the change, on ${short(base)}`);
  return { kind: before.outcome === outcome ? "broken-before" : "broken", ...verdict };
}
