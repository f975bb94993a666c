import { reasonFor } from "../../../lib/base/allow-mark.ts";
import { shallowClone } from "../../../lib/base/errors.ts";
import { someOf, unique } from "../../../lib/base/text.ts";
import { findCommit } from "../../../lib/git/history/commits.ts";
import { listFilesInTree } from "../../../lib/git/listing.ts";
import type { Allowance } from "../../guards/exceptions.ts";
import type { KeptTestVerdict } from "../../guards/kinds/keep-test.ts";
import type { Policy } from "../../model/config/schema.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import type { KeptTest } from "../../model/rules/kept-guards.ts";
import { inProject } from "../../model/rules/locations.ts";
import { reaches } from "../../model/rules/rulebook.ts";
import { isTestSide } from "../../model/rules/test-paths.ts";
import type { RepoReader } from "../../store/repo-reader.ts";
import { holdsGuard, listStepsSinceLanding, sinceLastException } from "../../store/rules/guard-history.ts";
import { type EditedText, findUndoneFixes } from "../../store/rules/undone-fixes.ts";
import type { FailedVerification } from "../run-commands.ts";
import { isRunnerConfig } from "../runners/registry.ts";
import { type CodeVersion, findSetup, readVersionText, type TestOptions, withTestCheckout } from "../test-checkout.ts";
import { judgeKeptTest } from "./judge-test.ts";

/** The change that kept tests judge. */
export interface TestedChange {
  policy: Policy;
  code: CodeVersion;
  /** What it changes. */
  paths: readonly string[];
  /** The newest landed commits that it holds. */
  bases: readonly string[];
  allowances: readonly Allowance[];
}

/** A kept test, with the commit in whose history its versions lie. */
export type HeldTest = KeptTest & { tip: string };

/** Where a path of a rule matches no file, its code may be anywhere. */
async function hasLostPath(reader: RepoReader, rule: AgentDocument, { commit }: CodeVersion): Promise<boolean> {
  const tree = await reader.treeOf(commit);
  for (const glob of rule.paths.filter((one) => !one.startsWith("!"))) {
    if (await reader.repository.trees.item(tree, inProject(rule.project, glob))) continue;
    const files = await listFilesInTree(reader.repository, tree, (path) => reaches(rule, path, [glob]));
    if (files.length === 0) return true;
  }
  return false;
}

/** The tests that a change of these paths must run: for the rule's paths, the test's file or its runner's config. */
export async function listReachedTests(
  reader: RepoReader,
  tests: readonly KeptTest[],
  { policy, code, paths }: Pick<TestedChange, "policy" | "code" | "paths">,
): Promise<KeptTest[]> {
  const isReached = async ({ rule, file }: KeptTest): Promise<boolean> => {
    if (paths.some((path) => path === file || reaches(rule, path))) return true;
    if (paths.length > 0 && (await hasLostPath(reader, rule, code))) return true;
    const setup = await findSetup(reader, policy, { tests: code, code }, file);
    // With no runner left, the change may be what took it away.
    return paths.some((path) => !setup || isRunnerConfig(setup, path));
  };
  const reached = await Promise.all(tests.map(isReached));
  return tests.filter((_, at) => reached[at]);
}

/** Sets aside, as `later`, the tests that landed after the branch began: it lacks their fix. */
export async function splitTestsByLanding(
  reader: RepoReader,
  tests: readonly KeptTest[],
  { code, bases }: Pick<TestedChange, "code" | "bases">,
  own: readonly KeptTest[],
): Promise<{ held: HeldTest[]; later: KeptTest[] }> {
  const [held, later]: [HeldTest[], KeptTest[]] = [[], []];
  for (const test of tests) {
    const tips = [...bases, code.commit];
    const holds = await Promise.all(tips.map((commit) => holdsGuard(reader, commit, test.rule, test.guard)));
    const isOwn = own.some(({ rule, name }) => rule.path === test.rule.path && name === test.name);
    const tip = tips[holds.indexOf(true)] ?? (isOwn ? code.commit : undefined);
    if (tip === undefined) later.push(test);
    else held.push({ ...test, tip });
  }
  return { held, later };
}

