import { Ancestry } from "../../../lib/git/history/ancestry.ts";
import { type Commit, readCommit } from "../../../lib/git/history/commits.ts";
import { listTouches, type Touch } from "../../../lib/git/history/walk.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { Settlements } from "../../model/ledger/settlement.ts";
import { oldHistoryOf } from "../old-history.ts";

/** One commit of the first-parent history, with all the commits that it merged. */
export interface HistoryStep {
  commit: Commit;
  /** In topological order, children first. */
  commits: Commit[];
}

/** A branch's history since it adopted Ledgerline. Only an audit, a kernel change or a refusal needs to read it. */
export class Timeline {
  /** Oldest first. */
  readonly steps: HistoryStep[];
  readonly settlements: Settlements;
  private readonly stepNumbers: Map<string, number>;
  private readonly touched = new Map<string, Promise<Touch[]>>();

  private constructor(
    private readonly repository: Repository,
    readonly tip: string,
    /** The last first-parent commit before the adoption. Everything older is treated as part of it. */
    readonly start: string | undefined,
    readonly commits: Commit[],
  ) {
    const ancestry = new Ancestry(commits);
    this.steps = ancestry
      .firstParentLine(tip)
      .reverse()
      .map((commit) => ({ commit, commits: [] }));
    this.stepNumbers = new Map(this.steps.map(({ commit }, number) => [commit.id, number]));
    // A commit belongs to the oldest step that reaches it, and children come first in the list.
    for (const commit of commits) {
      const number = this.stepNumber(commit.id);
      this.steps[number]?.commits.push(commit);
      for (const parent of commit.parents)
        if (start === undefined || ancestry.get(parent))
          this.stepNumbers.set(parent, Math.min(number, this.stepNumbers.get(parent) ?? number));
    }
    this.settlements = new Settlements(commits);
  }

  static async read(repository: Repository, tip: string, start: string | undefined): Promise<Timeline> {
    const before = start === undefined ? [] : [start];
    const { commits } = await oldHistoryOf(repository).listRange([tip], before, before);
    return new Timeline(repository, tip, start, commits);
  }

  /** The index of the step in which a commit landed; -1 if it hasn't landed, or landed before the adoption. */
  stepNumber(commit: string): number {
    return this.stepNumbers.get(commit) ?? -1;
  }

  stepOf(commit: string): HistoryStep | undefined {
    return this.steps[this.stepNumber(commit)];
  }

  /** The steps up to and including `until` that changed `paths`, newest first. `start` counts as adding its files. */
  async touches(paths: readonly string[], until: string): Promise<Touch[]> {
    const key = paths.join("\0");
    const touches = this.touched.get(key) ?? this.readTouches(paths);
    this.touched.set(key, touches);
    const last = this.stepNumber(until);
    return (await touches).filter(({ commit }) => this.stepNumber(commit) <= last);
  }

  private async readTouches(paths: readonly string[]): Promise<Touch[]> {
    const { repository, start } = this;
    const touches = await listTouches(repository, this.steps.map(({ commit }) => commit).reverse(), paths);
    if (start === undefined) return touches;
    const { trees } = repository;
    const { tree } = await readCommit(repository, start);
    const held = paths.map(async (path) => {
      if (await trees.file(tree, path)) return [path];
      return (await trees.files(await trees.folder(tree, path))).map((file) => `${path}/${file.path}`);
    });
    const files = (await Promise.all(held)).flat();
    return files.length > 0 ? [...touches, { commit: start, paths: files }] : touches;
  }
}
