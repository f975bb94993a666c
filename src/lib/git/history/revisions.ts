import { cannotVerify, type Failure, shallowClone, usageError } from "../../base/errors.ts";
import { shellWord } from "../../formats/shell-word.ts";
import type { Repository } from "../repository.ts";

/** The error for a revision that this clone lacks. It includes a fetch command, since CI often fetches one branch. */
export async function describeUnknownRevision(repository: Repository, typed: string): Promise<Failure> {
  const remotes = await repository.lines(["remote"]);
  // In "origin/main~2", the part that may need fetching is "origin/main".
  const start = typed.replace(/[~^].*/s, "");
  const name = start.replace(/^refs\/(?:remotes|heads)\//, "");
  const named = remotes.find((remote) => name.startsWith(`${remote}/`));
  const remote = named ?? remotes.find((one) => one === "origin") ?? remotes[0];
  const isId = /^[\da-f]{7,64}$/.test(name);
  const isFetchable = await isMissingName(repository, start);
  if (repository.isShallow && (isId || !isFetchable || remote === undefined)) return shallowClone(`lacks "${typed}"`);

  const fetch = `git fetch ${repository.isShallow ? "--unshallow " : ""}${shellWord(remote ?? "origin")}`;
  if (isId && [40, 64].includes(name.length) && isFetchable)
    return cannotVerify(`this clone lacks the commit ${name}.`, `${fetch} ${name}`);
  const unknown = `Unknown revision "${typed}".`;
  if (remote === undefined || !isFetchable) return usageError(`${unknown} Give a branch, a tag or a commit id.`);
  // Fetching a single commit needs its full id, and this one is abbreviated.
  if (isId)
    return usageError(
      `${unknown} If it is a commit of ${remote}, fetch its branches:`,
      `${fetch} ${shellWord(`+refs/heads/*:refs/remotes/${remote}/*`)}`,
    );

  const isTag = name.startsWith("refs/tags/");
  const source = name.startsWith("refs/") ? name : `refs/heads/${named ? name.slice(named.length + 1) : name}`;
  const command = `${fetch} ${shellWord(`${source}:${named ? `refs/remotes/${name}` : source}`)}`;
  const ofTags = named || isTag ? "" : '"git fetch --tags" gets a tag. ';
  const advice = `${ofTags}If it is a ${isTag ? "tag" : "branch"} of ${remote}, fetch it:`;
  return repository.isShallow
    ? cannotVerify(`this clone is shallow, and lacks "${typed}". ${advice}`, command)
    : usageError(`${unknown} ${advice}`, command);
}

/** Whether `name` is a valid ref name or commit id that doesn't exist in this clone. */
async function isMissingName(repository: Repository, name: string): Promise<boolean> {
  return /^(?![-+]|[A-Z_]*HEAD$)[^\s\0:@*?[\\]+$/.test(name) && !(await repository.objects.find(name));
}
