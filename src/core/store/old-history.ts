import { Failure } from "../../lib/base/errors.ts";
import { listBranches } from "../../lib/git/history/branches.ts";
import { isTreelessClone } from "../../lib/git/history/commit-changes.ts";
import { CommitGraph, type CommitLinks, inDateOrder } from "../../lib/git/history/commit-graph.ts";
import {
  type Commit,
  countMissing,
  describeCommits,
  findNewestCommits,
  listCommits,
  readCommit,
} from "../../lib/git/history/commits.ts";
import { listTouches, type StepLinks, walkUntilKnown } from "../../lib/git/history/walk.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import { readCache, writeCache } from "./cache.ts";

/** The part of a first-parent history since Ledgerline was adopted. */
export interface GovernedLine {
  /** Newest first. */
  steps: StepLinks[];
  /** The last commit before the adoption. Undefined if the root commit already had a config. */
  start: string | undefined;
}

/** Below this many commits, git's walk takes no longer than its start-up, so a cache gains nothing. */
const LONG_WALK = 256;

/**
 * Tells governed commits from old ones. A commit is governed if it or any ancestor has a config, and otherwise old.
 * Showing that a commit is old takes a walk to the root, so old commits and their parents are cached. Both facts follow
 * from the commit's id, so rewriting history can't make the cache wrong.
 */
export class OldHistory {
  private loaded: CommitGraph | undefined;
  /** The commits of the graph that are governed. */
  private readonly governed = new Set<string>();
  private learning: Promise<unknown> = Promise.resolve();

  constructor(private readonly repository: Repository) {}

  /** Adds these commits and their ancestors to the graph, and works out which are governed. */
  learn(tips: readonly string[]): Promise<void> {
    const learned = this.learning.then(() => this.readUnknown(tips));
    this.learning = learned.catch(() => {});
    return learned;
  }

  /** Whether `commit` is governed. Pass `tips` that reach it to classify all their commits in the same walk. */
  async isGoverned(commit: string, tips: readonly string[] = [commit]): Promise<boolean> {
    if (!this.graph.has(commit)) await this.learn([...tips, commit]);
    return this.governed.has(commit);
  }

  async readGovernedLine(tip: string): Promise<GovernedLine> {
    const isOld = (id: string): boolean => this.graph.has(id) && !this.governed.has(id);
    const { commits } = await walkUntilKnown(this.repository, [tip], isOld, "first-parent");
    const oldest = commits.at(-1);
    if (oldest && !(await this.haveConfig([oldest.id]))) await this.learn([tip]);
    const steps = commits.filter(({ id }) => !isOld(id));
    return { steps, start: steps.length > 0 ? steps.at(-1)?.parents[0] : tip };
  }

  /** Drops the items whose commit can't contain `commit`: an old commit never has a governed ancestor. */
  async filterMayContain<T extends { commit: string }>(items: readonly T[], commit: string): Promise<T[]> {
    const hasConfig = await Promise.all(items.map((item) => this.haveConfig([item.commit])));
    const lacking = items.filter((_, at) => !hasConfig[at]).map((item) => item.commit);
    if (lacking.length === 0 || !(await this.haveConfig([commit]))) return [...items];
    await this.learn(lacking);
    return items.filter((item, at) => hasConfig[at] || this.governed.has(item.commit));
  }

  /**
   * Like `listCommits`, but uses the cached graph to avoid a long walk through old history. `findBases` returns the
   * newest ancestors that lie outside the range.
   */
  async listRange(
    tips: readonly string[],
    excluded: readonly string[],
    suspects = tips,
  ): Promise<{ commits: Commit[]; findBases: () => Promise<string[]> }> {
    const { repository } = this;
    const isEmpty = tips.every((tip) => excluded.includes(tip));
    const graph = isEmpty ? undefined : await this.loadIfOld(suspects, [...tips, ...excluded]);
    const commits = graph
      ? inDateOrder(await describeCommits(repository, graph.between(tips, excluded)), tips)
      : await listCommits(repository, tips, excluded);
    const findBases = async (): Promise<string[]> => {
      const inside = new Set(commits.map(({ id }) => id));
      const edge = [...tips, ...commits.flatMap(({ parents }) => parents)].filter((id) => !inside.has(id));
      return graph ? graph.newest(edge) : findNewestCommits(repository, edge);
    };
    return { commits, findBases };
  }

