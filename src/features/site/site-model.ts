import { basename } from "node:path";
import type { Kernel } from "../../core/model/kernel/kernel.ts";
import type { Entry } from "../../core/model/ledger/entry.ts";
import type { Lineage } from "../../core/model/lessons/lineage.ts";
import type { LandingCommit } from "../../core/model/public-types.ts";
import type { Rulebook } from "../../core/model/rules/rulebook.ts";
import { listEntryFiles, loadEntry } from "../../core/store/ledger/load-entries.ts";
import type { EntryList } from "../../core/store/ledger/named-entries.ts";
import { loadKernels } from "../../core/store/load-kernel.ts";
import type { Project } from "../../core/store/project.ts";
import { valueOr } from "../../lib/base/result.ts";
import { isoDay } from "../../lib/base/text.ts";
import { findLandingCommits, loadRfcHistories, type RfcHistory } from "../look-up/landing-commits.ts";
import type { LoopStats } from "../look-up/loop-stats.ts";
import { loadLoopStats } from "../look-up/stats.ts";
import type { ExceptionsByGuard } from "../rules/standing-exceptions.ts";

/** All that the site shows. */
export interface SiteModel extends Pick<EntryList, "unreadable"> {
  name: string;
  builtOn: string;
  /** In a shallow clone, an entry missing from `landings` may have landed before the history begins. */
  isShallow: boolean;
  lineage: Lineage;
  /** Each readable entry in full, by its path. */
  stories: ReadonlyMap<string, Entry>;
  landings: ReadonlyMap<string, LandingCommit>;
  book: Rulebook;
  kernels: { path: string; kernel: Kernel }[];
  rfcs: RfcHistory[];
  stats: LoopStats;
  exceptions: ExceptionsByGuard;
}

export async function loadSiteModel(project: Project): Promise<SiteModel> {
  const ledger = await project.reader.workingTree.listFolder(project.policy.ledger.dir);
  const [loop, rfcs, kernels] = await Promise.all([
    loadLoopStats(project, ledger),
    loadRfcHistories(project),
    loadKernels(project.reader.workingTree, project.policy),
  ]);
  const stories = new Map<string, Entry>();
  for (const file of await listEntryFiles(ledger)) {
    const entry = valueOr(await loadEntry(file));
    if (entry) stories.set(file.path, entry);
  }
  const landings = await findLandingCommits(project, loop.lineage.entries);
  const { root, isShallow } = project.repository;
  return { ...loop, name: basename(root), builtOn: isoDay(new Date()), isShallow, stories, landings, kernels, rfcs };
}
