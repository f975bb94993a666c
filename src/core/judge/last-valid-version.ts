import { unique } from "../../lib/base/text.ts";
import { sameDocument } from "../../lib/formats/equivalence/documents.ts";
import { isFirstParentAncestor, listFirstParentSteps, listTouches } from "../../lib/git/history/walk.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { Change, EntryFile, Landed } from "../checks/change.ts";
import type { Finding, FindingOf } from "../checks/finding.ts";
import { landedVersions, sameFiles } from "../checks/ledger/entry-files.ts";
import { traitsOf } from "../checks/registry.ts";
import { refusesOnceEnforced } from "../checks/rules/rules-enforced.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import { idOfPath } from "../model/ledger/id.ts";
import type { HistoryStep, Timeline } from "../store/ledger/timeline.ts";
import { guardedText } from "./change/kernel-changes.ts";
import { type ChangeContext, historyTip } from "./change-context.ts";
import { readCommitRange } from "./commit-range.ts";
import type { Scope } from "./scope.ts";

/** Returns the findings of one past step that no waiver covers. */
export type StepJudge = (timeline: Timeline, step: HistoryStep) => Promise<Finding[]>;

type ScopeJudge = (scope: Scope) => Promise<{ context: ChangeContext; findings: Finding[] } | undefined>;

interface VersionSearch<T> {
  paths: string[];
  concerns: (path: string) => boolean;
  read: (commit: string) => Promise<T | undefined>;
  isSame: (a: T, b: T) => boolean;
  isSpoiledBy: (finding: Finding) => boolean;
}

function isAboutKernel(finding: Finding): boolean {
  return traitsOf(finding).about === "kernel";
}

/**
 * The newest version in the target's first-parent history that landed with no finding, or with a waived one. A step
 * that only reformats or renames never gets a finding, so its version is only as valid as the one before it.
 */
async function findLastValidVersion<T>(
  context: ChangeContext,
  judgeStep: StepJudge,
  search: VersionSearch<T>,
): Promise<Landed<T> | undefined> {
  const [tip, { target }] = [historyTip(context), context.scope];
  if (tip === undefined || target === undefined) return undefined;
  const timeline = await context.reader.timeline(tip);
  let found: Landed<T> | undefined;
  for (const { commit, paths } of await timeline.touches(search.paths, target)) {
    if (!paths.some(search.concerns)) continue;
    const value = await search.read(commit);
    if (found && (value === undefined || !search.isSame(found.value, value))) break;
    if (value === undefined) continue;
    // A version from before the adoption has no step to judge, and counts as valid.
    const step = timeline.stepOf(commit);
    const isSpoiled = step !== undefined && (await judgeStep(timeline, step)).some(search.isSpoiledBy);
    found = isSpoiled ? undefined : (found ?? { commit, value });
  }
  return found;
}

export function findLastValidEntry(
  context: ChangeContext,
  judgeStep: StepJudge,
  id: string,
): Promise<Landed<EntryFile[]> | undefined> {
  const { reader, policy } = context;
  return findLastValidVersion(context, judgeStep, {
    paths: [context.ledgers.target.dir],
    concerns: (path) => idOfPath(path) === id,
    read: async (commit) => {
      const files = await reader.ledgers.filesOf(await reader.ledgerAt(commit, policy), id);
      return files.length > 0 ? files : undefined;
    },
    isSame: sameFiles,
    isSpoiledBy: (finding) => finding.id === id && traitsOf(finding).spoilsEntryVersion === true,
  });
}

/**
 * The context in which to look for the last valid kernel, if it must be the remote's history. A fast-forward can give a
 * branch another first-parent history, in which a bad kernel edit looks like the original version.
 */
async function loadPushedContext(
  { reader, scope }: ChangeContext,
  judgeScope: ScopeJudge,
): Promise<ChangeContext | undefined> {
  const { target, result, landed, lands } = scope;
  const pushed = landed.find((tip) => tip !== target);
  if (result.kind !== "pending" || !lands || target === undefined || pushed === undefined) return undefined;
  if (await isFirstParentAncestor(reader.repository, target, pushed)) return undefined;
  const range = await readCommitRange(reader.repository, [target], [pushed]);
  const verdict = await judgeScope({
    gate: "range",
    target: pushed,
    result: { kind: "commit", id: target },
    range,
    landed: [pushed],
    lands,
  });
  return verdict?.findings.some(isAboutKernel) ? verdict.context : undefined;
}

function findLastValidKernel(
  context: ChangeContext,
  judgeStep: StepJudge,
  path: string,
): Promise<Landed<string> | undefined> {
  const { reader, policy } = context;
  const { trees } = reader.repository;
  // Most kernels last changed in the adoption, which is costly to judge, and which may write any kernel.
  const judgeLater: StepJudge = async (timeline, step) => (step === timeline.steps[0] ? [] : judgeStep(timeline, step));
  return findLastValidVersion(context, judgeLater, {
    paths: [CONFIG_PATH, ...policy.kernel.files],
    concerns: (touched) => touched === path,
    read: async (commit) => guardedText(trees, await trees.file(await reader.treeOf(commit), path)),
    isSame: sameDocument,
    isSpoiledBy: isAboutKernel,
  });
}

