import { posix } from "node:path";
import { foldersAbove } from "../../model/rules/locations.ts";

export type ReadFile = (path: string) => Promise<string | undefined>;

/** The folders that hold a path, nearest first. The last is "", the top. */
export function foldersUpToTop(path: string): string[] {
  return [...foldersAbove(path).reverse(), ""];
}

/** A folder, and then those that hold it. */
export function foldersFrom(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...foldersUpToTop(folder)];
}

/** The nearest folder above a path that has one of these files. */
export async function findFolderWith(names: string[], path: string, read: ReadFile): Promise<string | undefined> {
  for (const folder of foldersUpToTop(path)) {
    for (const name of names) if ((await read(posix.join(folder, name))) !== undefined) return folder;
  }
  return undefined;
}
