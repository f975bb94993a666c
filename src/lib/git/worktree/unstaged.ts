import { unique } from "../../base/text.ts";
import type { Repository } from "../repository.ts";

/** Whether the index holds any of these files as the working tree does. Ignored files count too. */
export async function isAnyStaged(repository: Repository, paths: readonly string[]): Promise<boolean> {
  const slashed = paths.map((path) => path.replaceAll("\\", "/"));
  // An import has more files than a command line holds, and far fewer folders.
  const folders = unique(slashed.map((path) => path.replace(/\/[^/]*$/, "")));
  const listing = await repository.git(["ls-files", "-z", "--modified", "--others", "--", ...folders]);
  const unstaged = new Set(listing.split("\0"));
  return slashed.some((path) => !unstaged.has(path));
}
