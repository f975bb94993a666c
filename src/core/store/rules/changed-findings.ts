import { join } from "node:path";
import { fingerprint, unique } from "../../../lib/base/text.ts";
import { fixedStartOf, isExclusion, matchesPath } from "../../../lib/formats/globs/glob.ts";
import { tidyGlobs } from "../../../lib/formats/globs/glob-list.ts";
import { plainGlobs } from "../../../lib/formats/globs/glob-syntax.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readStat } from "../../../lib/system/read.ts";
import type { Passage } from "../../model/context/selection.ts";
import { AGENTS_DIR } from "../../model/rules/locations.ts";

/** Blob ids by path. */
type Blobs = Map<string, string>;

/** Runs one of git's listings on the folders that the globs can reach, and returns the rows whose path they cover. */
async function listCovered(repository: Repository, args: string[], globs: readonly string[]): Promise<string[]> {
  const plain = tidyGlobs(globs).flatMap((glob) => (isExclusion(glob) ? [] : plainGlobs(glob)));
  const starts = unique(plain.map(fixedStartOf));
  const command = ["--literal-pathspecs", ...args, "--", ...(starts.includes("") ? [] : starts)];
  const rows = await repository.once(`covered ${command.join("\0")}`, () => repository.git(command));
  return rows.split("\0").filter((row) => {
    const path = row.slice(row.indexOf("\t") + 1);
    // Writing a finding must not count as a change to its files.
    return path !== "" && !path.startsWith(`${AGENTS_DIR}/`) && matchesPath(globs, path);
  });
}

async function listBlobs(repository: Repository, globs: readonly string[], commit?: string): Promise<Blobs> {
  const rows = await listCovered(
    repository,
    commit ? ["ls-tree", "-r", "-z", commit] : ["ls-files", "-s", "-z"],
    globs,
  );
  return new Map(
    rows
      .filter((row) => row.startsWith("100"))
      .map((row) => [row.slice(row.indexOf("\t") + 1), /[\da-f]{40,}/.exec(row)?.[0] ?? ""]),
  );
}

function versionOf(blobs: Blobs): string {
  return `v${fingerprint(JSON.stringify([...blobs].sort()))}`;
}

/** A fingerprint of the working files that the globs cover. It is made of git's ids, so every clone agrees on it. */
export async function readFilesVersion(repository: Repository, globs: readonly string[]): Promise<string> {
  const [blobs, unstaged] = await Promise.all([
    listBlobs(repository, globs),
    listCovered(repository, ["ls-files", "-z", "--modified", "--others", "--exclude-standard"], globs),
  ]);
  for (const path of unstaged) blobs.delete(path);
  const files = unstaged.filter((path) => readStat(join(repository.root, path))?.isFile());
  const input = files.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
  const ids = files.length > 0 ? await repository.lines(["hash-object", "--stdin-paths"], { input }) : [];
  for (const [at, path] of files.entries()) blobs.set(path, ids[at] ?? "");
  return versionOf(blobs);
}

/** For a finding that has no fingerprint: that of the last commit which changed the finding. */
async function readCommittedVersion(
  repository: Repository,
  source: string,
  globs: readonly string[],
): Promise<string | undefined> {
  const [commit] = await repository.lines(["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", source]);
  return commit && versionOf(await listBlobs(repository, globs, commit));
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
  const noted = async (passage: Passage): Promise<Passage> => {
    if (!passage.foundIn) return passage;
    const { globs, version } = passage.foundIn;
    const then = version ?? (await readCommittedVersion(repository, passage.source, globs));
    const isSame =
      then === undefined ||
      (counts === "staged" && then === versionOf(await listBlobs(repository, globs))) ||
      then === (await readFilesVersion(repository, globs));
    return isSame ? passage : { ...passage, note: `${passage.note}; its files have changed since it was written` };
  };
  // Where git can't tell, as before the first commit, the finding is still served as one to be verified.
  return Promise.all(passages.map((passage) => noted(passage).catch(() => passage)));
}
