import { usageError } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import type { Branch } from "../../lib/git/history/branches.ts";
import { resolveRevision } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readCommitRange, readLandingRange } from "../judge/commit-range.ts";
import type { Committed, Description, Scope } from "../judge/scope.ts";
import { isProtected } from "../model/config/loosenings.ts";
import { nearestProtected, protectedAmong, readProtection } from "../store/protected-branches.ts";
import type { RepoReader } from "../store/repo-reader.ts";

export interface TypedRange {
  from: string;
  to: string;
  /** The branch that `from` stands for, where that is known: `main` or `origin/main`. */
  fromName?: string;
}

/** Parses "A..B". As in git, an omitted end means HEAD. */
export async function resolveRange(repository: Repository, typed: string): Promise<TypedRange> {
  const [, from, to] = /^(.*?)\.\.\.?(.*)$/s.exec(typed) ?? [];
  if (from === undefined) throw usageError(`"${typed}" is not a range. Give one as A..B, such as ${typed}..HEAD.`);
  return {
    from: await resolveRevision(repository, from || "HEAD"),
    to: await resolveRevision(repository, to || "HEAD"),
    fromName: from,
  };
}

/**
 * The tips of the protected branch that a range lands on. Empty if several branches could be meant. If none contains
 * the range's start, as for a stacked pull request, all protected branches are returned.
 */
async function targetTips(
  reader: RepoReader,
  guarded: readonly Branch[],
  { from, fromName }: TypedRange,
): Promise<Branch[]> {
  const named = guarded.find(({ ref }) => ["", "refs/heads/", "refs/remotes/"].some((dir) => ref === dir + fromName));
  // What a local branch has not pushed has not landed on the remote's.
  if (named)
    return guarded.filter(({ name, remote }) => name === named.name && (!named.remote || remote === named.remote));
  if (guarded.some(({ name }) => name === fromName)) return guarded.filter(({ name }) => name === fromName);
  const holding = await reader.findHolders(from, (branch) => guarded.includes(branch));
  const candidates = unique(holding.map(({ name }) => name));
  return candidates.length === 0 ? [...guarded] : guarded.filter(({ name }) => candidates.join() === name);
}

/** Whether the range starts at a protected branch. The name counts too, since a CI clone may have an older tip. */
function startsAtProtected(guarded: readonly Branch[], patterns: readonly string[], range: TypedRange): boolean {
  return guarded.some(({ commit }) => commit === range.from) || isProtected(patterns, range.fromName ?? "");
}

/**
 * For a stacked range, its end compared with what has landed. Undefined if its start has landed or the clone can't
 * tell.
 */
async function readStack(
  reader: RepoReader,
  guarded: readonly Branch[],
  patterns: readonly string[],
  typedRange: TypedRange,
): Promise<Committed | undefined> {
  const { from, to } = typedRange;
  if (guarded.length === 0 || startsAtProtected(guarded, patterns, typedRange)) return undefined;
  if ((await reader.findHolders(from, (branch) => guarded.includes(branch))).length > 0) return undefined;
  const landed = unique(guarded.map(({ commit }) => commit));
  const range = await readCommitRange(reader.repository, [to], landed);
  if (range.hitsShallowBoundary) return undefined;
  const target = await nearestProtected(reader, patterns, guarded, [to], range.bases);
  return { target, result: { kind: "commit", id: to }, range, landed, lands: false };
}

/** The revisions for A..B. A counts as landed, and so do later tips of A's branch that don't contain B. */
async function readRevisions(reader: RepoReader, typedRange: TypedRange): Promise<Committed> {
  const { repository } = reader;
  const { from, to } = typedRange;
  const [{ all }, ...trees] = await Promise.all([reader.branches(), reader.treeOf(from), reader.treeOf(to)]);
  const { patterns, missingBranch } = await readProtection(reader, trees);
  const guarded = protectedAmong(all, patterns);
  // Usually each protected branch is at one end of the range, and then no git process is needed.
  const holding = await reader.findHolders(
    to,
    (branch) => guarded.includes(branch) && ![from, to].includes(branch.commit),
  );
  const holders = new Set([to, ...holding.map(({ commit }) => commit)]);
  const lackingResult = (branches: readonly Branch[]): string[] =>
    branches.map(({ commit }) => commit).filter((commit) => !holders.has(commit));
  const others = lackingResult(guarded).filter((commit) => commit !== from);
  const own = others.length === 0 ? [] : lackingResult(await targetTips(reader, guarded, typedRange));
  return {
    target: from,
    result: { kind: "commit", id: to },
    ...(await readLandingRange(repository, [to], [from, ...own], others)),
    lands: true,
    missingBranch,
    stack: await readStack(reader, guarded, patterns, typedRange),
  };
}

export async function rangeScope(
  reader: RepoReader,
  range: TypedRange,
  description?: Description,
): Promise<Extract<Scope, { gate: "range" }>> {
  return { ...(await readRevisions(reader, range)), gate: "range", description };
}

export async function queueScope(reader: RepoReader, range: TypedRange): Promise<Scope> {
  return { ...(await readRevisions(reader, range)), gate: "queue" };
}
