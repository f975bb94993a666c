import { currentBranch } from "../../lib/git/history/branches.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { stagedFiles } from "../../lib/git/worktree/staging.ts";
import type { Edits } from "../../lib/system/write.ts";
import { isProtected } from "../model/config/loosenings.ts";
import { isDerived } from "../model/derived-table.ts";
import { INDEX_NAME, isIndexStale, staleRows } from "../model/ledger/ledger-index.ts";
import type { PlacedEntry } from "../model/ledger/status.ts";
import type { Rulebook } from "../model/rules/rulebook.ts";
import { staleTriggerIndexes } from "../model/rules/trigger-index.ts";
import { type IndexState, loadIndex } from "../store/ledger/load-index.ts";
import type { Project } from "../store/project.ts";
import { loadRules } from "../store/rules/load-rules.ts";
import { readFile, type Snapshot, withEdits } from "../store/snapshot.ts";
import { type Planned, type StagingPlan, writtenAndStaged } from "./run-operation.ts";
export interface StaleFile {
  path: string;
  /** The index rows that differ. A function, because finding them in a large index is slow. */
  rows: () => string[];
  /** The file's current text, for an index. */
  actual?: string;
  /** Undefined where the file should be removed. */
  expected: string | undefined;
  /** False for a file without our header, which is never overwritten. */
  isOurs: boolean;
  isForAgents?: boolean;
}

export interface DerivedOptions {
  only?: "ledger" | "rules";
  /** New entries that the snapshot lacks. Passing them here patches the cached index; an edit would rebuild it. */
  added?: readonly PlacedEntry[];
  /** Treats the ledger's index as stale, whatever its content. */
  isIndexInConflict?: boolean;
}

/** The derived files that are out of date: the ledger's index, the trigger indexes and the agents' files. */
export async function findStaleFiles(
  { policy, agents }: Pick<Project, "policy" | "agents">,
  snapshot: Snapshot,
  { only, added, isIndexInConflict }: DerivedOptions = {},
): Promise<{ stale: StaleFile[]; book: Rulebook | undefined; unreadable: IndexState["unreadable"] }> {
  // Start on the rules first, so that git looks for projects while the ledger is listed.
  const [book, index] = await Promise.all([
    only === "ledger" ? undefined : loadRules(snapshot),
    only === "rules" ? undefined : loadIndex(snapshot, policy.ledger.dir, added),
  ]);
  const stale: StaleFile[] = [];
  if (index && (isIndexInConflict || isIndexStale(index.actual, index.expected)))
    stale.push({ ...index, rows: () => staleRows(index.actual, index.expected), isOurs: isReplaceable(index.actual) });
  for (const file of book ? staleTriggerIndexes(book) : [])
    stale.push({ ...file, rows: () => file.rows, isOurs: isReplaceable(file.actual) });
  for (const [path, expected] of book ? await agents.planFiles(snapshot, book) : [])
    stale.push({ path, expected, rows: () => [], isOurs: true, isForAgents: true });
  return { stale, book, unreadable: index?.unreadable ?? [] };
}

function isReplaceable(text: string | undefined): boolean {
  return text === undefined || isDerived(text);
}

export function editsOf(stale: readonly StaleFile[]): Edits {
  return new Map(stale.filter(({ isOurs }) => isOurs).map(({ path, expected }) => [path, expected]));
}

/** The edits that bring a snapshot's derived files up to date. */
export async function planDerivedFiles(
  project: Pick<Project, "policy" | "agents">,
  snapshot: Snapshot,
  options?: DerivedOptions,
): Promise<Edits> {
  return editsOf((await findStaleFiles(project, snapshot, options)).stale);
}

/** Whether this branch updates the indexes. Under `index: protected`, topic branches don't. */
export async function keepsIndexes({ repository, policy }: Project): Promise<boolean> {
  return policy.ledger.index === "always" || isProtected(policy.branches, (await currentBranch(repository)) ?? "");
}

/** Plans `edits` and the derived files. These are built from the staged files, so no unstaged work reaches a commit. */
export async function planStaged(project: Project, edits: Edits, options: DerivedOptions): Promise<StagingPlan> {
  const { repository, reader, policy, agents } = project;
  const [staged, working] = [withEdits(await reader.loadStaged(), edits), withEdits(reader.workingTree, edits)];
  const isIndexInConflict =
    mergeState(repository).kind !== "plain" &&
    (await stagedFiles(repository, [`${policy.ledger.dir}/${INDEX_NAME}`]))[0]?.inConflict;
  const { stale, book } = await findStaleFiles(project, staged, { ...options, isIndexInConflict });
  const [write, stage] = [new Map(edits), new Map(edits)];
  for (const { path, expected, isOurs, isForAgents } of stale) {
    if (isForAgents) stage.set(path, expected);
    else if (isOurs && isReplaceable(await readFile(working, path)))
      for (const side of [write, stage]) side.set(path, expected);
  }
  if (!book || stage.size === 0) return { write, stage };
  // The user's text in AGENTS.md may differ between the index and the working tree, so edit each copy separately.
  for (const [path, text] of await agents.planFiles(working, book))
    if (stage.has(path) || (text !== undefined && !(await staged.findFile(path)))) write.set(path, text);
  return { write, stage };
}

/** Plans to write and stage `edits`, along with the derived files if this branch updates them. */
export async function planEdits(project: Project, edits: Edits, options: DerivedOptions): Promise<StagingPlan> {
  return (await keepsIndexes(project)) ? planStaged(project, edits, options) : writtenAndStaged(edits);
}

/** Plans to rebuild the derived files from what is staged, and stage them. The result lists the changed paths. */
export async function planRestage(project: Project, options: DerivedOptions): Promise<Planned<string[]>> {
  const plan = await planStaged(project, new Map(), options);
  return { ...plan, result: [...plan.stage.keys()] };
}
