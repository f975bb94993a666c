import { join } from "node:path";
import { spentRfcs } from "../../core/judge/change/rfc-citations.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { isAccepted } from "../../core/model/kernel/rfc.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import type { Arrival, Arrivals } from "../../core/model/ledger/order.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit } from "../../core/model/public-types.ts";
import { readCache, writeCache } from "../../core/store/cache.ts";
import { type LoadedRfc, loadRfcs } from "../../core/store/load-rfcs.ts";
import type { Project } from "../../core/store/project.ts";
import { protectedAmong } from "../../core/store/protected-branches.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { dataWithoutSecrets, withoutSecrets } from "../../lib/base/secrets.ts";
import { isoDay } from "../../lib/base/text.ts";
import { type Commit, describeCommits, findCommit, findNewestCommits } from "../../lib/git/history/commits.ts";
import {
  isFirstParentAncestor,
  listFirstParentSteps,
  listTouches,
  type StepLinks,
  type Touch,
} from "../../lib/git/history/walk.ts";
import { readStat } from "../../lib/system/read.ts";

interface LandingsCache {
  dir: string;
  tip: string;
  /** Entry IDs, oldest first. `commits[n]` is the step that landed `ids[n]`, and `ranks[n]` its place in that order. */
  ids: string[];
  commits: string[];
  ranks: number[];
}

/** The tip of the checked-out branch if it is protected, else of the first protected branch, else HEAD. */
export async function findMainTip(reader: RepoReader, policy: Policy): Promise<string | undefined> {
  const { all, current } = await reader.branches();
  const branches = protectedAmong(all, policy.branches);
  const name = branches.find((branch) => branch.name === current)?.name ?? branches[0]?.name;
  const tips = branches.filter((branch) => branch.name === name).map(({ commit }) => commit);
  const newest = await findNewestCommits(reader.repository, tips);
  return tips.find((tip) => newest.includes(tip)) ?? (await findCommit(reader.repository, "HEAD"))?.id;
}

/** First-parent commits since Ledgerline was adopted, or all of them if the ledger had entries before that. */
async function listLedgerSteps(reader: RepoReader, tip: string, dir: string): Promise<StepLinks[]> {
  const { repository } = reader;
  const { steps, start } = await reader.governedLine(tip);
  const names = await repository.trees.files(await repository.trees.folder(await reader.treeOf(start), dir));
  return names.some(({ path }) => idOfPath(path)) ? listFirstParentSteps(repository, tip, []) : steps;
}

function idsOf({ paths }: Touch): string[] {
  return paths.flatMap((path) => idOfPath(path) ?? []);
}

/** Where one merge lands several entries, numbers them by the commits of its branch that added them. */
async function rankWithinMerges(
  reader: RepoReader,
  tip: string,
  dir: string,
  merges: readonly string[],
): Promise<Map<string, number>> {
  if (merges.length === 0) return new Map();
  const timeline = await reader.timeline(tip);
  const work = merges.flatMap((id) => timeline.stepOf(id)?.commits ?? []).filter(({ parents }) => parents.length < 2);
  const touches = await listTouches(reader.repository, work, [dir], "A");
  return new Map(touches.flatMap((touch, at) => idsOf(touch).map((id) => [id, -1 - at] as const)));
}

/** The entries that the first-parent commits of `tip` added. A cache spares reading any commit twice. */
async function loadLandings(reader: RepoReader, tip: string, dir: string): Promise<LandingsCache> {
  const { repository } = reader;
  const stored = repository.isShallow ? undefined : readCache<LandingsCache>(repository, "arrivals")?.head;
  if (stored?.dir === dir && stored.tip === tip) return stored;
  const cached = stored?.dir === dir && (await isFirstParentAncestor(repository, tip, stored.tip)) ? stored : undefined;
  const { ids = [], commits = [], ranks = [] } = cached ?? {};
  const steps = cached
    ? await listFirstParentSteps(repository, tip, [cached.tip])
    : await listLedgerSteps(reader, tip, dir);
  const touches = (await listTouches(repository, steps, [dir], "A")).reverse();
  const merges = new Set(steps.filter(({ parents }) => parents.length > 1).map(({ id }) => id));
  const crowded = touches.filter((touch) => merges.has(touch.commit) && idsOf(touch).length > 1);
  const inner = await rankWithinMerges(
    reader,
    tip,
    dir,
    crowded.map(({ commit }) => commit),
  );
  const placeOf = (id: string): number => inner.get(id) ?? 0;
  for (const touch of touches) {
    for (const id of idsOf(touch).sort((a, b) => placeOf(a) - placeOf(b))) {
      const isTogether = commits.at(-1) === touch.commit && placeOf(ids.at(-1) ?? "") === placeOf(id);
      ranks.push((ranks.at(-1) ?? 0) + (isTogether ? 0 : 1));
      ids.push(id);
      commits.push(touch.commit);
    }
  }
  const landings = { dir, tip, ids, commits, ranks };
  if (!repository.isShallow && (await reader.isGoverned(tip))) writeCache(repository, "arrivals", landings);
  return landings;
}

