import { basename, dirname } from "node:path";
import { WITH_WILDCARDS } from "../listing.ts";
import { BUFFERED, gitFailure, runGit } from "../process.ts";
import type { Repository } from "../repository.ts";
import type { TreeId } from "../trees.ts";
import type { CommitLinks } from "./commit-graph.ts";
import { revisionInput } from "./commits.ts";

export type StepLinks = Pick<CommitLinks, "id" | "parents">;

export interface Touch {
  commit: string;
  paths: string[];
}

/**
 * Lists the commits reachable from `tips`, stopping at those that `isKnown` accepts. Passing known commits as `^id`
 * would make git walk their history too, so we stop git early instead. `walked` is the number of commits read.
 */
export async function walkUntilKnown(
  repository: Repository,
  tips: readonly string[],
  isKnown: (id: string) => boolean,
  line?: "first-parent",
): Promise<{ commits: CommitLinks[]; walked: number }> {
  const wanted = new Set(tips.filter((tip) => !isKnown(tip)));
  const found = new Map<string, CommitLinks>();
  let [unread, walked] = ["", 0];
  const onOutput = (chunk: Buffer, stop: () => void): void => {
    const rows = (unread + chunk.toString("latin1")).split("\n");
    unread = rows.pop() ?? "";
    for (const row of rows) {
      if (wanted.size === 0) break;
      walked++;
      const [time, id = "", ...parents] = row.split(" ");
      if (!wanted.delete(id)) continue;
      found.set(id, { id, parents, time: Number(time) });
      for (const parent of line ? parents.slice(0, 1) : parents)
        if (!found.has(parent) && !isKnown(parent)) wanted.add(parent);
    }
    if (wanted.size === 0) stop();
  };
  if (wanted.size > 0) {
    const args = ["rev-list", ...(line ? ["--first-parent"] : []), "--timestamp", "--parents", "--stdin"];
    const { stderr } = await repository.tryGit(args, {
      input: revisionInput([...wanted], []),
      env: BUFFERED,
      onOutput,
    });
    if (wanted.size > 0) throw gitFailure(args, stderr);
  }
  return { commits: [...found.values()], walked };
}

/** The commits in `tip`'s first-parent history that are in no first-parent history of `seen`, newest first. */
export async function listFirstParentSteps(
  repository: Repository,
  tip: string,
  seen: readonly string[],
  most = -1,
): Promise<StepLinks[]> {
  const walk = [
    "rev-list",
    "--first-parent",
    "--exclude-first-parent-only",
    "--parents",
    "--ignore-missing",
    `--max-count=${most}`,
    "--stdin",
  ];
  return (await repository.lines(walk, { input: revisionInput([tip], seen), env: BUFFERED })).map((row) => {
    const [id = "", ...parents] = row.split(" ");
    return { id, parents };
  });
}

/** Whether following first parents from `tip` leads to `earlier`. */
export async function isFirstParentAncestor(repository: Repository, tip: string, earlier: string): Promise<boolean> {
  return (await listFirstParentSteps(repository, tip, [earlier])).at(-1)?.parents[0] === earlier;
}

/** Input for `git diff-tree --stdin` that compares each commit with its first parent. */
function stepsInput(steps: readonly StepLinks[]): string {
  return steps.map(({ id, parents: [first] }) => (first === undefined ? `${id}\n` : `${id} ${first}\n`)).join("");
}

/** The steps that changed `paths`, compared with their first parents. `kinds` is passed to `--diff-filter`. */
export async function listTouches(
  repository: Repository,
  steps: readonly StepLinks[],
  paths: readonly string[],
  kinds = "ADMT",
): Promise<Touch[]> {
  if (steps.length === 0) return [];
  // Plumbing, so that no log.* or diff.* setting changes the answer.
  const diff = ["diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", "--name-status"];
  const options = { input: stepsInput(steps), env: BUFFERED };
  const words = (await repository.git([...diff, `--diff-filter=${kinds}`, "--", ...paths], options)).split("\0");
  const touches: Touch[] = [];
  for (let at = 0; at < words.length - 1; at++) {
    const word = words[at] ?? "";
    if (word.length > 1) touches.push({ commit: word, paths: [] });
    else touches.at(-1)?.paths.push(words[++at] ?? "");
  }
  return touches;
}

/** Every commit, on any side of any merge, that changed the path; newest first. */
export function listCommitsTouching(
  repository: Repository,
  tip: string,
  excluded: readonly string[],
  path: string,
): Promise<string[]> {
  const input = revisionInput([tip], excluded);
  return repository.lines(["rev-list", "--full-history", "--date-order", "--stdin", "--", path], { input });
}

/** Every line ever added to a file, with its author date, oldest first. Empty for an untracked file. */
export async function readAddedLines(file: string): Promise<[line: string, day: string][]> {
  const diff = ["-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature"];
  const args = ["log", "--follow", "--format=%x00%as", ...diff, "--", basename(file)];
  const { stdout } = await runGit(dirname(file), args);
  return stdout
    .toString()
    .split("\0")
    .reverse()
    .flatMap((commit) =>
      (commit.match(/^\+.*/gm) ?? []).map((line): [string, string] => [line.slice(1), commit.slice(0, 10)]),
    );
}

/** The paths matching `pathspec` that any of the steps deleted. The folder `outside` is skipped, to save reading it. */
export async function listDeletedPaths(
  repository: Repository,
  steps: readonly StepLinks[],
  pathspec: string,
  outside: string,
): Promise<string[]> {
  const input = stepsInput(steps);
  const diff = ["diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-commit-id", "--name-only", "--diff-filter=D"];
  const pathspecs = [`:(top)${pathspec}`, `:(top,exclude,literal)${outside}`];
  return (await repository.git([...diff, "--", ...pathspecs], { ...WITH_WILDCARDS, input }))
    .split("\0")
    .filter(Boolean);
}

/** The distinct tree ids of a folder, across all commits reachable from a ref or the reflog. */
export async function listFolderVersions(repository: Repository, path: string): Promise<TreeId[]> {
  const roots = await repository.lines(["log", "--all", "--reflog", "--full-history", "--format=%T", "--", path]);
  return [...new Set(await Promise.all(roots.map((tree) => repository.trees.folder(tree, path))))];
}
