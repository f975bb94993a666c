import { unique } from "../../../lib/base/text.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { WatchedFile } from "../../checks/change.ts";
import type { ModifiedPackFile } from "../../checks/pack-modified.ts";
import { packFolder, placeInPack } from "../../model/packs/names.ts";
import type { ChangeContext } from "../change-context.ts";

/** The files of a tree's packs, or of those in `names`, that don't match their checksums. */
export async function findModifiedPackFiles(
  { reader }: Pick<ChangeContext, "reader">,
  tree: TreeId,
  names?: readonly string[],
): Promise<ModifiedPackFile[]> {
  // Loaded on demand: a plain commit should not pay for checksums.
  const { loadPacks } = await import("../../store/packs/load-packs.ts");
  return (await loadPacks(reader.snapshotOf(tree), names)).flatMap(({ name, damage }) =>
    damage.map(({ file, cause }) => ({ pack: name, path: `${packFolder(name)}/${file}`, cause })),
  );
}

/** The damage that a change does to packs. What has landed already is left to `audit` and `doctor`. */
export async function readPackDamage(
  context: ChangeContext,
  files: readonly WatchedFile[],
): Promise<ModifiedPackFile[]> {
  const { scope, trees } = context;
  const names = scope.gate === "history" ? [] : unique(files.flatMap(({ path }) => placeInPack(path)?.pack ?? []));
  const found = names.length === 0 ? [] : await findModifiedPackFiles(context, trees.result, names);
  if (found.length === 0) return [];
  const before = new Set((await findModifiedPackFiles(context, trees.target, names)).map(({ path }) => path));
  const changed = new Map(files.map(({ path, act }) => [path, act]));
  // Beside a changed manifest, the target's version of a file would not match either.
  const isRestorable = ({ pack, path }: ModifiedPackFile): boolean =>
    !before.has(path) &&
    changed.get(path) !== "add" &&
    [...changed.keys()].every((one) => placeInPack(one)?.pack !== pack || found.some((other) => other.path === one));
  return found
    .filter(({ path }) => changed.has(path) || !before.has(path))
    .map((file) => ({ ...file, from: isRestorable(file) ? scope.target : undefined }));
}
