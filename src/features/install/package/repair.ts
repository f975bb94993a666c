import { join } from "node:path";
import { RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { ownRelease } from "../../../core/store/release/own-release.ts";
import { MANIFEST_NAME, manifestOf, releaseDamageIn } from "../../../core/store/release/release-manifest.ts";
import { listFolderVersions } from "../../../lib/git/history/walk.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { checksum } from "../../../lib/system/checksum.ts";
import { readStat, resolveInProject } from "../../../lib/system/read.ts";
import { remove, writeFile } from "../../../lib/system/write.ts";
import { findReleaseFolder, isExecutable, loadRelease, type Release, readRelease } from "./release.ts";

type Files = Map<string, Buffer>;

async function readCommittedCopies(repository: Repository, path: string): Promise<Files[]> {
  const { trees, objects } = repository;
  const readFolder = async (folder: string | undefined): Promise<Files> => {
    const files: Files = new Map();
    for (const { path, objectId } of await trees.files(folder)) files.set(path, (await objects.read(objectId)).content);
    return files;
  };
  // A partial clone may lack some of them, and the other copies may be enough.
  const copies = await Promise.allSettled((await listFolderVersions(repository, path)).map(readFolder));
  return copies.flatMap((copy) => (copy.status === "fulfilled" ? [copy.value] : []));
}

/** Every copy that may hold a release's original files. None is trusted until checked against a manifest. */
async function readCopies(repository: Repository, version: string): Promise<Files[]> {
  return [
    readRelease(join(repository.sharedDir, "releases", version)).stored,
    ...(await readCommittedCopies(repository, `${RELEASES_PATH}/${version}`)),
    readRelease(ownRelease()).stored,
  ];
}

/** The files that a manifest lists, each from any copy whose checksum matches. Undefined if one can't be found. */
function assemble(manifest: Buffer, copies: readonly Files[]): Files | undefined {
  const files: Files = new Map();
  for (const line of manifest.toString().split(/\r?\n/).filter(Boolean)) {
    const [sum, path] = [line.slice(0, 64), line.slice(66)];
    const bytes = copies.map((copy) => copy.get(path)).find((one) => one && checksum(one) === sum);
    if (!bytes || /(?:^|[\\/])\.\.[\\/]/.test(path)) return undefined;
    files.set(path, bytes);
  }
  return files.has("bin/ledgerline") ? files.set(MANIFEST_NAME, Buffer.from(manifestOf(files))) : undefined;
}

/**
 * The original files of a damaged release. Its manifest may be damaged too, so the one that matches most of its files
 * is used. That keeps a different build with the same version from replacing it.
 */
export function originalFilesOf(version: string, damaged: Files, copies: readonly Files[]): Files | undefined {
  const all = [damaged, ...copies];
  const ofThisVersion = copies.filter((copy) => copy.get("VERSION")?.toString().trim() === version);
  const manifests = [damaged, ...ofThisVersion].flatMap((copy) => copy.get(MANIFEST_NAME) ?? []);
  const misfits = manifests.map((one) => releaseDamageIn({ stored: new Map(damaged).set(MANIFEST_NAME, one) }).length);
  return manifests
    .filter((_, at) => misfits[at] === Math.min(...misfits))
    .map((manifest) => assemble(manifest, all))
    .find(Boolean);
}

/** A staged release's original files. Undefined if some file has no intact copy. */
export async function findOriginalFiles(repository: Repository, version: string): Promise<Files | undefined> {
  const { stored } = readRelease(join(repository.root, RELEASES_PATH, version));
  return originalFilesOf(version, stored, await readCopies(repository, version));
}

/** Restores a staged release's original files, and deletes any others. Safe to rerun after a kill. */
export async function repairRelease(
  repository: Repository,
  version: string,
): Promise<"sound" | "repaired" | "no-true-copy"> {
  const folder = resolveInProject(repository.root, `${RELEASES_PATH}/${version}`);
  const { stored } = readRelease(folder);
  if (releaseDamageIn({ stored }).length === 0) return "sound";
  const files = await findOriginalFiles(repository, version);
  if (!files) return "no-true-copy";
  for (const path of stored.keys()) if (!files.has(path)) remove(join(folder, path));
  for (const [path, bytes] of files) {
    if (stored.get(path)?.equals(bytes)) continue;
    if (readStat(join(folder, path))?.isDirectory()) remove(join(folder, path));
    writeFile(join(folder, path), bytes, isExecutable(path) ? 0o755 : 0o644);
  }
  return "repaired";
}

/** What to do about a release that can't be repaired from here. */
export function noTrueCopyAdvice(version: string): string {
  return `No true copy is in git's folder, in this clone's history or in the release that is running. Copy ${RELEASES_PATH}/${version} from a clone that has it whole; or remove that folder, and run "./install.sh DIR" from a checkout of Ledgerline ${version}.`;
}

/** The release that an upgrade starts from. Throws on damage that can be repaired, and tolerates damage that can't. */
export async function loadBaseRelease(repository: Repository, version: string): Promise<Release> {
  const release = readRelease(findReleaseFolder(repository, version));
  const isLost = releaseDamageIn(release).length > 0 && !(await findOriginalFiles(repository, version));
  return isLost ? release : loadRelease(repository, version);
}
