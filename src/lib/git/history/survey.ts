import { WITH_WILDCARDS } from "../listing.ts";
import type { Repository } from "../repository.ts";

/** The URL of `origin`, or else of the first remote. */
export async function readRemoteUrl(repository: Repository): Promise<string | undefined> {
  const remotes = await repository.lines(["config", "--get-regexp", "^remote\\..*\\.url$"]);
  return (remotes.find((line) => line.startsWith("remote.origin.")) ?? remotes[0])?.replace(/^\S+ /, "");
}

/** The last 500 first-parent commits, and the authors of the last 500 commits. */
export async function readRecentHistory(
  repository: Repository,
  tip: string,
): Promise<{ commits: { parents: number; subject: string }[]; authors: string[] }> {
  const log = (...args: string[]): Promise<string[]> =>
    repository.lines(["rev-list", "--no-commit-header", ...args, tip]);
  const [lines, authors] = await Promise.all([
    log("-500", "--first-parent", "--format=%P|%s"),
    log("-500", "--format=%an"),
  ]);
  const commits = lines.map((line) => {
    const bar = line.indexOf("|");
    return { parents: line.slice(0, bar).match(/\w+/g)?.length ?? 0, subject: line.slice(bar + 1) };
  });
  return { commits, authors };
}

/** Counts uncommitted paths outside `folder`. An untracked folder counts as one. */
export async function countUncommittedOutside(repository: Repository, folder: string): Promise<number> {
  const status = ["--no-optional-locks", "status", "--porcelain", "--", ".", `:!${folder}`];
  return (await repository.lines(status, WITH_WILDCARDS)).length;
}
