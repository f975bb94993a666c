import type { TreeFile, TreeId } from "../../lib/git/trees.ts";
import type { FindingOf } from "../checks/finding.ts";
import { outcomesOf } from "../checks/rules/guard-outcomes.ts";
import { violationFinding } from "../checks/rules/rules-enforced.ts";
import type { FileChange } from "../guards/guard-kind.ts";
import { guardedTextOf } from "../guards/lines.ts";
import { kindOfGuard } from "../guards/registry.ts";
import { ownFoldersOf } from "../model/config/policy.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { foldersAbove } from "../model/rules/locations.ts";
import { keepsGuardOn, successorsOf } from "../model/rules/violations.ts";
import { actOf, type ChangedFile, changedFiles } from "./change/files.ts";
import { readGuardedFiles, readRenames } from "./change/guarded-files.ts";
import { findLostTests } from "./change/lost-tests.ts";
import type { ChangeContext } from "./change-context.ts";

type ViolationFinding = FindingOf<"rule-violated">;

function listChanges({ reader }: ChangeContext, from: TreeId, to: TreeId): Promise<ChangedFile[]> {
  return reader.once(`changes ${from} ${to}`, () =>
    changedFiles(reader.repository.trees, { result: to, target: from, bases: [from] }),
  );
}

/** Finds in the tree `to` the file that `from` has at `path`, following a rename. */
async function followFile(
  context: ChangeContext,
  path: string,
  from: TreeId,
  to: TreeId,
): Promise<TreeFile | undefined> {
  const { reader } = context;
  const same = await reader.repository.trees.file(to, path);
  if (same) return same;
  const renames = await reader.once(`renames ${from} ${to}`, async () => {
    const files = await listChanges(context, from, to);
    const [deleted = [], added = []] = ["delete", "add"].map((act) =>
      files.filter(({ sides }) => actOf(sides) === act),
    );
    const pairs = await readRenames(reader.repository, deleted, added);
    return new Map(pairs.map(([old, now]) => [old.path, now.sides.result]));
  });
  return renames.get(path);
}

/** Rules that hold only the finding's guard: at its old location, and at its new one if the change moved it. */
function rulesOf({ rule, guard, movedRule }: ViolationFinding): AgentDocument[] {
  return [{ ...rule, guards: [guard] }, ...(movedRule ? [movedRule] : [])];
}

/** Whether the finding's guard refuses the same line in these files, or for a whole-file finding, anything. */
function isFoundAgain({ policy }: ChangeContext, finding: ViolationFinding, files: FileChange[]): boolean {
  const enforcement = { rules: rulesOf(finding), files, allowances: [], restored: [], restoreFrom: undefined };
  return outcomesOf({ policy, enforcement }).outcomes.some(
    (one) => !one.exception && (finding.line === undefined || violationFinding(one).quoted === finding.quoted),
  );
}

async function isRefusedEdit(
  context: ChangeContext,
  finding: ViolationFinding,
  before: TreeFile | undefined,
  after: TreeFile | undefined,
): Promise<boolean> {
  if (before?.objectId === after?.objectId) return false;
  const { trees } = context.reader.repository;
  const [earlier, text] = (await Promise.all([trees.textOf(before), trees.textOf(after)])).map(guardedTextOf);
  const path = (finding.movedRule ? undefined : finding.movedFrom) ?? finding.path ?? "";
  return isFoundAgain(context, finding, [{ path, act: "edit", text, earlier: earlier === undefined ? [] : [earlier] }]);
}

/** Whether an intermediate tree of the change already has the violation that was found in its result. */
export async function hasViolationIn(
  context: ChangeContext,
  finding: ViolationFinding,
  tree: TreeId,
): Promise<boolean> {
  const { result, target, bases } = context.trees;
  const { trees } = context.reader.repository;
  if (tree === result || tree === target || bases.includes(tree)) return tree === result;
  const path = finding.movedFrom ?? finding.path ?? "";
  if (finding.how === "moved-away") return !(await trees.file(tree, path));
  const [before, after] = await Promise.all([
    trees.file(target, path),
    finding.line === undefined
      ? followFile(context, path, target, tree)
      : followFile(context, finding.path ?? "", result, tree),
  ]);
  const isAsInResult = after !== undefined && after.objectId === (await trees.file(result, path))?.objectId;
  return isAsInResult || isRefusedEdit(context, finding, before, after);
}

/** Whether a past violation is gone from the tip. Renaming its file, or moving its line, does not undo it. */
export async function isViolationUndone(now: ChangeContext, finding: ViolationFinding): Promise<boolean> {
  const { reader, policy } = now;
  const { rule, guard, how, line } = finding;
  const [tip, path, ownFolders] = [now.trees.result, finding.movedFrom ?? finding.path ?? "", ownFoldersOf(policy)];
  const [start, done] = await Promise.all([reader.treeOf(finding.from), reader.treeOf(finding.commit)]);
  if (how === "test-lost") {
    const since = { start, tip: finding.from ?? "HEAD" };
    const lost = await findLostTests(now, since, [rule], await listChanges(now, start, tip));
    return !lost.some((one) => one.guard === guard && one.undoneIn !== undefined);
  }
  const before = await reader.repository.trees.file(start, path);
  const followsStart = before && line === undefined;
  // The blamed commit may be older than the move, and then has the file under its old name.
  const after = followsStart
    ? await followFile(now, path, start, tip)
    : ((await followFile(now, finding.path ?? "", done, tip)) ?? (await followFile(now, path, done, tip)));
  // A file that was moved to this path has been moved back unchanged.
  if (!before && after && (await reader.repository.trees.file(start, after.path))?.objectId === after.objectId)
    return true;
  if (!kindOfGuard(guard).reads) {
    // A forbidden add is undone by moving the file out of the guard's paths. A deleted file must be back at its path.
    if (!before) return !after || !keepsGuardOn(rulesOf(finding), guard, after.path, ownFolders);
    return after?.objectId === before.objectId && (how !== "delete" || after.path === path);
  }
  if (await isRefusedEdit(now, finding, before, after)) return false;
  if (how === "moved-away" && after) {
    const [earlier = [], later = []] = await Promise.all(
      [start, tip].map((tree) => reader.enforcedRulesIn(tree, foldersAbove(after.path))),
    );
    return keepsGuardOn([rule, ...successorsOf(rule, earlier, later)], guard, after.path, ownFolders);
  }
  if (how !== "text") return true;
  const later = await reader.once(
    `guarded ${done} ${tip} ${rule.path} ${start} ${finding.movedRule !== undefined}`,
    async () =>
      readGuardedFiles(reader.repository, await listChanges(now, done, tip), [rule, ...rulesOf(finding)], ownFolders),
  );
  // Leave out the files that lost the line, so that a file it moved to shows as adding it.
  const gaining = later.filter(({ path: other }) => ![path, finding.path, after?.path].includes(other));
  return !isFoundAgain(now, finding, gaining);
}
