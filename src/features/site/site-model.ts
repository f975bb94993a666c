import { basename } from "node:path";
import type { Kernel } from "../../core/model/kernel/kernel.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { entriesOfLesson } from "../../core/model/lessons/lesson.ts";
import type { Lineage } from "../../core/model/lessons/lineage.ts";
import type { FailedRule } from "../../core/model/lessons/recurrences.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit } from "../../core/model/public-types.ts";
import { type Rulebook, rulesIn } from "../../core/model/rules/rulebook.ts";
import { listEntryFiles, loadEntry } from "../../core/store/ledger/load-entries.ts";
import { type EntryList, listPackEntries, loadBody } from "../../core/store/ledger/named-entries.ts";
import { loadKernels } from "../../core/store/load-kernel.ts";
import { type InstalledPack, loadPacks } from "../../core/store/packs/load-packs.ts";
import type { Project } from "../../core/store/project.ts";
import { valueOr } from "../../lib/base/result.ts";
import { addTo, isoDay } from "../../lib/base/text.ts";
import { inspectTestsJob } from "../../tools/forges/tests-job/unrun-guards.ts";
import { findLandingCommits, loadRfcHistories, type RfcHistory } from "../look-up/landing-commits.ts";
import type { LoopStats } from "../look-up/loop-stats.ts";
import { loadLoopStats } from "../look-up/stats.ts";
import type { ExceptionsByGuard } from "../rules/standing-exceptions.ts";

/** All that the site shows. */
export interface SiteModel extends Pick<EntryList, "unreadable"> {
  name: string;
  builtOn: string;
  /** Set while a pack's text is rendered, since the IDs in it are that pack's. */
  pack?: string;
  /** In a shallow clone, an entry missing from `landings` may have landed before the history begins. */
  isShallow: boolean;
  /** This ledger's entries. `lineage` also has the packs', which get pages but are not listed or counted. */
  entries: readonly ListedEntry[];
  lineage: Lineage;
  /** Each entry's body. */
  stories: ReadonlyMap<ListedEntry, string>;
  landings: ReadonlyMap<string, LandingCommit>;
  /** By an entry's ID, the rules of its lesson that did not hold. */
  failures: ReadonlyMap<string, FailedRule[]>;
  book: Rulebook;
  packs: InstalledPack[];
  /** The warning that no job runs some guards. */
  unrunGuards: string | undefined;
  kernels: { path: string; kernel: Kernel }[];
  rfcs: RfcHistory[];
  stats: LoopStats;
  exceptions: ExceptionsByGuard;
}

export async function loadSiteModel(project: Project): Promise<SiteModel> {
  const ledger = await project.reader.workingTree.listFolder(project.policy.ledger.dir);
  const [loop, rfcs, kernels, packs, ofPacks] = await Promise.all([
    loadLoopStats(project, ledger),
    loadRfcHistories(project),
    loadKernels(project.reader.workingTree, project.policy),
    loadPacks(project.reader.workingTree),
    listPackEntries(project),
  ]);
  const entries = loop.lineage.entries.filter(({ id }) => !packOfId(id));
  const files = new Map((await listEntryFiles(ledger)).map((file) => [file.path, file]));
  const stories = new Map<ListedEntry, string>();
  for (const entry of entries) {
    const file = files.get(entry.path);
    if (file) stories.set(entry, valueOr(await loadEntry(file))?.body ?? "");
  }
  for (const entry of loop.lineage.entries) if (packOfId(entry.id)) stories.set(entry, await loadBody(project, entry));
  const landings = await findLandingCommits(project, entries);
  const failures = new Map<string, FailedRule[]>();
  for (const failure of loop.stats.failedRules)
    for (const entry of entriesOfLesson(loop.lineage, failure.entry)) addTo(failures, entry.id, failure);
  const { root, isShallow } = project.repository;
  return {
    ...loop,
    entries,
    unreadable: loop.unreadable.concat(ofPacks.unreadable),
    name: basename(root),
    builtOn: isoDay(new Date()),
    isShallow,
    stories,
    landings,
    failures,
    packs,
    unrunGuards: (await inspectTestsJob(project.reader.workingTree, rulesIn(loop.book)))?.warning,
    kernels,
    rfcs,
  };
}
