import { type Guard, ignoresPaths } from "../../guards/registry.ts";
import type { AgentDocument } from "./document.ts";
import { inProject } from "./locations.ts";
import { globsOfGuard, guardReaches } from "./reach.ts";

/** The folders that contain every file a guard can apply to. A prefix test is far cheaper than matching a glob. */
function foldersOf(rule: AgentDocument, guard: Guard): string[] {
  const globs = globsOfGuard(rule, guard).filter((glob) => !glob.startsWith("!"));
  const folders = globs.map((glob) => /^(?:\w[\w.-]*\/(?=[^/]))*/.exec(glob)?.[0].slice(0, -1) ?? "");
  return (folders.length > 0 ? folders : [""]).map((folder) => inProject(rule.project, folder));
}

/** Returns a function that lists the `files` a guard applies to. Guards with the same globs share one result. */
export function reachAmong<File extends { path: string }>(
  files: readonly File[],
  ownFolders: readonly string[],
): (rule: AgentDocument, guard: Guard) => File[] {
  const known = new Map<string, File[]>();
  return (rule, guard) => {
    // A guard on commands reaches no file whatever its globs, so its answer must not be shared.
    if (ignoresPaths(guard)) return [];
    const key = [rule.project, ...globsOfGuard(rule, guard)].join("\0");
    let reached = known.get(key);
    if (!reached) {
      const folders = foldersOf(rule, guard);
      reached = files.filter(
        ({ path }) => folders.some((folder) => path.startsWith(folder)) && guardReaches(rule, guard, path, ownFolders),
      );
      known.set(key, reached);
    }
    return reached;
  };
}