async function undoesFix(reader: RepoReader, { rule, tip }: HeldTest, change: TestedChange): Promise<boolean> {
  const paths = unique(change.paths).filter((path) => !isTestSide(change.policy, path));
  const readEdit = async (path: string): Promise<EditedText> => ({
    path,
    before: (await readVersionText(reader, { commit: change.bases[0] ?? tip }, path)) ?? "",
    after: (await readVersionText(reader, change.code, path)) ?? "",
  });
  return (await findUndoneFixes(reader, tip, [rule], () => Promise.all(paths.map(readEdit)))).length > 0;
}

export function keptTestFinding(
  { rule, guard, name }: KeptTest,
  keptTest: KeptTestVerdict,
  { allowances = [], isAll = false }: { allowances?: readonly Allowance[]; isAll?: boolean } = {},
): FailedVerification {
  const { kind } = keptTest;
  const isMild = kind === "own-version" || (kind === "broken-before" && !isAll) || guard.level === "warn";
  const mayExcuse = !isMild && kind !== "unrun" && guard.exceptions !== false;
  const reason = mayExcuse ? allowances.map(({ value }) => reasonFor(rule, value)).find(Boolean) : undefined;
  return {
    code: "rule-violated",
    severity: isMild || reason ? "warning" : "error",
    excuse: reason && `excused: ${reason}`,
    rule,
    guard,
    how: "kept-test",
    quoted: name,
    path: rule.path,
    id: rule.from[0],
    keptTest,
    unrunCause: "cause" in keptTest ? keptTest.cause : undefined,
    output: ("output" in keptTest && keptTest.output) || "",
  };
}

/** A failure in a checkout that lacks ignored files may be no fault of the code. */
function withDoubt(verdict: KeptTestVerdict, leftOut: readonly string[]): KeptTestVerdict {
  if (verdict.kind !== "broken" || verdict.outcome !== "failed" || leftOut.length === 0) return verdict;
  const cause = `it failed in a scratch checkout without ${someOf(leftOut)}, which git ignores. Check the commit out, and try again`;
  return { kind: "unrun", cause, output: verdict.output };
}

/** Runs each kept test on a change, in the oldest version that loads. With `isAll`, an earlier break refuses too. */
export async function runKeptTests(
  reader: RepoReader,
  tests: readonly HeldTest[],
  change: TestedChange,
  options: TestOptions & { isAll?: boolean },
): Promise<FailedVerification[]> {
  if (tests.length === 0) return [];
  const { repository } = reader;
  if (repository.isShallow) throw shallowClone("a kept test is read from history");
  const { policy, code, bases, allowances } = change;
  // Build output belongs to the commit that is checked out.
  const withIgnored = (await findCommit(repository, "HEAD"))?.tree === (await reader.treeOf(code.commit));
  return withTestCheckout(reader, policy, { ...options, commit: code.commit, withIgnored }, async (checkout) => {
    const findings: FailedVerification[] = [];
    for (const test of tests) {
      const steps = await listStepsSinceLanding(reader, test.tip, test.rule, test.guard);
      const all = steps.map(({ commit }) => ({ commit: commit.id }));
      const [from = code] = all;
      const [start = from, ...later] = all.slice(all.length - sinceLastException(steps, test.rule).length);
      const names = unique(tests.filter(({ file }) => file === test.file).map(({ name }) => name));
      const trial = { reader, policy, checkout, test, names, code, from, base: bases[0] };
      const verdict = await judgeKeptTest({
        ...trial,
        versions: [start, ...later],
        undoesFix: () => undoesFix(reader, test, change),
      });
      const doubted = verdict && (withIgnored ? verdict : withDoubt(verdict, checkout.leftOut));
      if (doubted) findings.push(keptTestFinding(test, doubted, { allowances, isAll: options.isAll }));
    }
    return findings;
  });
}
