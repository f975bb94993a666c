import { unique } from "../../base/text.ts";
import type { Repository } from "../repository.ts";

/** Whether any of these files is the same in the index and the working tree. An ignored, untracked file is not. */
export async function isAnyStaged(repository: Repository, paths: readonly string[]): Promise<boolean> {
  const slashed = paths.map((path) => path.replaceAll("\\", "/"));
  // Pass folders, since an import can have more files than fit on a command line.
  const folders = unique(slashed.map((path) => path.replace(/\/[^/]*$/, "")));
  const listing = await repository.git(["ls-files", "-z", "--modified", "--others", "--", ...folders]);
  const unstaged = new Set(listing.split("\0"));
  return slashed.some((path) => !unstaged.has(path));
}
