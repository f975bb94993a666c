import { inMode } from "../checks/run-checks.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { keptTestsOf } from "../model/rules/kept-guards.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { splitByLanding, type Verification, verificationsFor } from "./choose-commands.ts";
import {
  type HeldTest,
  listReachedTests,
  runKeptTests,
  splitTestsByLanding,
  type TestedChange,
} from "./kept-tests/keep-tests.ts";
import { type FailedVerification, runVerifications, runVerificationsOn, type VerifyOptions } from "./run-commands.ts";

/** A change that the rules' commands and kept tests are run on. */
export interface VerifiedChange extends TestedChange {
  /** The rules whose commands and tests may run. */
  rules: AgentDocument[];
  /** The rules as the change leaves them. */
  rulesAfter: AgentDocument[];
}

/** What must run for a change. */
export interface RunPlan {
  change: VerifiedChange;
  commands: Verification[];
  tests: HeldTest[];
  isAll: boolean;
  /** What is not run though the change reaches it, each as a line that says why. */
  notices: string[];
}

/** Chooses what to run for some paths, by default those that the change touches. */
export async function planRuns(
  reader: RepoReader,
  change: VerifiedChange,
  reached: readonly string[] | "all" = change.paths,
): Promise<RunPlan> {
  const { rules, rulesAfter, policy } = change;
  const paths = reached === "all" ? undefined : reached;
  const kept = keptTestsOf(rules);
  const needed = paths ? await listReachedTests(reader, kept, { ...change, paths }) : kept;
  const [commands, tests] = await Promise.all([
    splitByLanding(reader, verificationsFor(rules, paths, policy, rulesAfter), change),
    splitTestsByLanding(reader, needed, change, keptTestsOf(rulesAfter)),
  ]);
  const notices = [
    ...commands.later.map(({ rule }) => `the command of ${rule.path}`),
    ...tests.later.map(({ rule }) => `the test of ${rule.path}`),
  ].map((what) => `not run, since it landed after this branch began: ${what}`);
  return { change, commands: commands.held, tests: tests.held, isAll: !paths, notices: [...new Set(notices)] };
}

/** The one way in which `verify`, a push and an agent's finish run what the rules ask for. */
export async function runPlan(
  reader: RepoReader,
  { change, commands, tests, isAll }: RunPlan,
  options: VerifyOptions,
): Promise<FailedVerification[]> {
  const { code, paths, bases, allowances, policy } = change;
  const all = { ...options, allowances, base: paths.length > 0 ? bases[0] : undefined };
  const failed = code.uncommitted
    ? await runVerifications(reader, commands, all)
    : await runVerificationsOn(reader, code.commit, commands, all);
  return inMode(policy, [...failed, ...(await runKeptTests(reader, tests, change, { ...options, isAll }))]);
}
