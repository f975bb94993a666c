import { byText, unique } from "../../lib/base/text.ts";
import { listAddedOrDeleted, listFilesInTree } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { isRegularFile } from "../../lib/git/tree-format.ts";
import type { TreeFile, TreeId } from "../../lib/git/trees.ts";
import type { Edits } from "../../lib/system/write.ts";
import { projectOfPath } from "../model/rules/locations.ts";
import { readCache, writeCache } from "./cache.ts";

export interface SnapshotFile {
  path: string;
  /** Changes whenever the text does. Undefined where that can't be promised, so that nothing is cached. */
  version: string | undefined;
  /** Undefined for a link or a submodule, which is never followed. */
  read: () => Promise<string | undefined> | string | undefined;
}

export interface FolderListing {
  /** Changes whenever any file in the folder does. Undefined where that can't be promised. */
  stamp: string | undefined;
  /** Paths are relative to the folder. A large ledger's stamp is often enough, so they are listed only on demand. */
  files: () => Promise<SnapshotFile[]>;
}

/** One state of a project's files: a tree, the index, the working tree, or one of those with edits. Every loader reads one. */
export interface Snapshot {
  repository: Repository;
  /** Where the files are, which also names their caches. */
  source: "git" | "working";
  /** Set by `withEdits`. An edited folder has no stamp, so results must not be memoized by stamp. */
  isEdited?: boolean;
  findFile: (path: string) => Promise<SnapshotFile | undefined>;
  /** `unneeded` matches subfolders, as `a/b/`, that the listing may leave out to save time. */
  listFolder: (folder: string, unneeded?: RegExp) => Promise<FolderListing>;
  /** The folders that have a `project.md` or rules of their own. Lists every file, so hooks avoid calling it. */
  findProjects: () => Promise<string[]>;
}

export function storedFile({ trees }: Repository, file: TreeFile): SnapshotFile {
  return { path: file.path, version: isRegularFile(file) ? file.objectId : undefined, read: () => trees.textOf(file) };
}

export function projectsAmong(paths: Iterable<string>): string[] {
  return unique([...paths].flatMap((path) => projectOfPath(path) || []));
}

export function treeSnapshot(repository: Repository, tree: TreeId): Snapshot {
  const { trees } = repository;
  return {
    repository,
    source: "git",
    async findFile(path) {
      const file = await trees.file(tree, path);
      return file && storedFile(repository, file);
    },
    async listFolder(folder) {
      const stamp = await trees.folder(tree, folder);
      return { stamp, files: async () => (await trees.files(stamp)).map((file) => storedFile(repository, file)) };
    },
    findProjects: () =>
      repository.once(`projects ${tree}`, async () => projectsAmong(await listProjectFiles(repository, tree))),
  };
}

/** A snapshot as it will be once the edits are made. Nothing is written. */
export function withEdits(base: Snapshot, edits: Edits): Snapshot {
  const edited = (path: string, text: string | undefined): SnapshotFile[] =>
    text === undefined ? [] : [{ path, version: undefined, read: () => text }];
  return {
    ...base,
    isEdited: true,
    findFile: async (path) => (edits.has(path) ? edited(path, edits.get(path))[0] : base.findFile(path)),
    async listFolder(folder, unneeded) {
      const listing = await base.listFolder(folder, unneeded);
      const inside = [...edits].filter(([path]) => path.startsWith(`${folder}/`));
      if (inside.length === 0) return listing;
      const files = async (): Promise<SnapshotFile[]> => [
        ...(await listing.files()).filter(({ path }) => !edits.has(`${folder}/${path}`)),
        ...inside.flatMap(([path, text]) => edited(path.slice(folder.length + 1), text)),
      ];
      return { stamp: undefined, files };
    },
    findProjects: async () => unique([...(await base.findProjects()), ...projectsAmong(edits.keys())]),
  };
}

/** Undefined where there is no such file, or it is a link. */
export async function readFile(snapshot: Snapshot, path: string): Promise<string | undefined> {
  return (await snapshot.findFile(path))?.read();
}

/** The files under these folders, with paths from the top of the repository. */
export async function listFolders(
  snapshot: Snapshot,
  folders: readonly string[],
  unneeded?: RegExp,
): Promise<SnapshotFile[]> {
  const listed = folders.map(async (folder) =>
    (await (await snapshot.listFolder(folder, unneeded)).files()).map(({ path, version, read }) => ({
      path: `${folder}/${path}`,
      version,
      read,
    })),
  );
  return (await Promise.all(listed)).flat();
}

export async function readFiles(files: readonly SnapshotFile[]): Promise<Map<string, string | undefined>> {
  return new Map(await Promise.all(files.map(async ({ path, read }) => [path, await read()] as const)));
}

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
