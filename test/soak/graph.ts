/*
 * A commit is { state, parents, message, ancestors }, and gets its `id` from git. Its message is
 * { line?, rfcs?, allows?, settles?, waives? }, where a line is "none", "sync", "malformed" or a list of IDs.
 */

export function commitOf(state, parents, message = {}) {
  const commit = { state, parents, message, ancestors: reachedFrom(parents) };
  commit.ancestors.add(commit);
  return commit;
}

/** Oldest first. */
export function reachedFrom(tips) {
  return new Set(tips.flatMap(({ ancestors }) => [...ancestors]));
}

export function between(excluded, tips) {
  const old = reachedFrom(excluded);
  return [...reachedFrom(tips)].filter((commit) => !old.has(commit));
}

/** The commits that both sides reach, without those that are an ancestor of another. */
export function newestShared(ours, theirs) {
  const reached = reachedFrom(theirs);
  const shared = [...reachedFrom(ours)].filter((commit) => reached.has(commit));
  const older = new Set(shared.flatMap(({ parents }) => parents));
  return shared.filter((commit) => !older.has(commit));
}

/** Oldest first. */
export function firstParentLine(tip) {
  return tip ? [...firstParentLine(tip.parents[0]), tip] : [];
}
