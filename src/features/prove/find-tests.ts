import { mentionsTest, titleOfTest } from "../../core/guards/test-names.ts";
import type { Project } from "../../core/store/project.ts";
import { failureExcerpt, testFailureExcerpt } from "../../core/verify/command-output.ts";
import type { NamedTest } from "../../core/verify/kept-tests/follow-test.ts";
import { runVersion } from "../../core/verify/kept-tests/run-version.ts";
import { holdsTests } from "../../core/verify/runners/registry.ts";
import type { TestResult, TestRun, TestSetup } from "../../core/verify/runners/runner.ts";
import {
  findSetup,
  type ReusedCheckout,
  readVersionText,
  type TestOptions,
  withTestCheckout,
} from "../../core/verify/test-checkout.ts";
import { cannotVerify } from "../../lib/base/errors.ts";
import { addTo, someOf, unique } from "../../lib/base/text.ts";
import type { BugFix } from "./resolve-fix.ts";

/** A test that failed on the code before a fix, and passed twice with it. */
interface ProvedTest extends NamedTest {
  runner: string;
  /** The runner's words for the bug. */
  failure: string | undefined;
}

export interface FixTests {
  /** Under the names that they have today. */
  proved: ProvedTest[];
  /** Why a test or a test file of the fix is not kept, each as a sentence. */
  notKept: string[];
  /** Set where nothing was learned about the fix, to say why. */
  unknown?: string;
}

function withExcerpt(cause: string, output: string, excerpt: (text: string) => string[] = failureExcerpt): string {
  return [cause, ...excerpt(output).map((line) => `  | ${line}`)].join("\n");
}

function resultOf(run: TestRun, { name, file }: NamedTest): TestResult | undefined {
  return run.kind === "ran" ? run.results.find((one) => one.name === name && one.file === file) : undefined;
}

function whyNothingPassed(run: TestRun, files: string): string {
  if (run.kind === "unrun") return withExcerpt(`${files} did not run with the fix: ${run.cause}.`, run.output);
  const [unloaded] = run.unloaded;
  if (unloaded)
    return withExcerpt(`${unloaded.file} does not load with the fix, on today's dependencies.`, unloaded.message);
  const failed = run.results.find(({ outcome }) => outcome === "failed");
  return failed
    ? withExcerpt(`no test of ${files} passes with the fix.`, failed.message ?? "", testFailureExcerpt)
    : `the runner ran no test of ${files}.`;
}

async function proveWithRunner(
  checkout: ReusedCheckout,
  fix: BugFix,
  setup: TestSetup,
  files: string[],
): Promise<FixTests> {
  const [fixed, broken] = [{ commit: fix.after }, { commit: fix.before }];
  const request = { tests: fixed, code: fixed, setup, files };
  const nothing = (unknown: string): FixTests => ({ proved: [], notKept: [], unknown });
  const withFix = await checkout.run(request, "with the fix");
  const passing = withFix.kind === "ran" ? withFix.results.filter(({ outcome }) => outcome === "passed") : [];
  if (withFix.kind === "unrun" || passing.length === 0) return nothing(whyNothingPassed(withFix, someOf(files)));
  const without = await checkout.run({ ...request, code: broken }, "without the fix");
  if (without.kind === "unrun")
    return nothing(withExcerpt(`${someOf(files)} did not run without the fix: ${without.cause}.`, without.output));
  const failing = passing.filter((test) => resultOf(without, test)?.outcome === "failed");
  const names = failing.map(({ name }) => name);
  const again = failing.length > 0 ? await checkout.run({ ...request, names }, "with the fix again", true) : withFix;
  const steady = failing.filter((test) => resultOf(again, test)?.outcome === "passed");
  const flaky = failing.filter((test) => !steady.includes(test)).map(({ name }) => name);
  if (flaky.length > 0 && steady.length === 0)
    return nothing(`with the fix, this passed once and not twice, so it is flaky: ${someOf(flaky)}.`);
  const whyIdle = (file: string): string => {
    const stillFailing = withFix.results.filter((one) => one.file === file && one.outcome === "failed");
    if (withFix.unloaded.some((one) => one.file === file)) return `${file} does not load with the fix.`;
    if (without.unloaded.some((one) => one.file === file))
      return `${file} does not compile or load without the fix, which doesn't show the bug.`;
    return stillFailing.length > 0
      ? `In ${file}, what fails without the fix also fails with it: ${someOf(stillFailing.map(({ name }) => name))}.`
      : `No test of ${file} fails without the fix.`;
  };
  return {
    proved: steady.map(({ name, file }) => ({
      name,
      file,
      runner: setup.runner,
      failure: resultOf(without, { name, file })?.message,
    })),
    notKept: [
      ...files.filter((file) => !failing.some((test) => test.file === file)).map(whyIdle),
      ...flaky.map((name) => `With the fix, this passed once and not twice: ${name}.`),
    ],
  };
}

