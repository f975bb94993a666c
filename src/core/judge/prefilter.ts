import { valueOr } from "../../lib/base/result.ts";
import type { FileDifference, TreeId } from "../../lib/git/trees.ts";
import type { StepSummary } from "../checks/change.ts";
import type { MessageKey } from "../checks/check.ts";
import { type AnyCheck, isWatched } from "../checks/registry.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import { idOfPath } from "../model/ledger/id.ts";
import { INDEX_NAME } from "../model/ledger/ledger-index.ts";
import { type LedgerLine, ledgerLineOf } from "../model/ledger/line.ts";
import type { PlacedEntry } from "../model/ledger/status.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { HistoryStep, Timeline } from "../store/ledger/timeline.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { listDifferencesUnder, rootsOf } from "./change/roots.ts";
import { projectsOfAudit } from "./change/rule-facts.ts";
import type { ChangeContext } from "./change-context.ts";
import { loadWatched, settingFolders } from "./watched.ts";

/*
 * Nearly every step of a history only adds sound entries and cites them, and building its `Change` would triple an
 * audit's time. A step is skipped when, for every check, it touches nothing that the check watches, or the check's own
 * `provesClean` passes it. Every other step goes to the judge, so nothing here knows of any one check.
 */

export interface Partition {
  toJudge: HistoryStep[];
  /** The kind of `Ledger:` line of each skipped step that needs one. */
  lines: LedgerLine["kind"][];
}

/** The policy, rules and watched paths that steps share until one of them changes the config or the rules. */
interface InForce {
  policy: Policy;
  rules: AgentDocument[];
  checks: { check: AnyCheck; globs: string[]; roots: string[] }[];
  /** The files and folders to compare. */
  roots: string[];
}

interface StepDiff {
  step: HistoryStep;
  /** Relative to the ledger folder. */
  ledger: FileDifference[];
  /** Undefined for a root commit, and for a step that has no config or changes it. Those are always judged. */
  comparable?: { inForce: InForce; paths: string[]; keepsSides: boolean };
}

/** Steps that are read together share their round trips to git. */
const STEPS_AT_ONCE = 256;

function topOf(path: string): string {
  return path.split("/", 1)[0] ?? "";
}

function hasKey({ commits, owesLine, isSettled }: StepSummary, key: MessageKey): boolean {
  if (key === "subject" || (key === "ledger-for" && isSettled)) return true;
  return key === "merge" ? owesLine : commits.some(({ fields }) => fields.some((field) => field.key === key));
}

function isCleanFor({ check, globs, roots }: InForce["checks"][number], summary: StepSummary): boolean {
  // Try `provesClean` and the roots first, since both are cheaper than matching globs.
  if (check.provesClean?.(summary)) return true;
  const { messageKeys = [] } = check.watches;
  const isTouched = (path: string): boolean => roots.some((root) => path.startsWith(root)) && isWatched(globs, path);
  return !messageKeys.some((key) => hasKey(summary, key)) && !summary.paths.some(isTouched);
}

async function loadInForce(
  reader: RepoReader,
  tree: TreeId,
  projects: readonly string[],
): Promise<InForce | undefined> {
  const policy = valueOr(await reader.configIn(tree));
  if (!policy) return undefined;
  const { rules, globs, byCheck } = await loadWatched(reader, { tree, policy, projects, isHistory: true });
  const checks = byCheck.map((one) => ({ ...one, roots: rootsOf(one.globs) }));
  const roots = rootsOf([CONFIG_PATH, policy.ledger.dir, ...globs]);
  return { policy, rules, checks, roots };
}

async function keepsEntriesOf(reader: RepoReader, side: string, tree: TreeId, policy: Policy): Promise<boolean> {
  const { trees } = reader.repository;
  const sideTree = await reader.treeOf(side);
  if (sideTree === tree) return true;
  const theirs = await reader.ledgerIn(sideTree, policy);
  const differences = await trees.differences(theirs.tree, await trees.folder(tree, policy.ledger.dir));
  return differences.every(({ after }) => after);
}

/** Reads what one step changes. `tops` are the top-level names under which it changes anything. */
async function readStepDiff(
  { reader, policy: tipPolicy }: ChangeContext,
  step: HistoryStep,
  before: TreeId,
  tops: ReadonlySet<string>,
  loading: Promise<InForce | undefined>,
): Promise<StepDiff> {
  const { trees } = reader.repository;
  const { tree, parents } = step.commit;
  const inForce = await loading;
  const roots = inForce?.roots.filter((root) => root === "" || tops.has(topOf(root))) ?? [];
  const files = await listDifferencesUnder(trees, before, tree, roots);
  const paths = files.map(({ path }) => path);
  if (!inForce || parents.length === 0 || paths.includes(CONFIG_PATH)) {
    const [was, is] = await Promise.all([before, tree].map((one) => reader.ledgerIn(one, tipPolicy)));
    return { step, ledger: await trees.differences(was?.tree, is?.tree) };
  }
  const folder = `${inForce.policy.ledger.dir}/`;
  const ledger = files
    .filter(({ path }) => path.startsWith(folder))
    .map((file) => ({ path: file.path.slice(folder.length), before: file.before, after: file.after }));
  let keepsSides = true;
  for (const side of parents.slice(1)) keepsSides &&= await keepsEntriesOf(reader, side, tree, inForce.policy);
  return { step, ledger, comparable: { inForce, paths, keepsSides } };
}

