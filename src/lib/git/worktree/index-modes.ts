import type { Repository } from "../repository.ts";
import { stagedFiles } from "./staging.ts";

/** Marks files as executable in the index without staging content. A new file is added as "intent to add". */
export async function stageExecutableBits(repository: Repository, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const tracked = (await stagedFiles(repository, paths)).filter(({ inConflict }) => !inConflict);
  const added = paths.filter((path) => !tracked.some((file) => file.path === path));
  if (added.length > 0) await repository.git(["add", "--intent-to-add", "--sparse", "--chmod=+x", "--", ...added]);
  const input = tracked
    .flatMap(({ path, mode, objectId }) => (mode === "100644" ? `100755 ${objectId}\t${path}\0` : []))
    .join("");
  if (input) await repository.git(["update-index", "-z", "--index-info"], { input });
}

/** Removes from the index any of `paths` that is only marked as "intent to add". */
export async function dropIntentToAdd(repository: Repository, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const listNew = async (flag: string): Promise<string[]> =>
    (await repository.git(["diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=A", flag])).split(
      "\0",
    );
  const [noted, staged] = [await listNew("--ita-visible-in-index"), await listNew("--ita-invisible-in-index")];
  const marked = paths.filter((path) => noted.includes(path) && !staged.includes(path));
  if (marked.length > 0) await repository.git(["update-index", "--force-remove", "--", ...marked]);
}
