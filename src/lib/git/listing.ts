import { OFFLINE } from "./process.ts";
import type { Repository } from "./repository.ts";
import type { TreeFile, TreeId } from "./trees.ts";

export const WITH_WILDCARDS = { env: { GIT_LITERAL_PATHSPECS: "0" } };

/** Lists a tree's files recursively, filtered by `wanted`. `ls-tree` is much faster on a large tree than our walk. */
export async function listFilesInTree(
  repository: Repository,
  tree: TreeId,
  wanted: (path: string) => boolean,
): Promise<TreeFile[]> {
  if (tree === undefined || repository.objects.unwritten.has(tree))
    return (await repository.trees.files(tree)).filter(({ path }) => wanted(path));
  const args = ["ls-tree", "-r", "-z", "--full-tree", tree];
  return (await repository.once(`listing ${tree}`, () => repository.git(args))).split("\0").flatMap((record) => {
    const tab = record.indexOf("\t");
    const path = record.slice(tab + 1);
    if (!wanted(path)) return [];
    const [mode, objectId] = [record.slice(0, 6), record.slice(record.indexOf(" ", 7) + 1, tab)];
    return [{ path, mode, objectId }];
  });
}

/** The paths that only one of two trees has. Undefined if the clone lacks either tree; nothing is fetched. */
export async function listAddedOrDeleted(
  repository: Repository,
  before: string,
  after: string,
): Promise<string[] | undefined> {
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--name-only", "--diff-filter=AD", before, after];
  const { status, stdout } = await repository.tryGit(args, { env: OFFLINE });
  return status === 0 ? stdout.toString().split("\0").filter(Boolean) : undefined;
}

/** Tracked and untracked files that match, leaving out what is ignored. */
export async function listWorkingPaths(repository: Repository, patterns: readonly string[]): Promise<string[]> {
  const listing = await repository.git(
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate", "--", ...patterns],
    WITH_WILDCARDS,
  );
  return listing.split("\0").filter(Boolean);
}

/** The files that have staged or unstaged changes, or are untracked, each with the two letters of `git status`. */
export async function listUncommittedFiles(
  repository: Repository,
  flags: readonly string[] = [],
): Promise<{ path: string; status: string }[]> {
  const args = ["--no-optional-locks", "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];
  const records = (await repository.git([...args, ...flags])).split("\0").filter(Boolean);
  return records.map((record) => ({ path: record.slice(3), status: record.slice(0, 2) }));
}

export async function listUncommittedPaths(repository: Repository): Promise<string[]> {
  return (await listUncommittedFiles(repository)).map(({ path }) => path);
}

/** The paths that these commits change. For a merge, only those that differ from every parent. */
export async function listPathsChangedBy(repository: Repository, commits: readonly string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const args = ["diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--no-renames", "--name-only", "--no-commit-id"];
  return (await repository.git(args, { input: `${commits.join("\n")}\n` })).split("\0").filter(Boolean);
}

/** The non-ignored working files that contain any of `lines`. The lines go through stdin, so `ps` can't show them. */
export async function listFilesHolding(repository: Repository, lines: readonly string[]): Promise<string[]> {
  if (lines.length === 0) return [];
  const args = ["-c", "core.quotePath=false", "grep", "--no-color", "-l", "-F", "--untracked", "-f", "-"];
  return repository.lines(args, { input: `${lines.join("\n")}\n` });
}
