import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

function readPointerFile(file: string): string | undefined {
  return existsSync(file) && statSync(file).isFile() ? readFileSync(file, "utf8").trim() : undefined;
}

/** Finds the checkout that contains `folder`, without starting git. The folder need not exist. */
export function findGitFolder(folder: string): { root: string; gitDir: string } | undefined {
  const dotGit = join(folder, ".git");
  const pointer = existsSync(join(dotGit, "HEAD")) ? ".git" : /^gitdir: (.*)/.exec(readPointerFile(dotGit) ?? "")?.[1];
  if (pointer !== undefined) return { root: folder, gitDir: resolve(folder, pointer) };
  return dirname(folder) === folder ? undefined : findGitFolder(dirname(folder));
}

/** The folder that all worktrees share. */
export function commonFolder(gitDir: string): string {
  return resolve(gitDir, readPointerFile(join(gitDir, "commondir")) ?? ".");
}