  /** How many commits are reachable from `tips` but not from `excluded`. */
  async count(tips: readonly string[], excluded: readonly string[]): Promise<number> {
    const all = [...tips, ...excluded];
    const graph = await this.loadIfOld(all, all);
    return graph ? graph.countBetween(tips, excluded) : countMissing(this.repository, tips, excluded);
  }

  /** A graph that covers `all`, if one of `suspects` may lie in a long old history. Otherwise git is as fast. */
  private async loadIfOld(suspects: readonly string[], all: readonly string[]): Promise<CommitGraph | undefined> {
    if (!this.isWhole || (await this.haveConfig(suspects))) return undefined;
    await this.learn(suspects);
    if (this.graph.size - this.governed.size < LONG_WALK) return undefined;
    await this.learn(all);
    return this.graph;
  }

  /** A shallow clone hides the parents of its oldest commits. */
  private get isWhole(): boolean {
    return !this.repository.isShallow;
  }

  private get graph(): CommitGraph {
    this.loaded ??= new CommitGraph(
      this.isWhole ? readCache(this.repository, "old-history")?.bytes.toString("latin1") : "",
    );
    return this.loaded;
  }

  private async haveConfig(commits: readonly string[]): Promise<boolean> {
    const { repository } = this;
    const configs = commits.map((id) =>
      repository.once(`has config ${id}`, async () =>
        repository.trees.file((await readCommit(repository, id)).tree, CONFIG_PATH),
      ),
    );
    return (await Promise.all(configs)).every(Boolean);
  }

  private async readUnknown(tips: readonly string[]): Promise<void> {
    const { repository, graph, governed } = this;
    const { commits, walked } = await walkUntilKnown(repository, tips, (id) => graph.has(id));
    const oldestFirst = inDateOrder(commits, tips).reverse();
    const inherits = ({ id, parents }: CommitLinks): boolean => {
      if (parents.some((parent) => governed.has(parent))) governed.add(id);
      return governed.has(id);
    };
    // Descendants of a governed commit need no diff. Batches grow, so an early adoption is found cheaply.
    for (let at = 0; at < oldestFirst.length; at = at * 16 + LONG_WALK) {
      const batch = oldestFirst.slice(at, at * 16 + LONG_WALK).filter((commit) => !inherits(commit));
      for (const { commit } of await listTouches(repository, batch, [CONFIG_PATH])) governed.add(commit);
      batch.forEach(inherits);
    }
    for (const commit of oldestFirst) graph.add(commit);
    if (walked >= LONG_WALK && this.isWhole && commits.some(({ id }) => !governed.has(id)))
      writeCache(repository, "old-history", {}, graph.pack(governed));
  }
}

const histories = new WeakMap<Repository, OldHistory>();

export function oldHistoryOf(repository: Repository): OldHistory {
  const history = histories.get(repository) ?? new OldHistory(repository);
  histories.set(repository, history);
  return history;
}

/** Fills the cache at install, so that no hook has to. Skipped in a treeless clone, which would fetch every tree. */
export async function learnOldHistory(repository: Repository): Promise<void> {
  try {
    const [{ all }, lacksTrees] = await Promise.all([listBranches(repository), isTreelessClone(repository)]);
    if (!lacksTrees && !repository.isShallow) await oldHistoryOf(repository).learn(all.map(({ commit }) => commit));
  } catch (error) {
    // Damage in some old branch is no reason to fail an install.
    if (!(error instanceof Failure)) throw error;
  }
}