/** The guard starts from today's version of each test, so that version must be there, and pass. */
async function followToToday(
  { reader, policy }: Project,
  checkout: ReusedCheckout,
  fix: BugFix,
  head: string,
  tests: readonly ProvedTest[],
): Promise<FixTests> {
  const [from, today] = [{ commit: fix.after }, { commit: head }];
  const found: FixTests = { proved: [], notKept: [] };
  for (const test of tests) {
    const ran = await runVersion({ reader, policy, checkout, test, from, names: [] }, today, today, "on HEAD");
    if (ran.outcome === "unrun")
      throw cannotVerify(withExcerpt(`${test.file} did not run on HEAD: ${ran.message}.`, ran.output ?? ""));
    // Under a new title it may be another test, and no run has shown that one to fail.
    const [now] = ran.outcome === "passed" ? (ran.found ?? []) : [];
    if (now && titleOfTest(now.name) === titleOfTest(test.name)) found.proved.push({ ...test, ...now });
    else found.notKept.push(`On HEAD this is ${now ? "renamed" : ran.outcome}, so it is not kept: ${test.name}.`);
  }
  return found;
}

const MOST_KEPT_TESTS = 10;

/** A bug such as a crash fails many tests, and each guard is one more to excuse. Those that the fix wrote come first. */
async function chooseTests({ reader }: Project, fix: BugFix, tests: ProvedTest[]): Promise<FixTests> {
  if (tests.length <= MOST_KEPT_TESTS) return { proved: tests, notKept: [] };
  const older = await Promise.all(tests.map(({ file }) => readVersionText(reader, { commit: fix.before }, file)));
  const written = tests.filter(({ name }, at) => !mentionsTest(older[at], name));
  return {
    proved: unique([...written, ...tests]).slice(0, MOST_KEPT_TESTS),
    notKept: [`${tests.length} tests fail without the fix, and ${MOST_KEPT_TESTS} of them are kept.`],
  };
}

interface FindOptions extends TestOptions {
  /** The commit that the guard starts from. By default the fix's own. */
  today?: string;
}

/** Finds the tests that show a fix's bug, among the test files that it touched. */
export async function findFixTests(
  project: Project,
  fix: BugFix,
  { today: head = fix.after, ...options }: FindOptions,
): Promise<FixTests> {
  const { reader, repository, policy } = project;
  const fixed = { commit: fix.after };
  const byRunner = new Map<string, string[]>();
  const notKept: string[] = [];
  for (const { path, after } of fix.files) {
    if (!after || !holdsTests(policy.tests, path, (await repository.trees.textOf(after)) ?? "")) continue;
    const setup = await findSetup(reader, policy, { tests: fixed, code: fixed }, path);
    if (setup) addTo(byRunner, JSON.stringify(setup), path);
    else notKept.push(`${path} is not kept, since no runner was found for it. Name one under "tests" in the config.`);
  }
  if (byRunner.size === 0)
    return { proved: [], notKept: notKept.length > 0 ? notKept : [`${fix.name} changes no test.`] };
  return withTestCheckout(reader, policy, { ...options, commit: fix.after, withIgnored: true }, async (checkout) => {
    const proofs: FixTests[] = [];
    for (const [setup, files] of byRunner) proofs.push(await proveWithRunner(checkout, fix, JSON.parse(setup), files));
    const { proved: shown, notKept: surplus } = await chooseTests(
      project,
      fix,
      proofs.flatMap(({ proved }) => proved),
    );
    const unknown = proofs.flatMap((proof) => proof.unknown ?? []);
    const today =
      head !== fix.after ? await followToToday(project, checkout, fix, head, shown) : { proved: shown, notKept: [] };
    const untried = unknown.map((cause) => `Not kept, since ${cause}`);
    return {
      proved: today.proved,
      notKept: [...notKept, ...proofs.flatMap((one) => one.notKept), ...untried, ...surplus, ...today.notKept],
      unknown: shown.length === 0 && unknown.length > 0 ? unknown.join("\nAnd ") : undefined,
    };
  });
}
