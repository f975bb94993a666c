import { resolve } from "node:path";
import { cannotVerify, shallowClone, usageError } from "../../lib/base/errors.ts";
import { RUN_SECONDS } from "../../lib/base/limits.ts";
import { unique } from "../../lib/base/text.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listWorkingPaths } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readStat } from "../../lib/system/read.ts";
import type { Judgement } from "../gates/check-and-audit.ts";
import { type CiEvent, loadCiChange } from "../gates/ci.ts";
import { fixContext } from "../gates/fix-context.ts";
import { idOrNone } from "../gates/push.ts";
import { rangeScope, resolveRange } from "../gates/range.ts";
import { type Guard, runsCommand, runsTest } from "../guards/registry.ts";
import { readAllowances } from "../judge/change/enforcement.ts";
import { changedFiles } from "../judge/change/files.ts";
import { type ChangeContext, loadChangeContext } from "../judge/change-context.ts";
import { excuseRollback } from "../judge/rollback.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { keptTestsOf } from "../model/rules/kept-guards.ts";
import type { Project } from "../store/project.ts";
import { projectPath } from "../store/user-paths.ts";
import { addedCommands, followMovedCommands, loadVerifyingRules, workInCheckout } from "./choose-commands.ts";
import { failureExcerpt } from "./command-output.ts";
import { planRuns, type RunPlan, runPlan, type VerifiedChange } from "./plan-runs.ts";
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

/** A committed change with the target's rules and policy, so that it can neither drop a command nor add one. */
async function loadCommittedChange(context: ChangeContext, tip: string): Promise<VerifiedChange> {
  const { reader, scope, trees } = context;
  const { repository } = reader;
  const stack = "stack" in scope ? scope.stack : undefined;
  // The base of a stacked pull request has not landed, so neither have its commands.
  const governing = (stack && (await loadChangeContext(reader, { ...stack, gate: "range" }))) ?? context;
  const [landed, rulesAfter, changed, allowances, head] = await Promise.all([
    loadVerifyingRules(reader, governing.trees.target),
    loadVerifyingRules(reader, trees.result),
    changedFiles(repository.trees, trees),
    readAllowances(context),
    findCommit(repository, "HEAD"),
  ]);
  // A pull request's job may have checked out the forge's trial merge, whose other parent is the target.
  const isTrialMerge = head?.parents.length === 2 && head.parents[1] === tip;
  return {
    policy: governing.policy,
    rules: await followMovedCommands(reader, landed, rulesAfter, { changed, result: trees.result }),
    rulesAfter,
    code: { commit: isTrialMerge ? head.id : tip },
    paths: changed.map(({ path }) => path),
    bases: [...(isTrialMerge ? head.parents.slice(0, 1) : []), ...scope.range.bases],
    allowances,
  };
}

/** The rules to which a change adds a command or a kept test, each with only those guards. */
function addedByChange({ rules, rulesAfter, paths }: VerifiedChange): AgentDocument[] {
  const [commands, tests] = [addedCommands(rulesAfter, rules), keptTestsOf(rules)];
  const isAdded = ({ project }: AgentDocument, guard: Guard): boolean =>
    runsTest(guard)
      ? !tests.some(({ rule, name }) => rule.project === project && name === guard.value)
      : commands.some((one) => one.guard === guard);
  return rulesAfter
    .filter((rule) => paths.includes(rule.path) && rule.guards.some((guard) => isAdded(rule, guard)))
    .map((rule) => ({
      ...rule,
      guards: rule.guards.filter((guard) => isAdded(rule, guard) || !(runsTest(guard) || runsCommand(guard))),
    }));
}

async function verifyRange(project: Project, typed: string, options: VerifyOptions): Promise<Verified> {
  const { repository, reader } = project;
  const range = await resolveRange(repository, typed);
  const scope = await rangeScope(reader, range);
  if (scope.range.hitsShallowBoundary) throw shallowClone("ends inside the range");
  const context = await loadChangeContext(reader, scope);
  if (!context) throw usageError(`Neither end of ${typed} has Ledgerline's config.`);
  const change = await loadCommittedChange(context, range.to);
  return runAndReport(project, await planRuns(reader, change), addedByChange(change), options);
}

/**
 * Verifies the change that a forge's job runs for. The guards that it adds run too: the job runs the change's code
 * anyway, and a guard that fails here would turn the target red once it has landed.
 */
export async function verifyCiEvent(project: Project, event: CiEvent, options: VerifyOptions): Promise<Verified> {
  if (event.kind === "request" && event.isPrivileged)
    throw usageError(
      'This runs the change\'s code, and on pull_request_target that code would get your secrets. Run "verify" on pull_request.',
    );
  if (project.repository.isShallow) throw shallowClone("the job needs the whole history");
  const context = await loadCiChange(project.reader, event);
  if (context?.scope.result.kind !== "commit")
    throw cannotVerify("this job's event names no commit that has Ledgerline's config, so nothing was run.");
  const change = await loadCommittedChange(context, context.scope.result.id);
  const added = addedByChange(change);
  // GitLab's scheduled and manual pipelines look like a new branch, and have no change to go by.
  const isNewBranch = event.kind === "push" && idOrNone(event.before) === undefined;
  const reached = isNewBranch ? "all" : [...change.paths, ...keptTestsOf(added).map(({ file }) => file)];
  const plan = await planRuns(context.reader, { ...change, rules: [...change.rules, ...added] }, reached);
  const verified = await runAndReport({ ...project, reader: context.reader }, plan, [], options);
  return { ...verified, findings: await excuseRollback(context, verified.findings) };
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

/** Runs a rule's new verify commands, or all if an `in` changed, as after a test's move. It warns of each that fails. */
export async function runAddedCommands(
  { reader }: Project,
  rule: AgentDocument,
  earlier?: AgentDocument,
  onStep?: VerifyOptions["onStep"],
): Promise<string[]> {
  const keptBy = ({ guards }: AgentDocument): string => unique(guards.flatMap((guard) => guard.in ?? [])).join("\0");
  const added = addedCommands([rule], earlier && keptBy(earlier) === keptBy(rule) ? [earlier] : []);
  const failures = await runVerifications(reader, added, { onStep, deadline: Date.now() + RUN_SECONDS * 1000 });
  return failures.map(({ quoted, output, severity, unrunCause }) =>
    [
      `warning: ${unrunCause ? `nothing is known of this command, since ${unrunCause}` : "this command fails already"}${severity === "error" ? ", and a push of the rule is refused until it passes" : ""}: ${quoted}`,
      ...failureExcerpt(output).map((line) => `  | ${line}`),
    ].join("\n"),
  );
}
