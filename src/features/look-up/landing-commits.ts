import { spentRfcs } from "../../core/judge/change/rfc-citations.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { isAccepted } from "../../core/model/kernel/rfc.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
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
} from "../../lib/git/history/walk.ts";

interface LandingsCache {
  dir: string;
  tip: string;
  /** Entry IDs, oldest first. `commits[n]` is the commit that added `ids[n]`. */
  ids: string[];
  commits: string[];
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

/** For each entry, the first-parent commit that added it. A cache spares reading any commit twice. */
async function findAddingCommits(
  reader: RepoReader,
  tip: string | undefined,
  dir: string,
  wanted: ReadonlySet<string>,
): Promise<Map<string, string>> {
  if (tip === undefined) return new Map();
  const { repository } = reader;
  const stored = repository.isShallow ? undefined : readCache<LandingsCache>(repository, "landings")?.head;
  const cached =
    stored?.dir === dir && (stored.tip === tip || (await isFirstParentAncestor(repository, tip, stored.tip)))
      ? stored
      : undefined;
  const { ids = [], commits = [] } = cached ?? {};
  if (cached?.tip !== tip) {
    const steps = cached
      ? await listFirstParentSteps(repository, tip, [cached.tip])
      : await listLedgerSteps(reader, tip, dir);
    const touches = await listTouches(repository, steps, [dir], "A");
    for (const { commit, paths } of touches.reverse()) {
      for (const id of paths.flatMap((path) => idOfPath(path) ?? [])) {
        ids.push(id);
        commits.push(commit);
      }
    }
    if (!repository.isShallow && (await reader.isGoverned(tip)))
      writeCache(repository, "landings", { dir, tip, ids, commits });
  }
  const landings = new Map<string, string>();
  ids.forEach((id, at) => {
    if (wanted.has(id) && !landings.has(id)) landings.set(id, commits[at] ?? "");
  });
  return landings;
}

function toLandingCommit({ id, time, subject, parents }: Commit): LandingCommit {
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
  const wanted = new Set(entries.map(({ id }) => id));
  const commitOf = await findAddingCommits(reader, await findMainTip(reader, policy), policy.ledger.dir, wanted);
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
