import { byText } from "../../lib/base/text.ts";
import { listAddedOrDeleted, listFilesInTree } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { projectOfPath } from "../model/rules/locations.ts";
import { readCache, writeCache } from "./cache.ts";

interface ProjectFilesCache {
  tree: string;
  paths: string[];
}

/** Below this many files, listing a tree is about as fast as diffing two, so nothing is cached. */
const MANY_FILES = 500;

/** The files that make a folder a project. For a large tree, updates the cached list from a diff with the last tree. */
export async function listProjectFiles(repository: Repository, tree: TreeId): Promise<string[]> {
  const isStored = tree !== undefined && !repository.objects.unwritten.has(tree);
  const last = isStored ? readCache<ProjectFilesCache>(repository, "project-files")?.head : undefined;
  if (last && last.tree === tree) return last.paths;
  const changed = last && tree && (await listAddedOrDeleted(repository, last.tree, tree));
  const listed = changed || (await listFilesInTree(repository, tree, () => true)).map(({ path }) => path);
  const found = new Set(changed ? last.paths : []);
  for (const path of listed) if (projectOfPath(path) && !found.delete(path)) found.add(path);
  const paths = [...found].sort(byText);
  if (isStored && (changed || listed.length >= MANY_FILES)) writeCache(repository, "project-files", { tree, paths });
  return paths;
}
