import { join } from "node:path";
import { Repository } from "../../../lib/git/repository.ts";
import { remove } from "../../../lib/system/write.ts";

/** After a call that changed nothing, hooks/launch.sh starts no Node. This makes it start one after the next call. */
export function askForAfterCall(folder: string): void {
  const repository = Repository.locate(folder);
  try {
    if (repository) remove(join(repository.stateDir, "last-call"));
  } catch {
    // Where git's folder is read-only, the launcher has no note to go by.
  }
}
