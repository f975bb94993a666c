import { resolve } from "node:path";
import { shallowClone, usageError } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listWorkingPaths } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readStat } from "../../lib/system/read.ts";
import type { Judgement } from "../gates/check-and-audit.ts";
import { fixContext } from "../gates/fix-context.ts";
import { rangeScope, resolveRange } from "../gates/range.ts";
import { allowancesIn } from "../guards/exceptions.ts";
import { runsCommand, runsTest } from "../guards/registry.ts";
import { changedFiles } from "../judge/change/files.ts";
import { loadChangeContext } from "../judge/change-context.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Project } from "../store/project.ts";
import { projectPath } from "../store/user-paths.ts";
import { addedCommands, followMovedCommands, loadVerifyingRules, workInCheckout } from "./choose-commands.ts";
import { failureExcerpt } from "./command-output.ts";
import { planRuns, type RunPlan, runPlan } from "./plan-runs.ts";
import { type FailedVerification, runVerifications, type VerifyOptions } from "./run-commands.ts";

interface Verified extends Judgement {
  findings: FailedVerification[];
  ran: { command: string; rule: string }[];
  tests: { test: string; rule: string }[];
  /** What was not run, each as a line that says why. */
  notices: string[];
}

async function runAndReport(
  { repository, reader }: Project,
  plan: RunPlan,
  unlanded: readonly AgentDocument[],
  options: VerifyOptions,
): Promise<Verified> {
  return {
    findings: await runPlan(reader, plan, options),
    fixes: fixContext(repository, plan.change.policy, { kind: "working" }),
    ran: plan.commands.map(({ command, rule }) => ({ command, rule: rule.path })),
    tests: plan.tests.map(({ name, rule }) => ({ test: name, rule: rule.path })),
    notices: [
      ...unlanded.map(
        ({ path, guards }) =>
          `not run, since it has not landed on a protected branch: the ${guards.some(runsCommand) ? "command" : "test"} of ${path}`,
      ),
      ...plan.notices,
    ],
  };
}

function exists(repository: Repository, typed: string): boolean {
  return readStat(resolve(repository.userFolder, typed)) !== undefined;
}

/** The files that the user's paths name, with folders expanded. Throws on a missing path, which would run nothing. */
async function listNamedFiles(
  repository: Repository,
  typed: readonly string[],
  changed: readonly string[],
): Promise<string[]> {
  const named: string[] = [];
  for (const one of typed) {
    const path = projectPath(repository, one);
    const deleted = changed.filter((file) => path === "" || `${file}/`.startsWith(`${path}/`));
    const files = [...deleted, ...(await listWorkingPaths(repository, [`:(literal)${path}`]))];
    if (files.length === 0 && !exists(repository, one))
      throw usageError(`There is no file or folder ${one}. Give paths, or one range, such as main..HEAD.`);
    named.push(path, ...files);
  }
  return named;
}

/** Verifies a range with the target's commands and policy, so that a change can neither drop a command nor add one. */
async function verifyRange(project: Project, typed: string, options: VerifyOptions): Promise<Verified> {
  const { repository, reader } = project;
  const range = await resolveRange(repository, typed);
  const scope = await rangeScope(reader, range);
  if (scope.range.hitsShallowBoundary) throw shallowClone("ends inside the range");
  const context = await loadChangeContext(reader, scope);
  if (!context) throw usageError(`Neither end of ${typed} has Ledgerline's config.`);
  const { trees } = context;
  // The base of a stacked pull request has not landed, so neither have its commands.
  const governing = (scope.stack && (await loadChangeContext(reader, { ...scope.stack, gate: "range" }))) ?? context;
  const { policy } = governing;
  const [landed, rulesAfter, changed] = await Promise.all([
    loadVerifyingRules(reader, governing.trees.target),
    loadVerifyingRules(reader, trees.result),
    changedFiles(repository.trees, trees),
  ]);
  const rules = await followMovedCommands(reader, landed, rulesAfter, { changed, result: trees.result });
  const paths = changed.map(({ path }) => path);
  const head = await findCommit(repository, "HEAD");
  // A pull request's job may have checked out the forge's trial merge, whose other parent is the target.
  const isTrialMerge = head?.parents.length === 2 && head.parents[1] === range.to;
  const bases = [...(isTrialMerge ? head.parents.slice(0, 1) : []), ...scope.range.bases];
  const code = { commit: isTrialMerge ? head.id : range.to };
  const allowances = allowancesIn(scope.range.commits);
  const plan = await planRuns(reader, { policy, rules, rulesAfter, code, paths, bases, allowances });
  const added = [
    ...addedCommands(rulesAfter, rules).map(({ rule }) => rule),
    ...rulesAfter.filter(({ path, guards }) => guards.some(runsTest) && !rules.some((rule) => rule.path === path)),
  ];
  const unlanded = unique(added).filter(({ path }) => paths.includes(path));
  return runAndReport(project, plan, unlanded, options);
}

/** Runs the verify commands for a range, for the named paths, or else for what has changed. */
export async function verifyProject(
  project: Project,
  input: { paths: readonly string[]; all?: boolean; range?: string },
  options: VerifyOptions,
): Promise<Verified> {
  const { repository, reader, policy } = project;
  if (input.range !== undefined && input.paths.length > 0) throw usageError("Give paths or --range, not both.");
  if (input.range !== undefined) return verifyRange(project, input.range, options);
  const [first = "", ...more] = input.paths;
  if (more.length === 0 && /[^./\\]\.\.|\.\.[^./\\]/.test(first) && !exists(repository, first)) {
    if (input.all) throw usageError("Give a range or --all, not both.");
    return verifyRange(project, first, options);
  }
  const work = await workInCheckout(reader);
  const paths = input.paths.length > 0 ? await listNamedFiles(repository, input.paths, work.paths) : work.paths;
  const plan = await planRuns(reader, { ...work, policy }, input.all || paths.length === 0 ? "all" : paths);
  return runAndReport(project, plan, work.unlanded, options);
}

const FIRST_RUN_MS = 300_000;

/** Runs a rule's new verify commands, or all if an `in` changed, as after a test's move. It warns of each that fails. */
export async function runAddedCommands(
  { reader }: Project,
  rule: AgentDocument,
  earlier?: AgentDocument,
  onStep?: VerifyOptions["onStep"],
): Promise<string[]> {
  const keptBy = ({ guards }: AgentDocument): string => unique(guards.flatMap((guard) => guard.in ?? [])).join("\0");
  const added = addedCommands([rule], earlier && keptBy(earlier) === keptBy(rule) ? [earlier] : []);
  const failures = await runVerifications(reader, added, { onStep, deadline: Date.now() + FIRST_RUN_MS });
  return failures.map(({ quoted, output, severity, unrunCause }) =>
    [
      `warning: ${unrunCause ? `nothing is known of this command, since ${unrunCause}` : "this command fails already"}${severity === "error" ? ", and a push of the rule is refused until it passes" : ""}: ${quoted}`,
      ...failureExcerpt(output).map((line) => `  | ${line}`),
    ].join("\n"),
  );
}
