import { unique } from "../../base/text.ts";
import type { Repository } from "../repository.ts";

const MOST_ENTRIES = 500;

/** Recent commits made by `git commit` in this checkout, each with the previous HEAD. Merges are left out. */
export async function listCommitsMadeHere(
  repository: Repository,
): Promise<{ commit: string; before: string | undefined }[]> {
  const rows = await repository.lines([
    "log",
    "-g",
    `-${MOST_ENTRIES}`,
    "--no-show-signature",
    "--format=%H %gs",
    "HEAD",
    "--",
  ]);
  const idOf = (row: string): string => row.slice(0, row.indexOf(" "));
  return rows.flatMap((row, at) => {
    const earlier = rows[at + 1];
    const isKnown = earlier === undefined ? /^\w+ commit \(initial\):/ : /^\w+ commit(?: \(amend\))?:/;
    return isKnown.test(row) ? [{ commit: idOf(row), before: earlier && idOf(earlier) }] : [];
  });
}

const MOVES_ONLY = /^(?:checkout:|reset:|clone:|branch:|[^:]*\((?:start|finish|abort|reset)\):|.*: fast-forward$)/i;
const REPLAYS = /^(?:rebase|pull)[^:]*\((?:pick|continue|reword|edit|squash|fixup|merge)\):/;

/** HEAD's reflog, newest first. Empty before the first commit. */
async function readReflog(repository: Repository, count: number): Promise<string[]> {
  const format = "--format=%H%x09%gd%x09%at %s%x09%gs";
  const args = ["log", "-g", `-${count}`, "--no-show-signature", "--date=unix", format, "HEAD", "--"];
  return (await repository.tryGit(args)).stdout.toString().split("\n").filter(Boolean);
}

/** Names the newest entry of HEAD's reflog, for `listCommitsMadeSince`. */
export async function readReflogMark(repository: Repository): Promise<string | undefined> {
  return (await readReflog(repository, 1))[0];
}

/**
 * The commits that any command has made in this checkout since the mark, oldest first. What a checkout, a reset or a
 * fast-forward brings is left out, and so is a rebase's copy of an older commit.
 */
export async function listCommitsMadeSince(repository: Repository, mark: string | undefined): Promise<string[]> {
  const rows = await readReflog(repository, MOST_ENTRIES);
  const end = mark === undefined ? rows.length : rows.indexOf(mark);
  // A mark that has expired from a short log leaves nothing to tell new entries from old.
  const entries = (end >= 0 ? rows.slice(0, end) : rows.length < MOST_ENTRIES ? [] : rows).map((row) => {
    const [commit = "", , ...rest] = row.split("\t");
    return { commit, action: rest.pop() ?? "", identity: rest.join() };
  });
  const made = entries.filter(({ action }) => !MOVES_ONLY.test(action));
  const original = new Set(made.filter(({ action }) => !REPLAYS.test(action)).map(({ identity }) => identity));
  return unique(made.filter(({ identity }) => original.has(identity)).map(({ commit }) => commit)).reverse();
}

/** The stashed commits, newest first. */
export async function listStashes(repository: Repository): Promise<string[]> {
  const { stdout } = await repository.tryGit(["rev-list", "-g", "-20", "refs/stash", "--"]);
  return stdout.toString().split("\n").filter(Boolean);
}
