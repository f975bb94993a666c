import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { matchesGlob } from "../../lib/formats/globs/glob.ts";
import { type Branch, type Branches, listBranchRenames } from "../../lib/git/history/branches.ts";
import { findNewestCommits } from "../../lib/git/history/commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { MissingBranch } from "../checks/change.ts";
import { isProtected } from "../model/config/loosenings.ts";
import { DEFAULT_POLICY } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import { findGoverningConfig, loadConfig } from "./load-config.ts";
import { oldHistoryOf } from "./old-history.ts";
import type { RepoReader } from "./repo-reader.ts";

/**
 * The `branches` setting, read from the default branch so that a topic branch can't change what is protected. If that
 * branch has no config yet, tries each tree in `fallbacks`, and then the working tree.
 */
async function configuredPatterns(
  reader: RepoReader,
  defaults: readonly Branch[],
  fallbacks: readonly TreeId[],
  all: readonly Branch[],
): Promise<string[]> {
  const commits = unique(defaults.map(({ commit }) => commit));
  for (const commit of commits) {
    const { policy } = await findGoverningConfig(reader, commit);
    if (policy) return policy.branches;
  }
  for (const tree of fallbacks) {
    const policy = valueOr(await reader.configIn(tree));
    if (!policy) continue;
    // The default branch may have an unusual name, so use the first branch that this config protects.
    const [named] = protectedAmong(all, policy.branches);
    return ((await findGoverningConfig(reader, named?.commit)).policy ?? policy).branches;
  }
  return (
    valueOr(await loadConfig(reader.workingTree))?.branches ??
    (defaults[0] ? [defaults[0].name] : DEFAULT_POLICY.branches)
  );
}

export interface Protection {
  /** The names and globs of the protected branches. */
  patterns: string[];
  missingBranch: MissingBranch | undefined;
}

/**
 * Also protects the default branch if the branch that the config names doesn't exist. A renamed default branch is
 * protected too, while the remote still has its old name.
 */
export async function withDefaultBranch(
  reader: RepoReader,
  configured: string[],
  branches: readonly Branch[],
  defaults: readonly Branch[],
): Promise<Protection> {
  const asConfigured = { patterns: configured, missingBranch: undefined };
  // Look for the first plain name, which is the main branch. A release branch that matches a glob doesn't count.
  const name = configured.find((pattern) => !/[*?[{]/.test(pattern));
  const wanted = name === undefined ? configured : [name];
  const exists = protectedAmong(branches, wanted).length > 0;
  const standIns = defaults.filter((branch) => !isProtected(configured, branch.name));
  const isLocal = protectedAmong((await reader.branches()).all, wanted).some(({ remote }) => remote === undefined);
  const isDefaultProtected = defaults.length > 0 && defaults[0] !== standIns[0];
  if (branches.length === 0 || (exists ? isLocal || standIns.length === 0 : isDefaultProtected)) return asConfigured;
  const renamed = (await reader.once("renames", () => listBranchRenames(reader.repository)))
    .filter(({ from, to }) => isProtected(wanted, from) && branches.some((branch) => branch.name === to))
    .map(({ to }) => to);
  // People also rename main to start a topic. So while the old name exists, the new one must be a likely default.
  const guarded = exists
    ? standIns.find((branch) => renamed.includes(branch.name))?.name
    : (standIns[0]?.name ?? renamed[0]);
  if (guarded !== undefined)
    return { patterns: [guarded, ...configured], missingBranch: { configured: wanted, guarded } };
  const hasNone = protectedAmong(branches, configured).length === 0;
  return { patterns: configured, missingBranch: hasNone ? { configured: wanted, guarded } : undefined };
}

/** Which branches are protected: in this clone or, with `among`, in the repository that receives a push. */
export async function readProtection(
  reader: RepoReader,
  fallbacks: readonly TreeId[],
  among?: Pick<Branches, "all" | "defaults">,
): Promise<Protection> {
  const { all, defaults } = among ?? (await reader.branches());
  const protection = await withDefaultBranch(
    reader,
    await configuredPatterns(reader, defaults, fallbacks, all),
    all,
    defaults,
  );
  // A clone or a fork may have only topic branches. Only a server can tell that a protected branch is missing.
  const isUnknown = protection.missingBranch?.guarded === undefined && reader.repository.hasWorkingTree;
  return isUnknown ? { ...protection, missingBranch: undefined } : protection;
}

function rankIn(patterns: readonly string[], { name }: Branch): number {
  return patterns.findIndex((pattern) => matchesGlob(pattern, name));
}

/** The branches that match `patterns`, in the order of the patterns. */
export function protectedAmong(branches: readonly Branch[], patterns: readonly string[]): Branch[] {
  return branches
    .filter(({ name }) => isProtected(patterns, name))
    .sort((a, b) => rankIn(patterns, a) - rankIn(patterns, b));
}

async function branchesMissingFewestCommits(
  reader: RepoReader,
  candidates: readonly Branch[],
  ours: readonly string[],
  bases: readonly string[],
): Promise<Branch[]> {
  const commits = unique(candidates.map(({ commit }) => commit));
  if (commits.length > 4 && bases.length === 1) {
    // With one base, all branches that contain it tie, and one git process finds them all.
    const holders = new Set(
      (await reader.findHolders(bases[0] ?? "", ({ commit }) => commits.includes(commit))).map(({ commit }) => commit),
    );
    const holding = candidates.filter(({ commit }) => holders.has(commit));
    if (holding.length > 0) return holding;
  }
  const counts = await Promise.all(commits.map((commit) => oldHistoryOf(reader.repository).count(ours, [commit])));
  return candidates.filter(({ commit }) => counts[commits.indexOf(commit)] === Math.min(...counts));
}

/** The protected branch that lacks the fewest of our commits; ties go to config order, then to the descendant. */
export async function nearestProtected(
  reader: RepoReader,
  patterns: readonly string[],
  candidates: readonly Branch[],
  ours: readonly string[],
  bases: readonly string[],
): Promise<string | undefined> {
  if (new Set(candidates.map(({ commit }) => commit)).size < 2 || ours.length === 0) return candidates[0]?.commit;
  const nearest = await branchesMissingFewestCommits(reader, candidates, ours, bases);
  const firstRank = Math.min(...nearest.map((branch) => rankIn(patterns, branch)));
  const tied = nearest.filter((branch) => rankIn(patterns, branch) === firstRank).map(({ commit }) => commit);
  const newest = await findNewestCommits(reader.repository, tied);
  return tied.find((commit) => newest.includes(commit));
}

/** The given IDs that a protected branch holds. */
export async function knownLanded(reader: RepoReader, policy: Policy, ids: readonly string[]): Promise<Set<string>> {
  const { all } = await reader.branches();
  const landed = new Set<string>();
  for (const { commit } of protectedAmong(all, (await readProtection(reader, [])).patterns)) {
    const ledger = await reader.ledgerAt(commit, policy);
    for (const id of ids) if (await reader.ledgers.holds(ledger, id)) landed.add(id);
  }
  return landed;
}
