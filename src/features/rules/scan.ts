import { join } from "node:path";
import type { Finding } from "../../core/checks/finding.ts";
import { stoppedSearchFinding } from "../../core/checks/rules/file-unchecked.ts";
import { outcomesOf } from "../../core/checks/rules/guard-outcomes.ts";
import { violationFinding } from "../../core/checks/rules/rules-enforced.ts";
import type { FileChange } from "../../core/guards/guard-kind.ts";
import { guardedTextOf } from "../../core/guards/lines.ts";
import { pastedCodeAdvice } from "../../core/guards/patterns/pattern-advice.ts";
import { type Guard, keepsText, kindOfGuard } from "../../core/guards/registry.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { reachAmong } from "../../core/model/rules/reached-files.ts";
import type { GuardException } from "../../core/model/rules/violations.ts";
import { type RuleGuard, type StoppedSearch, violationsOf } from "../../core/model/rules/violations.ts";
import type { Project } from "../../core/store/project.ts";
import { readFile, type Snapshot } from "../../core/store/snapshot.ts";
import { ALLOW_MARK } from "../../lib/base/allow-mark.ts";
import { listFilesInTree, listWorkingPaths } from "../../lib/git/listing.ts";
import { readStartOfHugeFile } from "../../lib/system/read.ts";

export type ScannedProject = Pick<Project, "repository" | "reader" | "policy">;

function readsText(guard: Guard): boolean {
  return kindOfGuard(guard).reads !== undefined;
}

/** Filters each rule's guards, and drops the rules that have none left. */
function withGuardsWhere(rules: readonly AgentDocument[], isWanted: (guard: Guard) => boolean): AgentDocument[] {
  return rules.map((rule) => ({ ...rule, guards: rule.guards.filter(isWanted) })).filter(({ guards }) => guards[0]);
}

/** Each text file that the guards apply to, as a change that adds it. */
async function readReachedFiles(
  { repository, policy }: ScannedProject,
  rules: readonly AgentDocument[],
  snapshot: Snapshot,
  listPaths = (): Promise<string[]> => listWorkingPaths(repository, []),
): Promise<FileChange[]> {
  if (rules.length === 0) return [];
  const all = (await listPaths()).sort().map((path) => ({ path }));
  const reachedBy = reachAmong(all, ownFoldersOf(policy));
  const reached = new Set(rules.flatMap((rule) => rule.guards.flatMap((guard) => reachedBy(rule, guard))));
  const files = [...reached].map(async ({ path }): Promise<FileChange[]> => {
    const start = snapshot.source === "working" ? readStartOfHugeFile(join(repository.root, path)) : undefined;
    const text = guardedTextOf(start ?? (await readFile(snapshot, path)));
    const cutOff = start === undefined ? undefined : { text: true, earlier: false };
    return text === undefined ? [] : [{ path, act: "add", text, earlier: [], cutOff }];
  });
  return (await Promise.all(files)).flat();
}

function judgeAsNew(
  { policy }: ScannedProject,
  rules: AgentDocument[],
  files: FileChange[],
): ReturnType<typeof outcomesOf> {
  return outcomesOf({ policy, enforcement: { rules, files, allowances: [], restored: [], restoreFrom: undefined } });
}

/** The guards that require text but match none, found by pretending to delete every file. */
function idleGuardsAmong(
  { policy }: ScannedProject,
  rules: readonly AgentDocument[],
  files: readonly FileChange[],
): { idle: RuleGuard[]; stopped: StoppedSearch[] } {
  const requiring = withGuardsWhere(rules, keepsText);
  const deleted = files.map(({ path, text = "" }): FileChange => ({ path, act: "delete", earlier: [text] }));
  const { violations, stopped } = violationsOf(requiring, deleted, ownFoldersOf(policy));
  const live = new Set([...violations, ...stopped].map(({ guard }) => guard));
  const idle = requiring.flatMap((rule) => rule.guards.flatMap((guard) => (live.has(guard) ? [] : [{ rule, guard }])));
  return { idle, stopped };
}

/** The guards that are meant to keep text, and find none. */
export async function findIdleGuards(
  project: ScannedProject,
  rules: readonly AgentDocument[],
  snapshot: Snapshot,
): Promise<Set<Guard>> {
  const requiring = withGuardsWhere(rules, keepsText);
  const files = await readReachedFiles(project, requiring, snapshot);
  return new Set(idleGuardsAmong(project, requiring, files).idle.map(({ guard }) => guard));
}

/** Advice for each pattern that looks like unescaped code, pasted from a file that the guard applies to. */
export async function findPastedCode(project: ScannedProject, rule: AgentDocument): Promise<string[]> {
  const textRules = withGuardsWhere([rule], readsText);
  const files = await readReachedFiles(project, textRules, project.reader.workingTree);
  const reachedBy = reachAmong(files, ownFoldersOf(project.policy));
  return rule.guards.flatMap((guard) => pastedCodeAdvice(guard, reachedBy(rule, guard)) ?? []);
}

/**
 * Today's violations in the working tree, or in `tree`. A guard that reads no text is about a change, so it has none. A guard that
 * keeps text and finds none is one finding, on its rule's file.
 */
export async function scanRules(
  project: ScannedProject,
  rules: readonly AgentDocument[],
  tree?: string,
): Promise<Finding[]> {
  const { repository, reader } = project;
  const textRules = withGuardsWhere(rules, readsText);
  const listTree = async (): Promise<string[]> =>
    (await listFilesInTree(repository, tree, () => true)).map(({ path }) => path);
  const files = await (tree
    ? readReachedFiles(project, textRules, reader.snapshotOf(tree), listTree)
    : readReachedFiles(project, textRules, reader.workingTree));
  const { outcomes, stopped } = judgeAsNew(project, textRules, files);
  // A pack's required text that this repository never had is like a path that matches nothing here.
  const own = textRules.filter(({ pack }) => !pack);
  const { idle, stopped: slow } = idleGuardsAmong(project, own, files);
  const unmatched = idle.map(({ rule, guard }) => ({
    violation: {
      rule,
      guard,
      how: "no-match",
      path: rule.path,
      quoted: `${guard.value}`,
    } as const,
  }));
  return [
    ...[...outcomes.filter(({ exception }) => !exception), ...unmatched].map((outcome) => violationFinding(outcome)),
    ...[...stopped, ...slow].map(stoppedSearchFinding),
  ];
}

/** Each `ledgerline-allow` comment that currently excuses a violation. */
export async function listStandingExceptions(
  project: ScannedProject,
  rules: readonly AgentDocument[],
  snapshot: Snapshot = project.reader.workingTree,
): Promise<GuardException[]> {
  const excusing = withGuardsWhere(
    rules,
    (guard) => guard.exceptions === true && readsText(guard) && !keepsText(guard),
  );
  const marked = (await readReachedFiles(project, excusing, snapshot)).filter(({ text }) => text?.includes(ALLOW_MARK));
  return judgeAsNew(project, excusing, marked).outcomes.flatMap(({ exception }) =>
    exception ? [{ ...exception, rule: rules.find(({ path }) => path === exception.rule.path) ?? exception.rule }] : [],
  );
}
