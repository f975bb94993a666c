import { RELEASES_PATH } from "../../../core/model/config/paths.ts";
import { readApplied } from "../../../core/store/release/applied.ts";
import { ownRelease } from "../../../core/store/release/own-release.ts";
import { MANIFEST_NAME } from "../../../core/store/release/release-manifest.ts";
import { usageError } from "../../../lib/base/errors.ts";
import { someOf, unique } from "../../../lib/base/text.ts";
import { VERSION } from "../../../lib/base/version.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readStat, resolveInProject } from "../../../lib/system/read.ts";
import { remove, removeEmptyParents, writeFolder } from "../../../lib/system/write.ts";
import {
  byVersion,
  isExecutable,
  isVersion,
  listStagedVersions,
  notesIn,
  type Release,
  readVerifiedRelease,
} from "./release.ts";
import { noTrueCopyAdvice, repairRelease } from "./repair.ts";

/** Copies a release into a project, and touches nothing else. False when the same bytes were already there. */
export function stageRelease(release: Release, root: string): boolean {
  const { version } = release;
  if (!isVersion(version)) throw usageError(`VERSION holds "${version}". Write a version such as 1.2.0.`);
  if (!notesIn(release).has(version))
    throw usageError(`RELEASE-NOTES.md has no heading for ${version}. Add "## ${version}", and say what changed.`);
  const folder = resolveInProject(root, `${RELEASES_PATH}/${version}`);
  if (readStat(folder)) {
    const staged = readVerifiedRelease(folder).files;
    // The loader and the manifest differ whenever anything does, so the files that someone edited are named first.
    const isDerived = (path: string): number => Number(path === "bin/ledgerline" || path === MANIFEST_NAME);
    const paths = unique([...staged.keys(), ...release.files.keys()]).sort((a, b) => isDerived(a) - isDerived(b));
    const differing = paths.filter((path) => !staged.get(path)?.equals(release.files.get(path) ?? Buffer.from("\0")));
    if (differing.length === 0) return false;
    throw usageError(
      `${version} is already staged with other bytes (${someOf(differing, 3)}), and a release never changes. Raise VERSION, and add its heading to RELEASE-NOTES.md.`,
    );
  }
  try {
    writeFolder(folder, release.stored, isExecutable);
  } catch (error) {
    removeEmptyParents(folder, root);
    throw error;
  }
  return true;
}

/** Damage that can't be repaired is an error in the running version, and only a notice in any other. */
async function repairReleases(
  repository: Repository,
  applied: string | undefined,
  notify: (message: string) => void,
): Promise<void> {
  // The applied release's whole folder may be gone. If it is the running one, staging brings it back.
  const others = applied && applied !== VERSION ? [applied] : [];
  for (const version of unique([...listStagedVersions(repository.root), ...others])) {
    const folder = `${RELEASES_PATH}/${version}`;
    const repair = await repairRelease(repository, version);
    if (repair === "repaired") notify(`Restored the true bytes of ${folder}. If git shows a change there, commit it.`);
    if (repair !== "no-true-copy") continue;
    const problem = `${folder} doesn't match its checksums. ${noTrueCopyAdvice(version)}`;
    if (version === VERSION) throw usageError(problem);
    notify(problem);
  }
}

/** Repairs the staged releases, and stages the one that is running. `isNew` is false when it was there already. */
export async function stageOwnRelease(
  repository: Repository,
  { willApply, notify }: { willApply: boolean; notify: (message: string) => void },
): Promise<{ release: Release; isNew: boolean }> {
  const applied = readApplied(repository.root)?.version;
  await repairReleases(repository, applied, notify);
  const release = readVerifiedRelease(ownRelease());
  const { version } = release;
  if (willApply && applied !== undefined && byVersion(applied, version) > 0)
    throw usageError(
      `This project has ${applied}, which is newer than ${version}. To go back on purpose, stage ${version} and run "adapt --apply --to ${version}".`,
    );
  return { release, isNew: stageRelease(release, repository.root) };
}

export function unstageRelease(version: string, root: string): void {
  const folder = resolveInProject(root, `${RELEASES_PATH}/${version}`);
  remove(folder);
  removeEmptyParents(folder, root);
}