function findLanded(reader: RepoReader, policy: Policy): Promise<Arrivals> {
  return reader.once("landed entries", async () => {
    const tip = await findMainTip(reader, policy);
    const arrivals = new Map<string, Arrival>();
    if (tip === undefined) return arrivals;
    const { ids, commits, ranks } = await loadLandings(reader, tip, policy.ledger.dir);
    ids.forEach((id, at) => {
      if (!arrivals.has(id)) arrivals.set(id, { rank: ranks[at], landedIn: commits[at] });
    });
    return arrivals;
  });
}

/** The order in which entries came: those that have landed, then this branch's commits, then the uncommitted files. */
export async function findArrivals(project: Project, entries: readonly ListedEntry[]): Promise<Arrivals> {
  const { repository, reader, policy } = project;
  const { dir } = policy.ledger;
  const landed = await findLanded(reader, policy);
  const drafts = entries.filter(({ id }) => !landed.has(id) && !packOfId(id));
  if (drafts.length === 0) return landed;
  const arrivals = new Map(landed);
  const [head, tip] = await Promise.all([findCommit(repository, "HEAD"), findMainTip(reader, policy)]);
  const own = head && tip && head.id !== tip ? await listFirstParentSteps(repository, head.id, [tip]) : [];
  let rank = Math.max(landed.size, [...landed.values()].at(-1)?.rank ?? 0);
  for (const touch of (await listTouches(repository, own, [dir], "A")).reverse()) {
    rank++;
    for (const id of idsOf(touch)) if (!arrivals.has(id)) arrivals.set(id, { rank });
  }
  for (const { id, path } of drafts)
    if (!arrivals.has(id))
      arrivals.set(id, { writtenAt: Number(readStat(join(repository.root, dir, path))?.mtimeMs ?? 0) });
  return arrivals;
}

export function toLandingCommit({ id, time, subject, parents }: Commit): LandingCommit {
  return {
    commit: id,
    date: isoDay(new Date(time * 1000)),
    subject: withoutSecrets(subject),
    isMerge: parents.length > 1,
  };
}

/** The commit that landed each entry. Omits entries that have not landed, or landed before a shallow clone begins. */
export async function findLandingCommits(
  project: Project,
  entries: readonly { id: string }[],
): Promise<Map<string, LandingCommit>> {
  const { repository, reader, policy } = project;
  if (entries.length === 0) return new Map();
  const arrivals = await findLanded(reader, policy);
  const commitOf = new Map<string, string>();
  for (const { id } of entries) {
    const commit = arrivals.get(id)?.landedIn;
    if (commit !== undefined) commitOf.set(id, commit);
  }
  const commits = (await describeCommits(repository, [...commitOf.values()])).filter(
    ({ parents }) => parents.length > 0 || !repository.isShallow,
  );
  const landings = new Map(commits.map((commit) => [commit.id, toLandingCommit(commit)]));
  return new Map(
    [...commitOf].flatMap(([id, commit]) => {
      const landing = landings.get(commit);
      return landing ? [[id, landing] as const] : [];
    }),
  );
}

export type RfcHistory = LoadedRfc & { landed: LandingCommit | undefined };

/** The working tree's RFCs, each with the landed commit that used it to change the kernel. */
export async function loadRfcHistories({ repository, reader, policy }: Project): Promise<RfcHistory[]> {
  const rfcs = dataWithoutSecrets(await loadRfcs(reader.workingTree, policy));
  const tip = rfcs.some(isAccepted) && !repository.isShallow ? await findMainTip(reader, policy) : undefined;
  const spent = tip === undefined ? new Map<number, string>() : await spentRfcs(reader, policy, tip);
  const landings = (await describeCommits(repository, [...spent.values()])).map(toLandingCommit);
  return rfcs.map((rfc) => ({ ...rfc, landed: landings.find(({ commit }) => commit === spent.get(rfc.number)) }));
}
