import { type ParseResult, valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { type Branch, type Branches, listBranches, listBranchesContaining } from "../../lib/git/history/branches.ts";
import { type Commit, readCommit } from "../../lib/git/history/commits.ts";
import { listFirstParentSteps, listTouches } from "../../lib/git/history/walk.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { stagedTreeDespiteConflicts } from "../../lib/git/worktree/staging.ts";
import type { Policy } from "../model/config/schema.ts";
import { idOfPath } from "../model/ledger/id.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { readCache, writeCache } from "./cache.ts";
import { type Ledger, Ledgers } from "./ledger/ledgers.ts";
import { type LoadedEntries, loadEntries } from "./ledger/load-entries.ts";
import { Timeline } from "./ledger/timeline.ts";
import { loadConfig } from "./load-config.ts";
import { type GovernedLine, oldHistoryOf } from "./old-history.ts";
import { loadEnforcedRules } from "./rules/load-rules.ts";
import { type Snapshot, treeSnapshot } from "./snapshot.ts";
import { workingSnapshot } from "./working-snapshot.ts";

interface DeletedIdsCache {
  dir: string;
  tips: string[];
  ids: string[];
}

/** Reads one repository for one command. Branches are memoized, so make a new reader after moving one. */
export class RepoReader {
  readonly workingTree: Snapshot;
  readonly ledgers: Ledgers;
  private readonly memory = new Map<string, Promise<unknown>>();
  private readonly treeOfCommit = new Map<string, string>();

  /** `branches` is a listing that the caller has already started. */
  constructor(
    readonly repository: Repository,
    branches?: Promise<Branches>,
  ) {
    if (branches) this.memory.set("branches", branches);
    this.workingTree = workingSnapshot(repository);
    this.ledgers = new Ledgers(repository.trees);
  }

  once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.memory.has(key)) this.memory.set(key, read());
    return this.memory.get(key) as Promise<T>;
  }

  snapshotOf(tree: TreeId): Snapshot {
    return treeSnapshot(this.repository, tree);
  }

  /** Git's index as it is now. */
  async loadStaged(): Promise<Snapshot> {
    return this.snapshotOf(await stagedTreeDespiteConflicts(this.repository));
  }

  configIn(tree: TreeId): Promise<ParseResult<Policy> | undefined> {
    return loadConfig(this.snapshotOf(tree));
  }

  enforcedRulesIn(tree: TreeId, folders: readonly string[]): Promise<AgentDocument[]> {
    return loadEnforcedRules(this.snapshotOf(tree), folders);
  }

  branches(): Promise<Branches> {
    return this.once("branches", () => listBranches(this.repository));
  }

  timeline(tip: string): Promise<Timeline> {
    return this.once(`timeline ${tip}`, async () =>
      Timeline.read(this.repository, tip, (await this.governedLine(tip)).start),
    );
  }

  governedLine(tip: string): Promise<GovernedLine> {
    return this.once(`line ${tip}`, () => oldHistoryOf(this.repository).readGovernedLine(tip));
  }

  /** Whether the commit or any ancestor has a config. Pass `tips` to classify a whole range in the same walk. */
  async isGoverned(commit: string, tips?: readonly string[]): Promise<boolean> {
    return (
      (await this.configIn(await this.treeOf(commit))) !== undefined ||
      oldHistoryOf(this.repository).isGoverned(commit, tips)
    );
  }

  /** This project's branches that pass `isWanted` and contain the commit. */
  async findHolders(commit: string, isWanted: (branch: Branch) => boolean): Promise<Branch[]> {
    return this.findHoldersAmong((await this.branches()).all.filter(isWanted), commit);
  }

  async findHoldersAmong(branches: readonly Branch[], commit: string): Promise<Branch[]> {
    const { repository } = this;
    return listBranchesContaining(
      repository,
      await oldHistoryOf(repository).filterMayContain(branches, commit),
      commit,
    );
  }

  /** Remembers these commits' trees, so that `treeOf` need not ask git. */
  note(commits: readonly Commit[]): void {
    for (const { id, tree } of commits) this.treeOfCommit.set(id, tree);
  }

  async treeOf(commit: string | undefined): Promise<TreeId> {
    if (commit === undefined) return undefined;
    return this.treeOfCommit.get(commit) ?? (await this.once(commit, () => readCommit(this.repository, commit))).tree;
  }

  /** A tree's own config says where its ledger is, since a change may move it. */
  async ledgerIn(tree: TreeId, fallback: Policy): Promise<Ledger> {
    const { dir } = (valueOr(await this.configIn(tree)) ?? fallback).ledger;
    return { dir, root: tree, tree: await this.repository.trees.folder(tree, dir) };
  }

  async ledgerAt(commit: string | undefined, fallback: Policy): Promise<Ledger> {
    return this.ledgerIn(await this.treeOf(commit), fallback);
  }

  entriesIn({ root, dir }: Ledger): Promise<LoadedEntries> {
    return loadEntries(this.snapshotOf(root), dir);
  }

  /** Supplies the result of `findDeletedIds` from an audit, which has already walked the history. */
  noteDeletedIds(tip: string, dir: string, ids: Set<string>): void {
    this.memory.set(`deleted ${tip} ${dir}`, Promise.resolve(ids));
  }

  /**
   * A superset of the IDs ever deleted in `tip`'s governed first-parent history. It is nearly always empty, and then a
   * new entry needs no search of the past. Cached, so that each commit is read only once.
   */
  findDeletedIds(tip: string, dir: string): Promise<Set<string>> {
    return this.once(`deleted ${tip} ${dir}`, async () => {
      const { repository } = this;
      const cached = readCache<DeletedIdsCache>(repository, "deleted-ids")?.head;
      const known = cached?.dir === dir ? cached : { dir, tips: [], ids: [] };
      if (known.tips.includes(tip)) return new Set(known.ids);
      const steps =
        known.tips.length > 0
          ? await listFirstParentSteps(repository, tip, known.tips)
          : (await this.governedLine(tip)).steps;
      const touches = await listTouches(repository, steps, [dir], "D");
      const ids = unique([
        ...known.ids,
        ...touches.flatMap(({ paths }) => paths.flatMap((path) => idOfPath(path) ?? [])),
      ]);
      if (!repository.isShallow)
        writeCache(repository, "deleted-ids", { dir, tips: [tip, ...known.tips].slice(0, 8), ids });
      return new Set(ids);
    });
  }
}
