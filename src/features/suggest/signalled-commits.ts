import { counted, unique } from "../../lib/base/text.ts";
import {
  type ChangedBlob,
  isPartialClone,
  type LoggedCommit,
  listChangedBlobs,
  listMessages,
  listPresentObjects,
  readChangedLines,
} from "../../lib/git/history/commit-changes.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { countRewritten, pairsOfFixes, RECENT_SECONDS } from "./rewrites.ts";
import { messageSignals } from "./signals.ts";
import type { SignalledCommit } from "./suggestion.ts";

/** The commits that `tips` reach and `excluded` don't. */
export interface SuggestRange {
  tips: readonly string[];
  excluded: readonly string[];
}

type Suspect = LoggedCommit & SignalledCommit & { files: ChangedBlob[] };

/** Limits on how many commits are diffed, and on how many are read from before the range. */
const MOST_COMPARED = 1500;
const MOST_BEFORE = 1000;

/**
 * The commits whose message suggests an incident. Merges and root commits fix nothing themselves, so they are skipped.
 */
function suspectsAmong(commits: readonly LoggedCommit[]): Suspect[] {
  return commits.flatMap((commit) => {
    const signals = commit.parents.length === 1 && messageSignals(commit.subject, commit.body);
    return signals ? [{ ...commit, signals, paths: [], files: [] }] : [];
  });
}

function isFix({ signals }: Suspect): boolean {
  return !signals.isRevert;
}

/** The fixes from just before a range, which a fix in the range may have rewritten. */
async function listFixesBefore(
  repository: Repository,
  commits: readonly LoggedCommit[],
  fixes: readonly Suspect[],
): Promise<Suspect[]> {
  const inside = new Set(commits.map(({ id }) => id));
  const bases = commits.flatMap(({ parents }) => parents).filter((id) => !inside.has(id));
  if (bases.length === 0 || fixes.length === 0) return [];
  const since = fixes.reduce((oldest, { time }) => Math.min(oldest, time), Infinity) - RECENT_SECONDS;
  return suspectsAmong(await listMessages(repository, bases, [], { since, most: MOST_BEFORE })).filter(isFix);
}

async function keepWithTrees(repository: Repository, suspects: readonly Suspect[]): Promise<Suspect[]> {
  const parents = await Promise.all(suspects.map(({ parents: [id = ""] }) => findCommit(repository, id)));
  const trees = suspects.map(({ tree }, at) => [tree, parents[at]?.tree ?? tree]);
  const present = await listPresentObjects(repository, trees.flat());
  return suspects.filter((_, at) => trees[at]?.every((tree) => present.has(tree)));
}

async function keepWithBlobs(repository: Repository, suspects: readonly Suspect[]): Promise<Suspect[]> {
  const blobsOf = ({ files }: Suspect): string[] => files.flatMap(({ blobs }) => blobs).filter((id) => /[^0]/.test(id));
  const present = await listPresentObjects(repository, suspects.flatMap(blobsOf));
  return suspects.filter((suspect) => blobsOf(suspect).every((id) => present.has(id)));
}

/** Sets each suspect's `files` and `paths`. Returns the suspects whose trees a partial clone lacks. */
async function attachFiles(repository: Repository, suspects: Suspect[], isPartial: boolean): Promise<Suspect[]> {
  const readable = isPartial ? await keepWithTrees(repository, suspects) : suspects;
  const files = await listChangedBlobs(
    repository,
    readable.map(({ id }) => id),
    isPartial,
  );
  for (const suspect of suspects) {
    suspect.files = files.get(suspect.id) ?? [];
    suspect.paths = suspect.files.map(({ path }) => path);
  }
  return suspects.filter(({ id }) => !files.has(id));
}

/**
 * Sets `rewrites` on each fix that undoes lines of a recent one. Compares diffs, not blame. Returns notes on what was
 * skipped.
 */
async function markRewrites(
  repository: Repository,
  own: readonly Suspect[],
  before: readonly Suspect[],
  isPartial: boolean,
): Promise<string[]> {
  const isOwn = new Set(own);
  const pairs = pairsOfFixes([...own, ...before]).filter(({ later }) => isOwn.has(later));
  const wanted = unique(pairs.flatMap(({ later, earlier }) => [later, earlier]));
  if (wanted.length === 0) return [];
  const newest = wanted.slice(0, MOST_COMPARED);
  const readable = isPartial ? await keepWithBlobs(repository, newest) : newest;
  const changes = await readChangedLines(
    repository,
    readable.map(({ id }) => id),
  );
  for (const { later, earlier, path } of pairs) {
    const [first, second] = [earlier, later].map(({ files }) =>
      changes.get(files.find((file) => file.path === path)?.blobs.join("..") ?? ""),
    );
    const lines = first && second ? countRewritten(first, second) : 0;
    if (lines > (later.rewrites?.lines ?? 0))
      later.rewrites = { id: earlier.id, subject: earlier.subject, day: earlier.day, path, lines };
  }
  return [
    readable.length < newest.length &&
      `This partial clone lacks the contents of ${counted(newest.length - readable.length, "fix", "fixes")}, so it can't tell whether one rewrites another. A full clone can.`,
    newest.length < wanted.length &&
      `Lines were compared only for the newest ${MOST_COMPARED} fixes that share a file, back to ${newest.at(-1)?.day}. Give a range for older ones.`,
  ].filter((note) => note !== false);
}

/** A range's commits, the ones that look like incidents, and notes on what could not be read. */
export async function findSignalledCommits(
  repository: Repository,
  { tips, excluded }: SuggestRange,
  onProgress: (step: string) => void,
): Promise<{ commits: LoggedCommit[]; suspects: SignalledCommit[]; unseen: string[] }> {
  onProgress("Reading the history…");
  const commits = tips.length === 0 ? [] : await listMessages(repository, tips, excluded);
  const suspects = suspectsAmong(commits);
  const unseen: string[] = [];
  if (repository.isShallow && commits.some(({ parents }) => parents.length === 0))
    unseen.push(
      `This shallow clone ends after ${counted(commits.length, "commit")}, so older ones were not read. To get them: git fetch --unshallow`,
    );
  if (suspects.length === 0) return { commits, suspects, unseen };

  onProgress(`Listing the files of ${suspects.length} of ${counted(commits.length, "commit")}…`);
  const fixes = suspects.filter(isFix);
  const [before, isPartial] = await Promise.all([
    listFixesBefore(repository, commits, fixes),
    isPartialClone(repository),
  ]);
  const unread = new Set(await attachFiles(repository, [...suspects, ...before], isPartial));
  const lacking = suspects.filter((suspect) => unread.has(suspect)).length;
  if (lacking > 0)
    unseen.push(
      `This partial clone lacks the trees of ${counted(lacking, "commit")}, so only their messages were read. A full clone gives their paths too.`,
    );
  onProgress(`Comparing the lines of ${counted(fixes.length, "fix", "fixes")}…`);
  unseen.push(...(await markRewrites(repository, fixes, before, isPartial)));
  // A commit that is known to change no file fixed nothing.
  return { commits, suspects: suspects.filter((one) => one.paths.length > 0 || unread.has(one)), unseen };
}
