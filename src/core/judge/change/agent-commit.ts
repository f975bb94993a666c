import { mergeState } from "../../../lib/git/worktree/merge-state.ts";
import { isAccepted, type Rfc } from "../../model/kernel/rfc.ts";
import { findSecrets, type StoredSecret } from "../../model/stored-secrets.ts";
import { isWrittenFile } from "../../model/written-files.ts";
import { loadRfcs } from "../../store/load-rfcs.ts";
import type { ChangeContext } from "../change-context.ts";
import { type ChangedFile, changedFiles } from "./files.ts";

/** The parents of the commit being made, followed by the commits that it squashes. */
export function listSides({ reader, scope: { result } }: ChangeContext): string[] {
  if (result.kind !== "pending") return [];
  const merge = result.isSquash ? mergeState(reader.repository) : undefined;
  return [...result.parents, ...(merge?.kind === "squash" ? merge.squashed : [])];
}

/** The files in which the result differs from each of these commits. */
export async function listChangedSince(
  { reader, trees }: ChangeContext,
  commits: readonly string[],
): Promise<ChangedFile[]> {
  const [target, ...others] = await Promise.all(commits.map((commit) => reader.treeOf(commit)));
  return changedFiles(reader.repository.trees, { result: trees.result, target, bases: [target, ...others] });
}

/** The RFCs that a coding agent's commit accepts, except those already accepted on a side of its merge or squash. */
export async function readAgentAcceptances(context: ChangeContext): Promise<Rfc[]> {
  const { reader, scope, policy } = context;
  const { result } = scope;
  if (result.kind !== "pending" || !result.isByAgent) return [];
  const trees = [result.tree, ...(await Promise.all(listSides(context).map((parent) => reader.treeOf(parent))))];
  const [folder, ...earlier] = await Promise.all(
    trees.map((tree) => reader.repository.trees.folder(tree, policy.kernel.rfcs)),
  );
  if (folder === undefined || earlier.includes(folder)) return [];
  const [now = [], ...before] = await Promise.all(
    trees.map(async (tree) => (await loadRfcs(reader.snapshotOf(tree), policy)).filter(isAccepted)),
  );
  return now.filter(({ number }) => !before.flat().some((rfc) => rfc.number === number));
}

/** The secrets that a coding agent's commit newly marks as false alarms. */
export async function readAgentSecrets(context: ChangeContext): Promise<StoredSecret[]> {
  const { reader, scope, policy } = context;
  if (scope.result.kind !== "pending" || !scope.result.isByAgent) return [];
  const { trees } = reader.repository;
  const files = (await listChangedSince(context, listSides(context))).filter(({ path }) => isWrittenFile(policy, path));
  const texts = await Promise.all(files.map(({ sides }) => trees.textOf(sides.result)));
  const excused = texts.flatMap(findSecrets).filter(({ isExcused }) => isExcused);
  if (excused.length === 0) return [];
  const before = await Promise.all(files.flatMap(({ sides }) => sides.bases.map((file) => trees.textOf(file))));
  const earlier = before.flatMap(findSecrets).filter(({ isExcused }) => isExcused);
  return excused.filter(({ key }) => !earlier.some((one) => one.key === key));
}
