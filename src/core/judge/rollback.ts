import { valueOr } from "../../lib/base/result.ts";
import type { StepLinks } from "../../lib/git/history/walk.ts";
import { mergeTexts } from "../../lib/git/merge-text.ts";
import type { FileDifference, TreeFile, TreeId, Trees } from "../../lib/git/trees.ts";
import { excused, type Finding, isError } from "../checks/finding.ts";
import { readEntryFile } from "../checks/ledger/entry-files.ts";
import { traitsOf } from "../checks/registry.ts";
import { short } from "../checks/wording/wording.ts";
import { ownFoldersOf } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import { INDEX_NAME } from "../model/ledger/ledger-index.ts";
import type { Ledger } from "../store/ledger/ledgers.ts";
import { findStepsChanging } from "../store/ledger/recent-steps.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import type { ChangeContext } from "./change-context.ts";
import { auditedTip, isAwayFromTerminal } from "./scope.ts";

/*
 * A rollback is the exact undoing of one landed step that changed code, as a forge's Revert button makes it. It is
 * known by its content alone, since anyone can write "This reverts".
 */

/** How far back a rollback may reach. Every refusal in a job looks for one, so the cost must stay bounded. */
export const ROLLBACK_STEPS = 1000;

/** Rules and roles, and the files that are derived from them for agents. */
const FOR_AGENTS = /(?:^|\/)(?:\.agents\/|AGENTS\.md$)|^\.[^/]+\/.*\.mdc?$/;

function isCode(policy: Policy, path: string): boolean {
  return !FOR_AGENTS.test(path) && !ownFoldersOf(policy).some((folder) => path.startsWith(`${folder}/`));
}

function isSameFile(a: TreeFile | undefined, b: TreeFile | undefined): boolean {
  return a?.objectId === b?.objectId && a?.mode === b?.mode;
}

/** Whether `after` is what git's revert makes of `before`, for one file of a step. Later edits of the file stay. */
async function isFileReverted(trees: Trees, step: FileDifference, before: TreeId, after: TreeId): Promise<boolean> {
  const [now, result] = await Promise.all([before, after].map((tree) => trees.file(tree, step.path)));
  if (isSameFile(now, step.after) || isSameFile(now, step.before)) return isSameFile(result, step.before);
  if (result?.mode !== (now?.mode === step.after?.mode ? step.before : now)?.mode) return false;
  const texts = await Promise.all([step.after, now, step.before, result].map((file) => trees.textOf(file)));
  const [base, ours, theirs, merged] = texts;
  if (base === undefined || ours === undefined || theirs === undefined || merged === undefined) return false;
  return !texts.some((text) => text?.includes("\0")) && (await mergeTexts(base, ours, theirs)) === merged;
}

/** Whether an entry that redacts another was added between two versions of the ledger. */
export async function gainsRedaction({ ledgers }: RepoReader, before: Ledger, after: Ledger): Promise<boolean> {
  const files = await Promise.all((await ledgers.gained(before, after)).map((id) => ledgers.filesOf(after, id)));
  return files.flat().some((file) => valueOr(readEntryFile(file))?.relations.redacts);
}

async function undoesStep(
  reader: RepoReader,
  policy: Policy,
  { id, parents }: StepLinks,
  { before, after, changed }: { before: TreeId; after: TreeId; changed: readonly FileDifference[] },
): Promise<boolean> {
  const { trees } = reader.repository;
  const [start, end] = await Promise.all([reader.treeOf(parents[0]), reader.treeOf(id)]);
  const { dir } = policy.ledger;
  const made = await trees.differences(start, end);
  const changedPaths = new Set(changed.map(({ path }) => path));
  // A rollback may keep the step's entries. The index is derived, and has its own check.
  for (const file of made.filter(({ path }) => !path.startsWith(`${dir}/`) || changedPaths.has(path)))
    if (!(await isFileReverted(trees, file, before, after))) return false;
  // The redacted text is stored nowhere, so any older version of one of our files may hold it.
  const writesOurs = changed.some((file) => file.after && !isCode(policy, file.path));
  const upTo = writesOurs ? before : end;
  return !(await gainsRedaction(reader, await reader.ledgerIn(start, policy), await reader.ledgerIn(upTo, policy)));
}

