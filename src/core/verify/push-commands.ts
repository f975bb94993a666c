import { isAncestor } from "../../lib/git/history/commits.ts";
import { inMode } from "../checks/run-checks.ts";
import { short } from "../checks/wording/wording.ts";
import { type JudgedUpdate, judgePush, type RefUpdate, receiverOf } from "../gates/push.ts";
import { allowancesIn } from "../guards/exceptions.ts";
import { changedFiles } from "../judge/change/files.ts";
import type { Policy } from "../model/config/schema.ts";
import { rulesIn } from "../model/rules/rulebook.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import {
  addedCommands,
  distinctCommands,
  followMovedCommands,
  isOwnCommand,
  loadLandedVerifyingRules,
  loadVerifyingRules,
  splitByLanding,
  type Verification,
  verificationsFor,
} from "./choose-commands.ts";
import { type FailedVerification, failedVerification, runVerificationsOn, type VerifyOptions } from "./run-commands.ts";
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
  return judgePush(reader, { branches, defaultNames, fetch: () => "git fsck" }, updates);
}

export interface PushVerifications {
  /** The pushed commit. */
  commit: string;
  verifications: Verification[];
  /** New commands that someone else wrote, which are not run. */
  foreign: Verification[];
  /** Commands that landed after the branch began, which are not run. */
  later: Verification[];
  policy: Policy;
  options: Pick<VerifyOptions, "base" | "allowances">;
}

/**
 * The `verify` commands that each pushed commit needs: those of the files that it changes, and those that the pusher
 * adds in it, so that none lands failing.
 */
export async function findPushVerifications(
  reader: RepoReader,
  judged: readonly JudgedUpdate[],
): Promise<PushVerifications[]> {
  const { repository } = reader;
  const verdicts = judged.flatMap(({ verdict }) => (verdict?.context.scope.range.commits.length ? verdict : []));
  if (verdicts.length === 0 || !repository.hasWorkingTree) return [];
  const landed = await loadLandedVerifyingRules(reader);
  const found: PushVerifications[] = [];
  for (const { context, change } of verdicts) {
    const { trees, policy, scope } = context;
    const { result: tip, range } = scope;
    if (tip.kind !== "commit" || found.some(({ commit }) => commit === tip.id)) continue;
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
    const needed = verificationsFor(rules, paths, policy, rulesAfter);
    const { held, later } = await splitByLanding(reader, needed, { rulesAfter, bases: range.bases });
    const verifications = distinctCommands([...held, ...own]);
    const foreign = added.filter((one) => !verifications.some(({ command }) => command === one.command));
    const options = { base: range.bases[0], allowances: allowancesIn(range.commits) };
    found.push({ commit: tip.id, verifications, foreign, later, policy, options });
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
  { commit, verifications, policy, options }: PushVerifications,
  more: VerifyOptions,
): Promise<FailedVerification[]> {
  if (verifications.length === 0) return [];
  const unrunCause = `${short(commit)} is on no local branch, so its code is not run. If you trust it, check it out first`;
  const failures = (await isLocalWork(reader, commit))
    ? await runVerificationsOn(reader, commit, verifications, { ...options, ...more })
    : verifications.map((one) => failedVerification(one, { output: "", unrunCause }));
  return inMode(policy, failures);
}