async function blobIn({ reader }: ChangeContext, tree: TreeId, path: string): Promise<string> {
  return (await reader.repository.trees.file(tree, path))?.objectId ?? "absent";
}

/** How far back to look for a revert. A forbidden line is the commonest finding, so its cost must stay bounded. */
const RECENT_STEPS = 1000;

/** The given paths whose new content is one that a recent step replaced. */
async function findRevertedFiles(context: ChangeContext, paths: string[]): Promise<string[]> {
  const { reader, scope, trees } = context;
  if (paths.length === 0 || scope.target === undefined) return [];
  const steps = await listFirstParentSteps(reader.repository, scope.target, [], RECENT_STEPS);
  const touches = await listTouches(reader.repository, steps, paths, "DM");
  const reverted = touches.flatMap(({ commit, paths: touched }) =>
    touched.map(async (path) => {
      const before = await reader.treeOf(steps.find(({ id }) => id === commit)?.parents[0]);
      return (await blobIn(context, before, path)) === (await blobIn(context, trees.result, path)) ? [path] : [];
    }),
  );
  return (await Promise.all(reverted)).flat();
}

/** The files with a violation that may only be returning to their state before an earlier violation. */
async function findViolatedFiles(context: ChangeContext, findings: readonly Finding[]): Promise<string[]> {
  const violations = findings.filter(({ code }) => code === "rule-violated");
  const pathsOf = (some: Finding[]): string[] => unique(some.flatMap(({ path }) => path ?? [])).slice(0, 500);
  const reverted = await findRevertedFiles(context, pathsOf(violations.filter(({ line }) => line !== undefined)));
  return pathsOf(violations.filter(({ line, path = "" }) => line === undefined || reverted.includes(path)));
}

/** The given paths that return to their state before a violation landed. Undoing a violation is not a new one. */
async function findRestoredFiles(context: ChangeContext, judgeStep: StepJudge, paths: string[]): Promise<string[]> {
  const { reader, trees: sides } = context;
  const restored = paths.map(async (path) => {
    const spoilers: FindingOf<"rule-violated">[] = [];
    const lastValidVersion = await findLastValidVersion(context, judgeStep, {
      paths,
      concerns: (touched) => touched === path,
      read: async (commit) => blobIn(context, await reader.treeOf(commit), path),
      isSame: Object.is,
      isSpoiledBy(finding) {
        if (finding.code !== "rule-violated" || !refusesOnceEnforced(finding)) return false;
        const isEditInMove = finding.how === "edit" && finding.movedFrom !== undefined;
        if (isEditInMove && finding.path === path) spoilers.push(finding);
        return finding.path === path || (isEditInMove && finding.movedFrom === path);
      },
    });
    // A frozen file that was edited as it moved may go back to the text that it had under its old name.
    const beforeMoves = spoilers.map(async ({ from, movedFrom = "" }) =>
      blobIn(context, await reader.treeOf(from), movedFrom),
    );
    const valid = [lastValidVersion?.value ?? "absent", ...(await Promise.all(beforeMoves))];
    return valid.includes(await blobIn(context, sides.result, path)) ? [path] : [];
  });
  return (await Promise.all(restored)).flat();
}

/**
 * Adds the last valid versions to a change, where they could alter the verdict or its fix: for the subjects of the
 * findings, and for a new entry whose ID was used before. Undefined if there are none to add.
 */
export async function withLastValidVersions(
  context: ChangeContext,
  judgeStep: StepJudge,
  change: Change,
  findings: readonly Finding[],
  judgeScope: ScopeJudge,
): Promise<Change | undefined> {
  const tip = historyTip(context);
  if (tip === undefined) return undefined;
  const ids = new Set(findings.filter((finding) => traitsOf(finding).needsEntryHistory).map(({ id }) => id));
  const drafts = change.entries.filter((entry) => landedVersions(entry).length === 0);
  const deleted = drafts.length > 0 ? await context.reader.findDeletedIds(tip, context.ledgers.target.dir) : undefined;
  for (const { id } of drafts) if (deleted?.has(id)) ids.add(id);
  const touchesKernel = findings.some(isAboutKernel);
  const violated = await findViolatedFiles(context, findings);
  if (ids.size === 0 && !touchesKernel && violated.length === 0) return undefined;
  const restored = await findRestoredFiles(context, judgeStep, violated);
  const kernelContext = (touchesKernel && (await loadPushedContext(context, judgeScope))) || context;
  const [entries, kernel] = await Promise.all([
    Promise.all(
      change.entries.map(async (entry) =>
        ids.has(entry.id)
          ? { ...entry, lastValidVersion: await findLastValidEntry(context, judgeStep, entry.id) }
          : entry,
      ),
    ),
    Promise.all(
      change.kernel.map(async (file) =>
        touchesKernel
          ? { ...file, lastValidVersion: await findLastValidKernel(kernelContext, judgeStep, file.path) }
          : file,
      ),
    ),
  ]);
  return { ...change, entries, kernel, enforcement: { ...change.enforcement, restored } };
}