/** The step of `tip`'s first-parent history that the change from `before` to `after` exactly undoes. */
export async function findUndoneStep(
  reader: RepoReader,
  policy: Policy,
  { tip, branchTip, before, after }: { tip: string; branchTip?: string; before: TreeId; after: TreeId },
): Promise<string | undefined> {
  const { repository } = reader;
  const index = `${policy.ledger.dir}/${INDEX_NAME}`;
  const changed = (await repository.trees.differences(before, after)).filter(({ path }) => path !== index);
  const code = changed.find(({ path }) => isCode(policy, path));
  if (!code || changed.some(({ path }) => policy.kernel.files.includes(path))) return undefined;
  const paths = changed.map(({ path }) => path);
  for (const step of await findStepsChanging(reader, paths, { tip, branchTip, most: ROLLBACK_STEPS }))
    if (await undoesStep(reader, policy, step, { before, after, changed })) return step.id;
  return undefined;
}

/**
 * Whether the refresh will find the entry that a rollback takes. The commits may land one by one, so the one that
 * deletes it must be a rollback by itself. A waiver would make the loss final.
 */
async function willComeBack(
  { reader, policy, scope }: ChangeContext,
  tip: string,
  { commit }: Finding,
): Promise<boolean> {
  const { commits } = scope.range;
  const culprit = commits.find(({ id }) => id === commit);
  if (!culprit || commits.some(({ fields }) => fields.some(({ key }) => key === "ledger-waive"))) return false;
  const before = await reader.treeOf(culprit.parents[0]);
  const step = reader.once(`undone by ${commit} ${tip}`, () =>
    findUndoneStep(reader, policy, { tip, before, after: culprit.tree }),
  );
  return (await step) !== undefined;
}

/** The kernel, the config, the release, secrets and an entry's text are judged in a rollback as in any change. */
function isExcusable(finding: Finding, isHistory: boolean): boolean {
  // An audit goes on naming the entries until they are back.
  if (finding.code === "entry-removed") return !isHistory && !finding.byMerge && finding.ledgerMovedTo === undefined;
  if (finding.code === "index-stale") return finding.line === undefined;
  return traitsOf(finding).about === "line" || ["rule-violated", "rule-source", "rule-drift"].includes(finding.code);
}

/** Turns a rollback's errors into warnings, in a job, on a server and in an audit. A terminal can run the fixes. */
export async function excuseRollback<One extends Finding>(context: ChangeContext, findings: One[]): Promise<One[]> {
  const { reader, policy, scope, trees } = context;
  const isHistory = scope.gate === "history";
  const needsExcuse = (finding: Finding): boolean => isError(finding) && isExcusable(finding, isHistory);
  if (!(isHistory || isAwayFromTerminal(scope)) || !findings.some(needsExcuse)) return findings;
  // A force push that drops the last step has the content of its revert. A stack's base has not landed.
  const isOnLanded = !(scope.gate === "push" && scope.isForced) && !("stack" in scope && scope.stack);
  if (scope.target === undefined || !isOnLanded || trees.bases.length !== 1) return findings;
  const { target: tip } = scope;
  const sides = { before: trees.bases[0], after: trees.result };
  const step = await findUndoneStep(reader, policy, { tip, branchTip: auditedTip(scope), ...sides });
  if (step === undefined) return findings;
  const excuse = `only a warning: this change is a rollback of ${short(step)}`;
  return Promise.all(
    findings.map(async (finding) => {
      if (!needsExcuse(finding)) return finding;
      if (finding.code !== "entry-removed") return excused(finding, excuse) as One;
      if (!(await willComeBack(context, tip, finding))) return finding;
      return excused(finding, `${excuse}, and the next refresh puts the entry back`) as One;
    }),
  );
}
