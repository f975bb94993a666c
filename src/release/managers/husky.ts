import { join } from "node:path";
import { pathWithin, statOf } from "../../files/read.ts";

/** The tracked folder that holds husky's scripts. `hooksFolder` is the one that git reads. */
export function huskyFolder(root: string, hooksFolder: string): string | undefined {
  const within = pathWithin(root, hooksFolder);
  if (within?.endsWith("/_")) return within.slice(0, -2);
  return statOf(join(root, ".husky"))?.isDirectory() ? ".husky" : undefined;
}
