import { unique } from "../../../lib/base/text.ts";
import { tidyGlobs } from "../../../lib/formats/globs/glob-list.ts";
import { plainGlobs } from "../../../lib/formats/globs/glob-syntax.ts";
import { isFolder, type TreeItem } from "../../../lib/git/tree-format.ts";
import type { FileDifference, TreeId, Trees } from "../../../lib/git/trees.ts";

/** Beyond this, one comparison of the whole trees is cheaper than one for each root. */
const MOST_ROOTS = 16;

/** The outermost files and folders that contain everything the globs can match. "" is the whole tree. */
export function rootsOf(globs: readonly string[]): string[] {
  // A root ends before a wildcard, and before a name outside ASCII, which git may store in another Unicode form.
  const roots = unique(
    tidyGlobs(globs)
      .flatMap(plainGlobs)
      .map((glob) => /^(?:[\w.-]+(?:\/|$))*/.exec(glob)?.[0].replace(/\/$/, "") ?? ""),
  );
  if (roots.includes("") || roots.length > MOST_ROOTS) return [""];
  return roots.filter((root) => !roots.some((other) => root.startsWith(`${other}/`)));
}

async function listDifferencesAt(trees: Trees, before: TreeId, after: TreeId, path: string): Promise<FileDifference[]> {
  if (path === "") return trees.differences(before, after);
  const [old, now] = [await trees.item(before, path), await trees.item(after, path)];
  if (old?.objectId === now?.objectId && old?.mode === now?.mode) return [];
  const asFolder = (item?: TreeItem): TreeId => (item && isFolder(item) ? item.objectId : undefined);
  const inside = await trees.differences(asFolder(old), asFolder(now), `${path}/`);
  if ((!old || isFolder(old)) && (!now || isFolder(now))) return inside;
  return [{ path, before: await trees.file(before, path), after: await trees.file(after, path) }, ...inside];
}

export async function listDifferencesUnder(
  trees: Trees,
  before: TreeId,
  after: TreeId,
  roots: readonly string[],
): Promise<FileDifference[]> {
  let found: FileDifference[] = [];
  for (const root of roots) found = found.concat(await listDifferencesAt(trees, before, after, root));
  return found;
}
