import { join } from "node:path";
import { unique } from "../../../lib/base/text.ts";
import { listFilesUnder, pathWithin, readStat, readText, realPath } from "../../../lib/system/read.ts";
import type { ProjectFiles } from "../../../tools/forges/forge.ts";

/** The working tree for a forge's descriptor, with the files that a plan is about to write laid over it. */
export function readProjectFiles(root: string, planned: ReadonlyMap<string, string> = new Map()): ProjectFiles {
  const read = (path: string): string | undefined => {
    const place = realPath(join(root, path));
    return pathWithin(realPath(root), place) !== undefined && readStat(place)?.isFile() ? readText(place) : undefined;
  };
  const filesUnder = (folder: string): string[] => {
    const found = listFilesUnder(root, folder).map((path) => path.replace(/^\//, ""));
    return unique([...found, ...[...planned.keys()].filter((path) => folder === "" || path.startsWith(`${folder}/`))]);
  };
  return { read: (path) => planned.get(path) ?? read(path), filesUnder };
}
