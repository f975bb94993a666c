import { readdirSync } from "node:fs";
import { join } from "node:path";
import { listWorkingPaths } from "../../../lib/git/listing.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { readStat, realPath } from "../../../lib/system/read.ts";

/*
 * On a case-insensitive file system, a file written to kernel/ goes into an existing Kernel/, and git records it there.
 * The gates compare paths exactly, so the config must spell each one as git does.
 */

function spellingAmong(names: readonly string[], wanted: string): string | undefined {
  return names.includes(wanted) ? wanted : names.find((name) => name.toLowerCase() === wanted.toLowerCase());
}

/** Git's spelling of as much of the path as it lists. An empty or ignored folder is known only to the disk. */
function readSpelling(root: string, listed: readonly string[], path: string): string {
  const parts = path.split("/");
  for (let depth = parts.length; depth > 0; depth--) {
    const heads = listed.map((file) => file.split("/", depth).join("/"));
    const head = spellingAmong(heads, parts.slice(0, depth).join("/"));
    if (head !== undefined) return [head, ...parts.slice(depth)].join("/");
  }
  const spelt: string[] = [];
  for (const part of parts) {
    const folder = join(root, ...spelt);
    const reachesSomething = readStat(join(folder, part)) && readStat(realPath(folder))?.isDirectory();
    spelt.push((reachesSomething && spellingAmong(readdirSync(folder), part)) || part);
  }
  return spelt.join("/");
}

/**
 * The same paths, each in the case that the project already uses. This applies on case-sensitive file systems too,
 * since a kernel/ beside a Kernel/ would be one folder in a colleague's clone.
 */
export async function pathsInTrueCase<Key extends string>(
  repository: Repository,
  paths: Readonly<Record<Key, string>>,
): Promise<Record<Key, string>> {
  const entries = Object.entries<string>(paths);
  const tops = entries.map(([, path]) => `:(icase,literal)${path.split("/")[0]}`);
  const listed = await listWorkingPaths(repository, tops);
  const spelt = entries.map(([key, path]) => [key, readSpelling(repository.root, listed, path)]);
  return Object.fromEntries(spelt);
}
