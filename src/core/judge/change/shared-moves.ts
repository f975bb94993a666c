import type { Repository } from "../../../lib/git/repository.ts";
import type { TreeFile, TreeId } from "../../../lib/git/trees.ts";
import { isChanged, type Sides } from "../../checks/sides.ts";
import { type ChangedFile, isSameFile } from "./files.ts";
import { readRenames } from "./guarded-files.ts";

/** What one base holds, under an older path, of each file that the target and the result both moved. */
async function findBeforeMoves(
  repository: Repository,
  { result, target }: Sides<TreeId>,
  base: TreeId,
  arrived: readonly ChangedFile[],
): Promise<Map<ChangedFile, TreeFile | undefined>> {
  if (arrived.length === 0) return new Map();
  const { trees } = repository;
  const gone: ChangedFile[] = [];
  for (const { path, before, after } of await trees.differences(base, result))
    if (!after && !(await trees.file(target, path)))
      gone.push({ path, sides: { result: undefined, target: undefined, bases: [before] } });
  return new Map((await readRenames(repository, gone, arrived)).map(([from, to]) => [to, from.sides.bases[0]]));
}

/**
 * Gives a file that the target and the change both moved to one path its text from before the move, as git's merge does.
 * Without that text, whatever the target has done to the file since would look undone by the change.
 */
export async function followSharedMoves(
  repository: Repository,
  sides: Sides<TreeId>,
  files: readonly ChangedFile[],
): Promise<ChangedFile[]> {
  const inBoth = files.filter(({ sides: { result, target } }) => result && target);
  const moves = await Promise.all(
    sides.bases.map((base, at) => {
      const arrived = inBoth.filter((file) => !file.sides.bases[at]);
      return findBeforeMoves(repository, sides, base, arrived);
    }),
  );
  return files.flatMap((file) => {
    if (!moves.some((some) => some.has(file))) return file;
    const followed = { ...file.sides, bases: file.sides.bases.map((one, at) => one ?? moves[at]?.get(file)) };
    return isChanged(followed, isSameFile) ? { ...file, sides: followed } : [];
  });
}
