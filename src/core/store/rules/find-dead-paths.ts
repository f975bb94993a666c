import { listFilesInTree, listWorkingPaths } from "../../../lib/git/listing.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import { APPLIED_PATH } from "../../model/config/paths.ts";
import { type DeadPath, deadPathsAmong, pathsInUse, type RulePath } from "../../model/rules/dead-paths.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { readFile, type Snapshot, treeSnapshot } from "../snapshot.ts";
import { workingSnapshot } from "../working-snapshot.ts";
import { withExistingNames } from "./existing-names.ts";

/** Leaves out what belongs to a rule that a release ships, which may name folders that don't exist yet. */
export async function withoutShippedRules<T extends { rule: AgentDocument }>(
  snapshot: Snapshot,
  items: readonly T[],
): Promise<T[]> {
  // Search the install record as text. If it is damaged, `doctor` reports that, and it must not stop a commit.
  const applied = (await readFile(snapshot, APPLIED_PATH)) ?? "";
  return items.filter(({ rule }) => !applied.includes(JSON.stringify(rule.path)));
}

/** The globs that match no file. */
async function findDeadAmong(
  snapshot: Snapshot,
  paths: readonly RulePath[],
  listFiles: () => Promise<string[]>,
): Promise<DeadPath[]> {
  if (paths.length === 0) return [];
  const own = await withoutShippedRules(snapshot, paths);
  return own.length === 0 ? [] : deadPathsAmong(own, await listFiles());
}

export function findDeadPathsInTree(
  repository: Repository,
  tree: TreeId,
  paths: readonly RulePath[],
): Promise<DeadPath[]> {
  return findDeadAmong(treeSnapshot(repository, tree), paths, async () =>
    (await listFilesInTree(repository, tree, () => true)).map(({ path }) => path),
  );
}

/** A rule's globs that match no file of the working tree. `deadPathFinding` makes a finding of each. */
export async function findDeadPaths(repository: Repository, rule: AgentDocument): Promise<DeadPath[]> {
  const snapshot = workingSnapshot(repository);
  const paths = pathsInUse(await withExistingNames(snapshot, [rule]));
  return findDeadAmong(snapshot, paths, () => listWorkingPaths(repository, []));
}
