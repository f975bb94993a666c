import { basename } from "node:path";
import { listCommitsMadeHere } from "../../lib/git/history/reflog.ts";
import { listFilesInTree, listUncommittedPaths } from "../../lib/git/listing.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { checkoutScope } from "../gates/staged.ts";
import { type Allowance, allowancesIn } from "../guards/exceptions.ts";
import { type Guard, runsCommand, runsTest } from "../guards/registry.ts";
import { actOf, type ChangedFile, changedFiles } from "../judge/change/files.ts";
import { readRenames } from "../judge/change/guarded-files.ts";
import { ownFoldersOf } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import { followsRenames, namesFile } from "../model/rules/command-paths.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { guardReaches } from "../model/rules/reach.ts";
import { rulesIn, type Texts } from "../model/rules/rulebook.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { listRuleFiles, readRulesWithGuards } from "../store/rules/load-rules.ts";
import { readFiles } from "../store/snapshot.ts";

export interface Work {
  /** Changed on this branch, or not yet committed. */
  paths: string[];
  /** The commit is "" before the first one. */
  code: { commit: string; uncommitted: string[] };
  /** The rules whose commands may run. */
  rules: AgentDocument[];
  /** The rules as the work leaves them. */
  rulesAfter: AgentDocument[];
  /** The rules that only this branch has. */
  unlanded: AgentDocument[];
  /** The newest landed commits that the work holds. */
  bases: string[];
  allowances: Allowance[];
}

function verifyingRules(texts: Texts): AgentDocument[] {
  return rulesIn(readRulesWithGuards(texts)).filter(({ guards }) =>
    guards.some((guard) => runsCommand(guard) || runsTest(guard)),
  );
}

export async function loadVerifyingRules(reader: RepoReader, tree: TreeId): Promise<AgentDocument[]> {
  return verifyingRules(await readFiles(await listRuleFiles(reader.snapshotOf(tree))));
}

/** The landed rules whose commands a push may run. They come from this clone: the receiver may be a stranger's. */
export async function loadLandedVerifyingRules(reader: RepoReader): Promise<AgentDocument[]> {
  return loadVerifyingRules(reader, await reader.treeOf((await checkoutScope(reader)).target));
}

/**
 * The target's rules, updated for the change's moves: a command whose paths only follow renames takes its new form, and
 * a moved project's rules take their new location.
 */
export async function followMovedCommands(
  { repository }: RepoReader,
  rules: AgentDocument[],
  rulesAfter: readonly AgentDocument[],
  { changed, result }: { changed: readonly ChangedFile[]; result: TreeId },
): Promise<AgentDocument[]> {
  const [dropped, added] = [addedCommands(rules, rulesAfter), addedCommands(rulesAfter, rules)];
  const [deleted = [], created = []] = ["delete", "add"].map((act) =>
    changed.filter(({ sides }) => actOf(sides) === act),
  );
  if ([dropped, added, deleted].some(({ length }) => length === 0)) return rules;
  const removed = new Map<string, string | undefined>(deleted.map(({ path }) => [path, undefined]));
  for (const [from, to] of await readRenames(repository, deleted, created)) removed.set(from.path, to.path);
  const files = await listFilesInTree(repository, result, () => true);
  const isStillThere = (folder: string): boolean => files.some(({ path }) => path.startsWith(`${folder}/`));
  const follow = ({ project }: AgentDocument, guard: Guard): Guard => {
    if (!runsCommand(guard) || !dropped.some(({ command }) => command === guard.value)) return guard;
    const moved = added.find(
      ({ rule, command }) =>
        rule.project === project && followsRenames(String(guard.value), command, project, removed, isStillThere),
    );
    return moved ? ({ ...guard, value: moved.command } as Guard) : guard;
  };
  return rules.map((rule) => {
    const moved = rulesAfter.find(({ path }) => path === removed.get(rule.path));
    if (moved && rule.project !== "" && !isStillThere(rule.project))
      return { ...rule, path: moved.path, project: moved.project };
    return { ...rule, guards: rule.guards.map((guard) => follow(rule, guard)) };
  });
}

/**
 * What has changed in this checkout, and whose commands may run: rules that have landed, or that the user has edited
 * and not committed. Checking out a stranger's pull request must not be enough to run its commands.
 */
