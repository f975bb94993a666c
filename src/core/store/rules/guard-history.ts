import { reasonFor } from "../../../lib/base/allow-mark.ts";
import { valueOr } from "../../../lib/base/result.ts";
import { type CommitShape, findCommit, readCommit } from "../../../lib/git/history/commits.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import type { FileDifference } from "../../../lib/git/trees.ts";
import { allowancesIn } from "../../guards/exceptions.ts";
import { type FixHunk, hunksOf } from "../../guards/fix-hunks.ts";
import { FIX_OF_THIS_RULE } from "../../guards/kinds/keep-fix.ts";
import { guardedTextOf } from "../../guards/lines.ts";
import { type Guard, keepsFix } from "../../guards/registry.ts";
import { mentionsTest } from "../../guards/test-names.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { keptTestsOf } from "../../model/rules/kept-guards.ts";
import { reaches, readDocumentAt } from "../../model/rules/rulebook.ts";
import { isTestPath } from "../../model/rules/test-paths.ts";
import type { HistoryStep } from "../ledger/timeline.ts";
import type { RepoReader } from "../repo-reader.ts";

export async function holdsGuard(
  reader: RepoReader,
  commit: string | undefined,
  rule: AgentDocument,
  { kind, value }: Guard,
): Promise<boolean> {
  const text = await reader.repository.trees.text(await reader.treeOf(commit), rule.path);
  const guards = text === undefined ? [] : (valueOr(readDocumentAt(rule.path, rule, text))?.guards ?? []);
  return guards.some((one) => one.kind === kind && one.value === value);
}

/** The steps of a branch from the one that last brought a guard in, oldest first. None where its tip lacks the guard. */
export async function listStepsSinceLanding(
  reader: RepoReader,
  tip: string,
  rule: AgentDocument,
  guard: Guard,
): Promise<HistoryStep[]> {
  const timeline = await reader.timeline(tip);
  // One question to git serves all the rules of a folder.
  const touches = await timeline.touches([rule.path.slice(0, rule.path.lastIndexOf("/"))], tip);
  let landing: string | undefined;
  for (const { commit } of touches.filter(({ paths }) => paths.includes(rule.path))) {
    if (!(await holdsGuard(reader, commit, rule, guard))) break;
    landing = commit;
  }
  return landing === undefined ? [] : timeline.steps.slice(Math.max(timeline.stepNumber(landing), 0));
}

/** Drops the steps before the last one in which a person excused the rule. */
export function sinceLastException(steps: readonly HistoryStep[], rule: AgentDocument): HistoryStep[] {
  const excuses = ({ commits }: HistoryStep): boolean =>
    allowancesIn(commits).some(({ value }) => reasonFor(rule, value));
  return steps.slice(Math.max(steps.findLastIndex(excuses), 0));
}

/** How far before its rule a fix is looked for. A rebase or a fast-forward lands each commit as a step of its own. */
const MOST_STEPS_BEFORE = 20;

/** The commit that still had a bug, and the one that no longer has it. */
export interface FixEnds {
  before: CommitShape;
  after: CommitShape;
}

async function listFixedFiles(
  reader: RepoReader,
  rule: AgentDocument,
  guard: Guard,
  fix: FixEnds | undefined,
): Promise<FileDifference[]> {
  const files = fix ? await reader.repository.trees.differences(fix.before.tree, fix.after.tree) : [];
  return files.filter(({ path }) => !isTestPath(path) && (guard.value !== FIX_OF_THIS_RULE || reaches(rule, path)));
}

/** The rule's landing if that changed something under its paths, or else the newest step before it that did. */
async function findFixLandedWith(
  reader: RepoReader,
  tip: string,
  rule: AgentDocument,
  guard: Guard,
): Promise<FixEnds | undefined> {
  const { steps } = await reader.timeline(tip);
  const since = await listStepsSinceLanding(reader, tip, rule, guard);
  const earlier = since.length === 0 ? [] : steps.slice(0, steps.length - since.length + 1);
  for (const { commit: after } of earlier.slice(-MOST_STEPS_BEFORE).reverse()) {
    // A shallow clone's edge has no parent to compare with.
    const [parent] = after.parents;
    if (parent === undefined) break;
    const fix = { before: await readCommit(reader.repository, parent), after };
    if ((await listFixedFiles(reader, rule, guard, fix)).length > 0) return fix;
  }
  return undefined;
}

/** The fix that a `keep-fix` guard names. Undefined where this clone lacks it. */
export async function findFixEnds(
  reader: RepoReader,
  tip: string,
  rule: AgentDocument,
  guard: Guard,
): Promise<FixEnds | undefined> {
  if (guard.value === FIX_OF_THIS_RULE) return findFixLandedWith(reader, tip, rule, guard);
  return resolveFixEnds(reader.repository, String(guard.value));
}

/** Reads a fix's name: a commit, or A..B. */
export async function resolveFixEnds(repository: Repository, name: string): Promise<FixEnds | undefined> {
  const ends = name.split("..");
  const after = await findCommit(repository, ends.at(-1) ?? "");
  const start = ends.length > 1 ? ends[0] : after?.parents[0];
  const before = start === undefined ? undefined : await findCommit(repository, start);
  return before && after && { before, after };
}

/** The hunks of the fixes that a rule keeps, on the branch that ends in `tip`. */
export function loadFixHunks(reader: RepoReader, tip: string, rule: AgentDocument): Promise<FixHunk[]> {
  const { trees } = reader.repository;
  const readHunks = async ({ path, before, after }: FileDifference): Promise<FixHunk[]> => {
    const [old, now] = await Promise.all([before, after].map(async (file) => guardedTextOf(await trees.textOf(file))));
    // A test that lives among the code, as in Rust, is no part of the fix.
    const inline = keptTestsOf([rule]).filter(({ file }) => file === path);
    return hunksOf(path, old ?? "", now ?? "").filter(
      ({ added }) => !inline.some(({ name }) => mentionsTest(added.join("\n"), name)),
    );
  };
  return reader.once(`fix hunks ${tip} ${rule.path}`, async () => {
    const guards = rule.guards.filter(keepsFix);
    const files = await Promise.all(
      guards.map(async (guard) => listFixedFiles(reader, rule, guard, await findFixEnds(reader, tip, rule, guard))),
    );
    return (await Promise.all(files.flat().map(readHunks))).flat();
  });
}
