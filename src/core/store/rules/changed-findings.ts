import { fingerprint, unique } from "../../../lib/base/text.ts";
import { fixedStartOf, isExclusion, matchesPath } from "../../../lib/formats/globs/glob.ts";
import { tidyGlobs } from "../../../lib/formats/globs/glob-list.ts";
import { plainGlobs } from "../../../lib/formats/globs/glob-syntax.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { type BlobIds, findLastChange, listBlobIds, listWorkingBlobIds } from "../../../lib/git/worktree/blob-ids.ts";
import type { Passage } from "../../model/context/selection.ts";
import { AGENTS_DIR } from "../../model/rules/locations.ts";

/** The folders and files that the globs can reach. */
function placesOf(globs: readonly string[]): string[] {
  const plain = tidyGlobs(globs).flatMap((glob) => (isExclusion(glob) ? [] : plainGlobs(glob)));
  return plain.length === 0 ? [""] : unique(plain.map(fixedStartOf));
}

/** Writing a finding must not count as a change to its files, so the agents' own folder is left out. */
function covers(globs: readonly string[], path: string): boolean {
  return !path.startsWith(`${AGENTS_DIR}/`) && matchesPath(globs, path);
}

function versionOf(blobs: BlobIds, globs: readonly string[]): string {
  return `v${fingerprint(JSON.stringify([...blobs].filter(([path]) => covers(globs, path)).sort()))}`;
}

function listWorking(repository: Repository, lists: readonly (readonly string[])[]): Promise<BlobIds> {
  const isWanted = (path: string): boolean => lists.some((globs) => covers(globs, path));
  return listWorkingBlobIds(repository, unique(lists.flatMap(placesOf)), isWanted);
}

/** A fingerprint of the working files that the globs cover. It is made of git's ids, so every clone agrees on it. */
export async function readFilesVersion(repository: Repository, globs: readonly string[]): Promise<string> {
  return versionOf(await listWorking(repository, [globs]), globs);
}

/** For a finding that has no fingerprint: that of the last commit which changed the finding. */
async function readCommittedVersion(
  repository: Repository,
  source: string,
  globs: readonly string[],
): Promise<string | undefined> {
  const commit = await findLastChange(repository, source);
  return commit && versionOf(await listBlobIds(repository, placesOf(globs), commit), globs);
}

/**
 * Adds to the note of each finding whose files have changed since it was written. Starts git only if there is a finding.
 * With "staged", a change that is not staged does not count: a hook may run after the very edit that brings the finding.
 */
export function withChangesNoted(
  repository: Repository,
  passages: readonly Passage[],
  counts: "staged" | "working",
): Promise<Passage[]> {
  const lists = passages.flatMap(({ foundIn }) => (foundIn ? [foundIn.globs] : []));
  let staged: Promise<BlobIds> | undefined;
  let working: Promise<BlobIds> | undefined;
  const hasChanged = async (source: string, globs: string[], version: string | undefined): Promise<boolean> => {
    const then = version ?? (await readCommittedVersion(repository, source, globs));
    if (then === undefined) return false;
    if (counts === "staged") {
      staged ??= listBlobIds(repository, unique(lists.flatMap(placesOf)));
      if (then === versionOf(await staged, globs)) return false;
    }
    working ??= listWorking(repository, lists);
    return then !== versionOf(await working, globs);
  };
  return Promise.all(
    passages.map(async (passage) => {
      const { source, foundIn, note } = passage;
      // Where git can't tell, as before the first commit, the finding is still served as one to be verified.
      const isChanged = foundIn && (await hasChanged(source, foundIn.globs, foundIn.version).catch(() => false));
      return isChanged ? { ...passage, note: `${note}; its files have changed since it was written` } : passage;
    }),
  );
}