export async function workInCheckout(reader: RepoReader): Promise<Work> {
  const { repository } = reader;
  const [{ target, range, parents }, uncommitted, working] = await Promise.all([
    checkoutScope(reader),
    listUncommittedPaths(repository),
    listRuleFiles(reader.workingTree).then(readFiles),
  ]);
  const [result, landed, ...bases] = await Promise.all(
    [parents[0], target, ...range.bases].map((commit) => reader.treeOf(commit)),
  );
  const texts = await readFiles(await listRuleFiles(reader.snapshotOf(landed)));
  // What a merge in progress has brought in is not the user's own.
  if (parents.length < 2) for (const path of uncommitted) if (working.has(path)) texts.set(path, working.get(path));
  const committed = await changedFiles(repository.trees, { result, target: landed, bases });
  const rulesAfter = verifyingRules(working);
  // Most work edits no rule, and then the rules are parsed once.
  const isSame = texts.size === working.size && [...texts].every(([path, text]) => working.get(path) === text);
  const landedRules = isSame ? rulesAfter : verifyingRules(texts);
  const rules = await followMovedCommands(reader, landedRules, rulesAfter, { changed: committed, result });
  const unlanded = rulesAfter.filter(({ path }) => !rules.some((rule) => rule.path === path));
  const paths = [...committed.map(({ path }) => path), ...uncommitted];
  return {
    paths,
    code: { commit: parents[0] ?? "", uncommitted },
    rules,
    rulesAfter,
    unlanded,
    bases: range.bases,
    allowances: allowancesIn(range.commits),
  };
}

export interface Verification {
  command: string;
  rule: AgentDocument;
  guard: Guard;
}

export function isSameCommand(one: Verification, other: Verification): boolean {
  return one.command === other.command && one.rule.project === other.rule.project;
}

export function commandsOf(rules: readonly AgentDocument[]): Verification[] {
  return rules.flatMap((rule) =>
    rule.guards.filter(runsCommand).map((guard) => ({ command: String(guard.value), rule, guard })),
  );
}

/** Removes duplicate commands. If two rules share one, keeps the rule that refuses over the one that warns. */
export function distinctCommands(all: readonly Verification[]): Verification[] {
  const ranked = [...all].sort((a, b) => Number(a.guard.level === "warn") - Number(b.guard.level === "warn"));
  return all.filter((one, at) => ranked.find((other) => isSameCommand(one, other)) === one && all.indexOf(one) === at);
}

/** The commands of `rules` that `earlier` lack. */
export function addedCommands(rules: readonly AgentDocument[], earlier: readonly AgentDocument[]): Verification[] {
  const known = commandsOf(earlier);
  return distinctCommands(commandsOf(rules).filter((one) => !known.some((other) => isSameCommand(one, other))));
}

/**
 * The commands to run for these changed paths, or all of them if `paths` is undefined. A path selects a command if the
 * guard covers it, the command or an `in` of its rule names it, or it is the rule's file and the command stays.
 */
export function verificationsFor(
  rules: readonly AgentDocument[],
  paths: readonly string[] | undefined,
  policy: Policy,
  rulesAfter = rules,
): Verification[] {
  const own = ownFoldersOf(policy);
  const staying = commandsOf(rulesAfter);
  const stays = (one: Verification): boolean => staying.some((other) => isSameCommand(one, other));
  const dependsOn = (one: Verification, path: string): boolean => {
    const { command, rule, guard } = one;
    if (path === rule.path && stays(one)) return true;
    const isKept = (other: Guard): boolean => !runsCommand(other) && other.in !== undefined;
    return (
      rule.guards.some((other) => (other === guard || isKept(other)) && guardReaches(rule, other, path, own)) ||
      (command.includes(basename(path)) && namesFile(command, rule.project, path))
    );
  };
  const needed = commandsOf(rules).filter((one) => paths?.some((path) => dependsOn(one, path)) ?? true);
  return distinctCommands(needed);
}

/**
 * Separates the commands that landed after the branch began (`later`), since the branch lacks their fix and their test.
 * A command that the branch deletes is still `held`, since one of its `bases` has it.
 */
export async function splitByLanding(
  reader: RepoReader,
  verifications: readonly Verification[],
  { rulesAfter, bases }: { rulesAfter: readonly AgentDocument[]; bases: readonly string[] },
): Promise<{ held: Verification[]; later: Verification[] }> {
  const known = commandsOf(rulesAfter);
  const isHeld = (one: Verification): boolean => known.some((other) => isSameCommand(one, other));
  // With no base, as in a shallow clone, nothing shows that the branch is older.
  if (bases.length === 0 || verifications.every(isHeld)) return { held: [...verifications], later: [] };
  for (const base of bases) known.push(...commandsOf(await loadVerifyingRules(reader, await reader.treeOf(base))));
  return { held: verifications.filter(isHeld), later: verifications.filter((one) => !isHeld(one)) };
}

/** Whether a commit made in this checkout added the command. Uses the reflog, since anyone can forge an author. */
export async function isOwnCommand(reader: RepoReader, verification: Verification): Promise<boolean> {
  const { repository } = reader;
  const { path, project } = verification.rule;
  const versionIn = async (commit: string | undefined): Promise<string | undefined> =>
    (await repository.trees.file(await reader.treeOf(commit), path))?.objectId;
  const holds = async (commit: string | undefined): Promise<boolean> =>
    commandsOf(await reader.enforcedRulesIn(await reader.treeOf(commit), project === "" ? [] : [project])).some((one) =>
      isSameCommand(one, verification),
    );
  for (const { commit, before } of await listCommitsMadeHere(repository))
    if ((await versionIn(commit)) !== (await versionIn(before)) && (await holds(commit)) && !(await holds(before)))
      return true;
  return false;
}
