import { posix } from "node:path";

export type ReadFile = (path: string) => Promise<string | undefined>;

/** The folders that hold a path, nearest first. The last is "", the top. */
export function foldersAbove(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, at) => parts.slice(0, parts.length - 1 - at).join("/"));
}

/** A folder, and then those that hold it. */
export function foldersFrom(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...foldersAbove(folder)];
}

/** The nearest folder above a path that has one of these files. */
export async function findFolderWith(names: string[], path: string, read: ReadFile): Promise<string | undefined> {
  for (const folder of foldersAbove(path)) {
    for (const name of names) if ((await read(posix.join(folder, name))) !== undefined) return folder;
  }
  return undefined;
}
