import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listWorkingPaths } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { stagedFiles } from "../../lib/git/worktree/staging.ts";
import { checksum } from "../../lib/system/checksum.ts";
import { readWorkingText, savedVersion } from "../../lib/system/file-version.ts";
import { pathWithin, readStat, realPath } from "../../lib/system/read.ts";
import { INDEX_NAME } from "../model/ledger/ledger-index.ts";
import { PROJECT_PATHSPECS } from "../model/rules/locations.ts";
import { type FolderListing, projectsAmong, type Snapshot, type SnapshotFile, storedFile } from "./snapshot.ts";

/** Below this many files, reading them is quicker than loading the hash function for a stamp. */
const WORTH_A_STAMP = 100;

function savedFile(place: string, path: string, version: number | undefined): SnapshotFile {
  return { path, version: version ? String(version) : undefined, read: () => readWorkingText(place) };
}

/** Lists a folder with one `lstat` per name, for its type and version. This is most of a cached command's time. */
export function listSavedFolder(folder: string, unneeded?: RegExp): FolderListing {
  const [paths, versions, now] = [[] as string[], [] as number[], Date.now()];
  const walk = (prefix: string): void => {
    const place = `${folder}/${prefix}`;
    readdirSync(place).forEach((name) => {
      const stat = readStat(place + name);
      if (!stat?.isDirectory()) {
        paths.push(prefix + name);
        // The index is derived from the files beside it, so rewriting it must not change their stamp.
        versions.push(prefix === "" && name === INDEX_NAME ? 0 : savedVersion(stat, now));
      } else if (name !== "node_modules" && !unneeded?.test(`${prefix}${name}/`)) walk(`${prefix}${name}/`);
    });
  };
  if (readStat(realPath(folder))?.isDirectory()) walk("");
  let stamp: string | undefined;
  let files: SnapshotFile[] | undefined;
  return {
    get stamp() {
      if (paths.length > WORTH_A_STAMP && !versions.includes(Number.NaN))
        stamp ??= checksum(new Float64Array(versions), paths.join("\0"));
      return stamp;
    },
    async files() {
      files ??= paths.map((path, at) => savedFile(`${folder}/${path}`, path, versions[at]));
      return files;
    },
  };
}

/** A snapshot of the working tree. Files that a sparse checkout leaves out are read from the index. */
export function workingSnapshot(repository: Repository): Snapshot {
  const { root } = repository;
  // A folder that is a symlink out of the project is treated as empty.
  const isInside = (folder: string): boolean => pathWithin(realPath(root), realPath(join(root, folder))) !== undefined;
  const listSkipped = async (path: string): Promise<SnapshotFile[]> =>
    (repository.isSparse ? await stagedFiles(repository, [path]) : [])
      .filter((file) => file.isSkipped && !readStat(join(root, file.path)))
      .map((file) => storedFile(repository, file));
  return {
    repository,
    source: "working",
    async findFile(path) {
      const stat = repository.hasWorkingTree ? readStat(join(root, path)) : undefined;
      if (!stat) return (await listSkipped(path)).find((file) => file.path === path);
      if (stat.isDirectory() || !isInside(dirname(path))) return undefined;
      return savedFile(join(root, path), path, savedVersion(stat, Date.now()));
    },
    async listFolder(folder, unneeded) {
      const exists = readStat(join(root, folder)) && isInside(folder);
      const saved = exists
        ? listSavedFolder(join(root, folder), unneeded)
        : { stamp: undefined, files: async () => [] };
      const skipped = (await listSkipped(`${folder}/`)).map((file) => ({
        ...file,
        path: file.path.slice(folder.length + 1),
      }));
      return skipped.length === 0
        ? saved
        : { stamp: undefined, files: async () => [...(await saved.files()), ...skipped] };
    },
    findProjects: async () => projectsAmong(await listWorkingPaths(repository, PROJECT_PATHSPECS)),
  };
}
