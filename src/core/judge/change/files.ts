import type { TreeFile, TreeId, Trees } from "../../../lib/git/trees.ts";
import type { WatchedFile } from "../../checks/change.ts";
import { isWatched } from "../../checks/registry.ts";
import { isChanged, readSides, type Sides } from "../../checks/sides.ts";
import type { FileAct } from "../../guards/guard-kind.ts";
import { listDifferencesUnder } from "./roots.ts";

export interface ChangedFile {
  path: string;
  sides: Sides<TreeFile | undefined>;
}

export function isSameFile(a: TreeFile | undefined, b: TreeFile | undefined): boolean {
  return a?.objectId === b?.objectId;
}

/** The files whose content differs from the target's and from each base's. `roots` limit the search. */
export async function changedFiles(trees: Trees, sides: Sides<TreeId>, roots = [""]): Promise<ChangedFile[]> {
  // With one base, diff against that: for a branch that is far behind, it is much smaller than the target's diff.
  const start = sides.bases.length === 1 ? sides.bases[0] : sides.target;
  const differences = await listDifferencesUnder(trees, start, sides.result, roots);
  const files = await Promise.all(
    differences.map(async ({ path, before, after }) => ({
      path,
      sides: await readSides(sides, async (tree) =>
        tree === sides.result ? after : tree === start ? before : trees.file(tree, path),
      ),
    })),
  );
  return files.filter((file) => isChanged(file.sides, isSameFile));
}

/** Whether a file is added, edited or deleted. A file that only a base has counts as edited, not added. */
export function actOf({ result, target, bases }: ChangedFile["sides"]): FileAct {
  return !result ? "delete" : target || bases.some(Boolean) ? "edit" : "add";
}

/** Texts are read only for the files that `textGlobs` cover. */
export function readWatchedFiles(
  trees: Trees,
  files: readonly ChangedFile[],
  textGlobs: readonly string[],
): Promise<WatchedFile[]> {
  return Promise.all(
    files.map(async ({ path, sides }) => {
      if (!isWatched(textGlobs, path)) return { path, act: actOf(sides) };
      const [before, after] = await Promise.all([trees.textOf(sides.target), trees.textOf(sides.result)]);
      return { path, act: actOf(sides), before, after };
    }),
  );
}
