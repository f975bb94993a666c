import { isAncestor } from "../../lib/git/history/commits.ts";
import { inMode } from "../checks/run-checks.ts";
import { short } from "../checks/wording/wording.ts";
import { type JudgedUpdate, judgePush, type RefUpdate, receiverOf } from "../gates/push.ts";
import { allowancesIn } from "../guards/exceptions.ts";
import { changedFiles } from "../judge/change/files.ts";
import { rulesIn } from "../model/rules/rulebook.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import {
  addedCommands,
  distinctCommands,
  followMovedCommands,
  isOwnCommand,
  loadLandedVerifyingRules,
  loadVerifyingRules,
  type Verification,
} from "./choose-commands.ts";
import { keptTestFinding } from "./kept-tests/keep-tests.ts";
import { planRuns, type RunPlan, runPlan } from "./plan-runs.ts";
import { type FailedVerification, failedVerification, type VerifyOptions } from "./run-commands.ts";
export async function judgeOutgoing(
  reader: RepoReader,
  remote: string,
  updates: readonly RefUpdate[],
): Promise<JudgedUpdate[]> {
  return judgePush(reader, receiverOf(await reader.branches(), remote), updates);
}

export async function judgeIncoming(reader: RepoReader, updates: readonly RefUpdate[]): Promise<JudgedUpdate[]> {
  const { all, current = "", defaults } = await reader.branches();
  const branches = all.filter(({ remote }) => remote === undefined);
  const defaultNames = [current, ...defaults.map(({ name }) => name)];
  return judgePush(reader, { branches, defaultNames, isHere: true, fetch: () => "git fsck" }, updates);
}

/**
 * What each pushed commit needs: the commands and kept tests of the files that it changes, and the commands that the pusher
 * adds in it, so that none lands failing.
 */
export async function findPushVerifications(reader: RepoReader, judged: readonly JudgedUpdate[]): Promise<RunPlan[]> {
  const { repository } = reader;
  const verdicts = judged.flatMap(({ verdict }) => (verdict?.context.scope.range.commits.length ? verdict : []));
  if (verdicts.length === 0 || !repository.hasWorkingTree) return [];
  const landed = await loadLandedVerifyingRules(reader);
  const found: RunPlan[] = [];
  for (const { context, change } of verdicts) {
    const { trees, policy, scope } = context;
    const { result: tip, range } = scope;
    if (tip.kind !== "commit" || found.some((plan) => plan.change.code.commit === tip.id)) continue;
    const { result, before = [] } = change.rulebook ?? {};
    const earlier = before.flatMap(({ book }) => rulesIn(book));
    const added = result ? addedCommands(rulesIn(result.book), earlier) : [];
    if (landed.length + added.length === 0) continue;
    const own: Verification[] = [];
    for (const one of added) if (await isOwnCommand(reader, one)) own.push(one);
    const [changed, rulesAfter] = await Promise.all([
      changedFiles(repository.trees, trees),
      loadVerifyingRules(reader, trees.result),
    ]);
    const rules = await followMovedCommands(reader, landed, rulesAfter, { changed, result: trees.result });
    const paths = changed.map(({ path }) => path);
    const [code, allowances] = [{ commit: tip.id }, allowancesIn(range.commits)];
    const plan = await planRuns(reader, { policy, rules, rulesAfter, code, paths, bases: range.bases, allowances });
    const commands = distinctCommands([...plan.commands, ...own]);
    const foreign = added
      .filter((one) => !commands.some(({ command }) => command === one.command))
      .map(({ rule }) => `not run, since it was not committed in this checkout: the new command of ${rule.path}`);
    found.push({ ...plan, commands, notices: [...foreign, ...plan.notices] });
  }
  return found;
}

/**
 * Whether a commit is on HEAD or a local branch. Even a landed command runs the commit's code, so fetched ones don't
 * run.
 */
async function isLocalWork(reader: RepoReader, commit: string): Promise<boolean> {
  if (await isAncestor(reader.repository, commit, "HEAD")) return true;
  return (await reader.findHolders(commit, ({ remote }) => remote === undefined)).length > 0;
}

export async function runPushVerifications(
  reader: RepoReader,
  plan: RunPlan,
  options: VerifyOptions,
): Promise<FailedVerification[]> {
  const { commands, tests, change } = plan;
  const { commit } = change.code;
  if (commands.length + tests.length === 0) return [];
  if (await isLocalWork(reader, commit)) return runPlan(reader, plan, options);
  const cause = `${short(commit)} is on no local branch, so its code is not run. If you trust it, check it out first`;
  return inMode(change.policy, [
    ...commands.map((one) => failedVerification(one, { output: "", unrunCause: cause })),
    ...tests.map((one) => keptTestFinding(one, { kind: "unrun", cause })),
  ]);
}
