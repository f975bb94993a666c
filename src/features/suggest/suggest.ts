import type { LandingEvidence, Suggestion } from "../../core/checks/wording/evidence.ts";
import { resolveRange } from "../../core/gates/range.ts";
import { checkoutScope, type StagedScope } from "../../core/gates/staged.ts";
import { DEFAULT_POLICY } from "../../core/model/config/policy.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import { type PlacedEntry, withStatus } from "../../core/model/ledger/status.ts";
import { listEntryFiles, loadEntries } from "../../core/store/ledger/load-entries.ts";
import { invalidConfig, loadConfig } from "../../core/store/load-config.ts";
import type { Project } from "../../core/store/project.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import type { Snapshot, SnapshotFile } from "../../core/store/snapshot.ts";
import { Failure } from "../../lib/base/errors.ts";
import { findCommit, resolveRevision } from "../../lib/git/history/commits.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { answeredByMerges, countCitedBy, namedCommitTest } from "./coverage.ts";
import { findSignalledCommits, type SuggestRange } from "./signalled-commits.ts";
import { incidentsBefore, rankSuggestions, withoutEvidence } from "./suggestion.ts";

export interface FoundSuggestions {
  suggestions: Suggestion[];
  commitCount: number;
  /** Notes on what could not be read, because of a shallow or partial clone or a limit. */
  unseen: string[];
}

/** The most suggestions, and the most earlier incidents, that a merge or a report shows. */
const MOST_SHOWN = 3;
const FEW_SUSPECTS = 20;

/** The entries of all the snapshots, and their texts. A file that several share is read once. */
async function loadLedgers(
  snapshots: readonly Snapshot[],
  dir: string,
): Promise<{ entries: PlacedEntry[]; texts: string[] }> {
  const entries = new Map<string, PlacedEntry>();
  const files = new Map<unknown, SnapshotFile>();
  for (const snapshot of snapshots) {
    const listing = await snapshot.listFolder(dir);
    for (const entry of (await loadEntries(snapshot, listing)).entries) entries.set(entry.id, entry);
    for (const file of await listEntryFiles(listing))
      files.set((snapshot.source === "git" && file.version) || file, file);
  }
  const texts = await Promise.all([...files.values()].map(async ({ read }) => (await read()) ?? ""));
  return { entries: [...entries.values()], texts };
}

/** `snapshots` hold the entries that may already record a commit. They are read only if there is a suggestion. */
async function findSuggestions(
  repository: Repository,
  range: SuggestRange,
  snapshots: readonly Snapshot[],
  { ledger: { dir } }: Policy,
  onProgress: (step: string) => void = () => {},
): Promise<FoundSuggestions & { entries: PlacedEntry[] }> {
  const { commits, suspects, unseen } = await findSignalledCommits(repository, range, onProgress);
  const touchesEntry = (path: string): boolean => path.startsWith(`${dir}/`) && idOfPath(path) !== undefined;
  const ranked = rankSuggestions(suspects.filter(({ paths }) => !paths.some(touchesEntry)));
  if (ranked.length === 0) return { suggestions: [], commitCount: commits.length, unseen, entries: [] };

  const { entries, texts } = await loadLedgers(snapshots, dir);
  // For a few suspects, a plain search leaves out nearly every text, which is far quicker than reading each for ids.
  const mayName = (text: string): boolean =>
    ranked.length > FEW_SUSPECTS || ranked.some(({ commit }) => text.includes(commit.slice(0, 7)));
  const isNamed = namedCommitTest(texts.filter(mayName).map(withoutEvidence));
  // Matched by date and title, since a rebase or a cherry-pick changes a commit's id but keeps those.
  const recorded = new Set(entries.map(({ date, title }) => `${date} ${title}`));
  const citing = new Set(commits.filter((commit) => countCitedBy(commit) > 0).map(({ id }) => id));
  const answered = answeredByMerges(commits, new Set(ranked.map(({ commit }) => commit)));
  for (const { commit, date, title } of ranked)
    if (citing.has(commit) || answered.has(commit) || isNamed(commit)) recorded.add(`${date} ${title}`);
  // Adding each suggestion to `recorded` lists a fix once, however often it was cherry-picked.
  const suggestions = ranked.filter(
    ({ date, title }) => !recorded.has(`${date} ${title}`) && recorded.add(`${date} ${title}`),
  );
  return { suggestions, commitCount: commits.length, unseen, entries };
}

/** Suggestions for a range, or for all of HEAD's history. Needs no config, so a team can try it before installing. */
export async function suggest(
  repository: Repository,
  typedRange: string | undefined,
  onProgress?: (step: string) => void,
): Promise<FoundSuggestions> {
  const reader = new RepoReader(repository);
  const range = typedRange === undefined ? undefined : await resolveRange(repository, typedRange);
  const head = await findCommit(repository, "HEAD");
  const tip = range?.to ?? head?.id;
  const own = repository.hasWorkingTree ? reader.workingTree : reader.snapshotOf(head?.tree);
  const snapshots = tip === head?.id ? [own] : [own, reader.snapshotOf(await reader.treeOf(tip))];
  const config = await loadConfig(own);
  if (config?.ok === false) throw invalidConfig(config.problem);
  const policy = config?.value ?? DEFAULT_POLICY;
  const revisions = { tips: tip === undefined ? [] : [tip], excluded: range ? [range.from] : [] };
  return findSuggestions(repository, revisions, snapshots, policy, onProgress);
}

/** The best suggestions for what is landing, and the earlier incidents on their paths. */
export async function findLandingEvidence(
  { repository, policy }: Pick<Project, "repository" | "policy">,
  range: SuggestRange,
  snapshots: readonly Snapshot[],
): Promise<LandingEvidence> {
  try {
    const found = await findSuggestions(repository, range, snapshots, policy);
    const suggestions = found.suggestions.slice(0, MOST_SHOWN);
    const earlier = incidentsBefore(suggestions, withStatus(found.entries));
    const earlierIncidents = earlier.slice(0, MOST_SHOWN).map(({ id, date, title }) => ({ id, date, title }));
    return { suggestions, earlierIncidents };
  } catch (error) {
    // Evidence is advice: a history that git can't read must not hide a verdict, or stop a merge.
    if (error instanceof Failure) return { suggestions: [], earlierIncidents: [] };
    throw error;
  }
}

/** The evidence for the merge or squash that is being committed. */
export function findPendingEvidence(
  project: Project,
  { merge, landed, result }: StagedScope,
): Promise<LandingEvidence> {
  const tips = merge.kind === "squash" ? merge.squashed : result.parents.slice(1);
  const excluded = [...landed, ...result.parents.slice(0, 1)];
  return findLandingEvidence(project, { tips, excluded }, [project.reader.snapshotOf(result.tree)]);
}

/** The evidence for a branch that is about to be merged. */
export async function findBranchEvidence(project: Project, branch: string): Promise<LandingEvidence> {
  const { repository, reader } = project;
  const [tip, { landed, parents }] = await Promise.all([resolveRevision(repository, branch), checkoutScope(reader)]);
  const snapshots = [reader.workingTree, reader.snapshotOf(await reader.treeOf(tip))];
  return findLandingEvidence(project, { tips: [tip], excluded: [...landed, ...parents] }, snapshots);
}