/** Follows the ledger's IDs through the steps, oldest first. */
class LedgerTally {
  private readonly fileCounts = new Map<string, number>();

  constructor(
    /** The tip's readable entries, keyed by path, mode and blob id. */
    private readonly readable: ReadonlyMap<string, PlacedEntry>,
    readonly deleted: Set<string>,
  ) {}

  readonly holds = (id: string): boolean => (this.fileCounts.get(id) ?? 0) > 0;

  /** Records a step's changes to the ledger, and returns its `StepSummary.newEntries`. */
  apply(differences: readonly FileDifference[]): PlacedEntry[] | undefined {
    for (const { path, before, after } of differences) {
      const id = idOfPath(path);
      if (id === undefined) continue;
      this.fileCounts.set(id, (this.fileCounts.get(id) ?? 0) + (after ? 1 : 0) - (before ? 1 : 0));
      if (!after) this.deleted.add(id);
    }
    const added = differences
      .filter(({ path }) => path !== INDEX_NAME)
      .map(({ path, before, after }) =>
        before ? undefined : this.readable.get(`${path} ${after?.mode} ${after?.objectId}`),
      );
    const isNew = (entry: PlacedEntry | undefined): entry is PlacedEntry =>
      entry !== undefined && this.fileCounts.get(entry.id) === 1 && !this.deleted.has(entry.id);
    return added.every(isNew) ? added : undefined;
  }
}

async function loadTally({ reader, policy, ledgers }: ChangeContext, start: string | undefined): Promise<LedgerTally> {
  const { trees } = reader.repository;
  const [files, { entries }, deleted, first] = await Promise.all([
    trees.files(ledgers.result.tree),
    reader.entriesIn(ledgers.result),
    start === undefined ? [] : reader.findDeletedIds(start, ledgers.result.dir),
    reader.ledgerAt(start, policy),
  ]);
  const blobs = new Map(files.map(({ path, mode, objectId }) => [path, `${path} ${mode} ${objectId}`]));
  const tally = new LedgerTally(
    new Map(entries.map((entry) => [blobs.get(entry.path) ?? "", entry])),
    new Set(deleted),
  );
  tally.apply(await trees.differences(undefined, first.tree));
  return tally;
}

/** Splits the steps into those to judge and those that can be skipped. They end at the tip, whose context is `now`. */
export async function partitionCommits(
  now: ChangeContext,
  timeline: Timeline,
  steps: readonly HistoryStep[],
  onProgress: (done: number) => void,
): Promise<Partition> {
  const { reader } = now;
  const { trees } = reader.repository;
  const start = steps[0]?.commit.parents[0];
  reader.note(
    timeline.steps.flatMap(({ commit, commits }) => [
      commit,
      ...commits.filter(({ id }) => commit.parents.includes(id)),
    ]),
  );
  const [tally, projects] = await Promise.all([loadTally(now, start), projectsOfAudit(now, timeline.tip)]);
  const partition: Partition = { toJudge: [], lines: [] };

  const place = ({ step, ledger, comparable }: StepDiff): void => {
    const newEntries = tally.apply(ledger);
    if (!comparable) return void partition.toJudge.push(step);
    const { commit, commits } = step;
    const {
      paths,
      keepsSides,
      inForce: { policy, rules, checks },
    } = comparable;
    const owesLine = commit.parents.length > 1 || policy.merges.style === "squash";
    const isSettled = commits.some(({ id }) => timeline.settlements.lineFor(id));
    const summary = { policy, rules, paths, commits, owesLine, isSettled, newEntries, keepsSides, holds: tally.holds };
    if (!checks.every((check) => isCleanFor(check, summary))) return void partition.toJudge.push(step);
    const line = owesLine && ledgerLineOf(commit.fields);
    if (line) partition.lines.push(line.kind);
  };

  const settingTops = settingFolders(projects).map(topOf);
  let before = await reader.treeOf(start);
  let inForce = loadInForce(reader, before, projects);
  const startReading = async (batch: readonly HistoryStep[]): Promise<Promise<StepDiff>[]> => {
    const changedTops = await Promise.all(
      batch.map(({ commit }, at) => trees.differingTopLevelNames(batch[at - 1]?.commit.tree ?? before, commit.tree)),
    );
    return batch.map((step, at) => {
      const tops = changedTops[at] ?? new Set<string>();
      const diff = readStepDiff(now, step, before, tops, inForce);
      before = step.commit.tree;
      if (settingTops.some((top) => tops.has(top))) inForce = loadInForce(reader, before, projects);
      return diff;
    });
  };
  // Git reads one batch while we classify the previous one.
  let reading: Promise<StepDiff[]> = Promise.resolve([]);
  for (let at = 0; at < steps.length + STEPS_AT_ONCE; at += STEPS_AT_ONCE) {
    onProgress(Math.min(at, steps.length));
    const [next, diffs] = await Promise.all([startReading(steps.slice(at, at + STEPS_AT_ONCE)), reading]);
    reading = Promise.all(next);
    diffs.forEach(place);
  }
  reader.noteDeletedIds(timeline.tip, now.ledgers.result.dir, tally.deleted);
  return partition;
}
