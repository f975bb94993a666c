import type { Repository } from "../repository.ts";
import type { TreeId } from "../trees.ts";

/** The distinct tree ids of a folder, across all commits reachable from a ref or the reflog. */
export async function listFolderVersions(repository: Repository, path: string): Promise<TreeId[]> {
  const roots = await repository.lines(["log", "--all", "--reflog", "--full-history", "--format=%T", "--", path]);
  return [...new Set(await Promise.all(roots.map((tree) => repository.trees.folder(tree, path))))];
}
