import { unique } from "../../../lib/base/text.ts";
import type { Change } from "../../checks/change.ts";
import { type DeadPath, matchesAnyFile, pathsInUse, type RulePath } from "../../model/rules/dead-paths.ts";
import { foldersAbove } from "../../model/rules/locations.ts";
import { reaches, rulesIn } from "../../model/rules/rulebook.ts";
import { findDeadPathsInTree } from "../../store/rules/find-dead-paths.ts";
import { loadRules } from "../../store/rules/load-rules.ts";
import type { ChangeContext } from "../change-context.ts";

function keyOf({ rule, globs, staysEmpty }: RulePath): string {
  return [rule.path, staysEmpty, ...globs].join("\0");
}

/** The rule globs that match no file after this change: new ones, and those whose last file it deletes. */
export async function readDeadPaths(
  { reader, scope, trees }: ChangeContext,
  { files, rulebook }: Pick<Change, "files" | "rulebook">,
): Promise<DeadPath[]> {
  const deleted = files.filter(({ act }) => act === "delete").map(({ path }) => path);
  if (scope.gate === "history" || (!rulebook && deleted.length === 0)) return [];
  const { repository } = reader;
  const folders = unique(deleted.flatMap(foldersAbove));
  const book = rulebook?.result.book ?? (await loadRules(reader.snapshotOf(trees.result), folders));
  const old = rulebook && new Set(rulebook.before.flatMap((state) => pathsInUse(rulesIn(state.book))).map(keyOf));
  const kept = files.filter(({ act }) => act !== "delete").map(({ path }) => path);
  const written: RulePath[] = [];
  const thinned: RulePath[] = [];
  for (const path of pathsInUse(rulesIn(book))) {
    if (old && !old.has(keyOf(path))) written.push(path);
    else if (!path.staysEmpty && matchesAnyFile(path, deleted) && !matchesAnyFile(path, kept)) {
      // If a folder that the glob covers still exists, the glob is alive, and the whole tree need not be listed.
      const folder = path.globs.length === 1 && folders.find((one) => reaches(path.rule, one, path.globs));
      if (!folder || !(await repository.trees.folder(trees.result, folder))) thinned.push(path);
    }
  }
  const dead = await findDeadPathsInTree(repository, trees.result, [...written, ...thinned]);
  const wasEmptied = ({ path, glob }: DeadPath): boolean =>
    thinned.some((one) => one.rule.path === path && one.glob === glob);
  return dead.map((one) => (wasEmptied(one) ? { path: one.path, glob: one.glob, cause: "emptied" } : one));
}
