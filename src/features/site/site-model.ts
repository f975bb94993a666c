import { basename } from "node:path";
import type { Kernel } from "../../core/model/kernel/kernel.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import type { Lineage } from "../../core/model/lessons/lineage.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit } from "../../core/model/public-types.ts";
import type { Rulebook } from "../../core/model/rules/rulebook.ts";
import { listEntryFiles, loadEntry } from "../../core/store/ledger/load-entries.ts";
import { type EntryList, loadBody } from "../../core/store/ledger/named-entries.ts";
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
  const entries = loop.lineage.entries.filter(({ id }) => !packOfId(id));
  const files = new Map((await listEntryFiles(ledger)).map((file) => [file.path, file]));
  const stories = new Map<ListedEntry, string>();
  for (const entry of entries) {
    const file = files.get(entry.path);
    if (file) stories.set(entry, valueOr(await loadEntry(file))?.body ?? "");
  }
  for (const entry of loop.lineage.entries) if (packOfId(entry.id)) stories.set(entry, await loadBody(project, entry));
  const landings = await findLandingCommits(project, entries);
  const { root, isShallow } = project.repository;
  return {
    ...loop,
    entries,
    name: basename(root),
    builtOn: isoDay(new Date()),
    isShallow,
    stories,
    landings,
    kernels,
    rfcs,
  };
}
