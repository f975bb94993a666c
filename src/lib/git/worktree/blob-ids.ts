import { join } from "node:path";
import { readStat } from "../../system/read.ts";
import type { Repository } from "../repository.ts";

/** The blob ids of regular files, by path. */
export type BlobIds = ReadonlyMap<string, string>;

async function listRows(repository: Repository, args: string[], places: readonly string[]): Promise<string[]> {
  const output = await repository.git(["--literal-pathspecs", ...args, "--", ...(places.includes("") ? [] : places)]);
  return output.split("\0").filter(Boolean);
}

/** The files in these folders or at these paths, in a commit or else in the index. The place "" is the whole tree. */
export async function listBlobIds(
  repository: Repository,
  places: readonly string[],
  commit?: string,
): Promise<BlobIds> {
  const rows = await listRows(repository, commit ? ["ls-tree", "-r", "-z", commit] : ["ls-files", "-s", "-z"], places);
  return new Map(
    rows
      .filter((row) => row.startsWith("100"))
      .map((row) => [row.slice(row.indexOf("\t") + 1), /[\da-f]{40,}/.exec(row)?.[0] ?? ""]),
  );
}

/** The ids that the wanted files in those places would have after "git add". Nothing is written. */
export async function listWorkingBlobIds(
  repository: Repository,
  places: readonly string[],
  isWanted: (path: string) => boolean,
): Promise<BlobIds> {
  const [staged, unstaged] = await Promise.all([
    listBlobIds(repository, places),
    listRows(repository, ["ls-files", "-z", "--modified", "--others", "--exclude-standard"], places),
  ]);
  const blobs = new Map([...staged].filter(([path]) => isWanted(path)));
  for (const path of unstaged) blobs.delete(path);
  const files = unstaged.filter((path) => isWanted(path) && readStat(join(repository.root, path))?.isFile());
  const input = files.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
  const ids = files.length > 0 ? await repository.lines(["hash-object", "--stdin-paths"], { input }) : [];
  for (const [at, path] of files.entries()) blobs.set(path, ids[at] ?? "");
  return blobs;
}

/** The newest commit of HEAD that changed this file. */
export async function findLastChange(repository: Repository, path: string): Promise<string | undefined> {
  return (await repository.lines(["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path]))[0];
}
