import type { Repository } from "../repository.ts";
import type { TreeId } from "../trees.ts";

/** Each state that a folder has had in any commit that this clone can still name, through a ref or the reflog. */
export async function listFolderVersions(repository: Repository, path: string): Promise<TreeId[]> {
  const roots = await repository.lines(["log", "--all", "--reflog", "--full-history", "--format=%T", "--", path]);
  return [...new Set(await Promise.all(roots.map((tree) => repository.trees.folder(tree, path))))];
}
