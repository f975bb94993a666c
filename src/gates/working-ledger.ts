import { join } from "node:path";
import { listFiles, placeInside, readText, statOf } from "../files/read.ts";
import type { Repository } from "../git/repository.ts";
import { stagedFiles } from "../git/staging.ts";
import type { TreeFile } from "../git/trees.ts";
import { LIMITS } from "../text/limits.ts";
import { type Catalog, type CatalogSource, catalogFrom } from "./catalog.ts";

/** A file saved this recently could change again without its time changing. */
const SETTLING_MS = 2000;

/** Changes whenever the file does; undefined where that can't be promised. */
export function workingVersion(place: string): string | undefined {
  const stat = statOf(place);
  return stat?.isFile() && Date.now() - stat.ctimeMs > SETTLING_MS
    ? `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs} ${stat.ino}`
    : undefined;
}

/** Links are never followed. A file far past the limit is not read, and stands as a text just past it. */
export function workingText(place: string): string | undefined {
  const stat = statOf(place);
  if (!stat?.isFile()) return undefined;
  return stat.size > LIMITS.blobBytes ? " ".repeat(LIMITS.documentBytes + 1) : readText(place);
}

function workingSource(folder: string, path: string): CatalogSource {
  return { path, key: workingVersion(`${folder}/${path}`), text: () => workingText(`${folder}/${path}`) };
}

export function relativeTo(dir: string, files: readonly TreeFile[]): TreeFile[] {
  return files.map((file) => ({ ...file, path: file.path.slice(dir.length + 1) }));
}

/** What a sparse checkout leaves out is still in the ledger. */
async function skippedSources(
  repository: Repository,
  dir: string,
  present: ReadonlySet<string>,
): Promise<CatalogSource[]> {
  if (!statOf(join(repository.gitDir, "info", "sparse-checkout"))) return [];
  const skipped = (await stagedFiles(repository, [dir])).filter(({ isSkipped }) => isSkipped);
  return relativeTo(dir, skipped)
    .filter(({ path }) => !present.has(path))
    .map((file) => ({ path: file.path, key: file.objectId, text: () => repository.trees.textOf(file) }));
}

export async function workingSources(repository: Repository, dir: string): Promise<CatalogSource[]> {
  const folder = placeInside(repository.root, dir);
  const paths = listFiles(folder);
  return [
    ...paths.map((path) => workingSource(folder, path)),
    ...(await skippedSources(repository, dir, new Set(paths))),
  ];
}

export async function workingCatalog(
  repository: Repository,
  dir: string,
  sources?: readonly CatalogSource[],
): Promise<Catalog> {
  return catalogFrom(repository.stateDir, "working-entries", sources ?? (await workingSources(repository, dir)));
}
