import { loadWatched, loadWatchedAtTip, type Watched } from "../../core/judge/watched.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { readCache, writeCache } from "../../core/store/cache.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { projectsAmong } from "../../core/store/snapshot.ts";
import { Failure } from "../../lib/base/errors.ts";
import { unique } from "../../lib/base/text.ts";
import { shellPatternsOf } from "../../lib/formats/globs/shell-pattern.ts";
import type { TreeId } from "../../lib/git/trees.ts";

/** What is watched, in the form that hooks/launch.sh can match. */
interface WatchedPatterns {
  patterns: string[];
  /** Under `merges.style: squash`, a commit on a protected branch stands for a merge. */
  squashes: boolean;
}

interface WatchedCache {
  build: string;
  /** The last tree that was read, and a superset of its projects. */
  tree: string;
  projects: string[];
  /** Many branches share an answer, so `places` maps each commit to an index in `answers`. */
  answers: WatchedPatterns[];
  places: [commit: string, place: number][];
}

const CACHE = "working-watched";

/** The most new branch tips read in one commit, so that many release branches don't make one commit slow. */
const MOST_NEW_TIPS = 8;

/** Comparing with a known tree is far cheaper than listing a whole one. */
async function findProjects(reader: RepoReader, tree: TreeId, known?: WatchedCache): Promise<string[]> {
  try {
    const differences = known && (await reader.repository.trees.differences(known.tree, tree));
    if (differences) return unique([...known.projects, ...projectsAmong(differences.map(({ path }) => path))]);
  } catch (error) {
    // Git has pruned the cached tree, so list this one in full.
    if (!(error instanceof Failure)) throw error;
  }
  return reader.snapshotOf(tree).findProjects();
}

function patternsOf({ globs, policy }: Watched): WatchedPatterns {
  return { patterns: shellPatternsOf(globs), squashes: policy.merges.style === "squash" };
}

/** What is watched under a tree's own policy and rules, and under those of each tip. Undefined until all are known. */
export async function loadWatchedPatterns(
  reader: RepoReader,
  build: string,
  { tree, policy }: { tree: string; policy: Policy },
  tips: readonly string[],
): Promise<WatchedPatterns[] | undefined> {
  const cached = readCache<WatchedCache>(reader.repository, CACHE)?.head;
  const known = cached?.build === build ? cached : undefined;
  const projects = await findProjects(reader, tree, known);
  const here = { build, tree, projects, answers: [], places: [] };
  const byTip = new Map<string, WatchedPatterns>();
  for (const [tip, place] of known?.places ?? []) {
    const answer = known?.answers[place];
    if (answer && tips.includes(tip)) byTip.set(tip, answer);
  }
  for (const tip of tips.filter((one) => !byTip.has(one)).slice(0, MOST_NEW_TIPS)) {
    const watched = await loadWatchedAtTip(reader, tip, policy, (tipTree) => findProjects(reader, tipTree, here));
    byTip.set(tip, patternsOf(watched));
  }
  const texts = unique([...byTip.values()].map((answer) => JSON.stringify(answer)));
  const answers = texts.map((text): WatchedPatterns => JSON.parse(text));
  const places = [...byTip].map(([tip, answer]) => [tip, texts.indexOf(JSON.stringify(answer))]);
  writeCache(reader.repository, CACHE, { ...here, answers, places });
  if (byTip.size < tips.length) return undefined;
  return [patternsOf(await loadWatched(reader, { tree, policy, projects })), ...answers];
}
