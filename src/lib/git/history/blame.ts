import type { Repository } from "../repository.ts";
import { findCommit } from "./commits.ts";

/**
 * The commit that wrote a line of a working file, and the path there, looking through new indentation and through moves. Undefined where
 * the line is not committed.
 */
export async function blameLine(
  repository: Repository,
  path: string,
  line: number,
): Promise<{ commit: string; path: string } | undefined> {
  const isKnown = (await findCommit(repository, "HEAD")) && (await repository.git(["ls-files", "--", path])) !== "";
  if (!isKnown) return undefined;
  const blame = ["-c", "core.quotePath=false", "blame"];
  const args = ["--porcelain", "-w", "-C", `-L${line},${line}`, "--", path];
  const first = await repository.tryGit([...blame, ...args]);
  // A global blame.ignoreRevsFile makes git fail in each repository that lacks the file.
  const output =
    first.status === 0 ? first.stdout.toString() : await repository.git([...blame, "--no-ignore-revs-file", ...args]);
  const commit = /^(?!0+ )[\da-f]+/.exec(output)?.[0];
  return commit === undefined ? undefined : { commit, path: /^filename (.*)/m.exec(output)?.[1] ?? path };
}
