import { allowValuesOf } from "../../core/guards/exceptions.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { isExempt } from "../../core/model/ledger/exemptions.ts";
import { ledgerLineOf } from "../../core/model/ledger/line.ts";
import { SETTLE_NOTE } from "../../core/model/ledger/own-messages.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import type { Lineage } from "../../core/model/lessons/lineage.ts";
import { linked, type RuledBefore, relativesOf } from "../../core/model/lessons/recurrences.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { readDocumentAt } from "../../core/model/rules/rulebook.ts";
import type { Timeline } from "../../core/store/ledger/timeline.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { reasonFor } from "../../lib/base/allow-mark.ts";
import { valueOr } from "../../lib/base/result.ts";
import { byText, isoDay, unique } from "../../lib/base/text.ts";
import type { Commit } from "../../lib/git/history/commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { MergeMonth } from "./loop-stats.ts";

function dayOf({ time }: Commit): string {
  return isoDay(new Date(time * 1000));
}

async function owesNoLine(
  reader: RepoReader,
  { merges }: Policy,
  commit: Commit,
  landed: readonly Commit[],
): Promise<boolean> {
  const { parents, subject, author, tree } = commit;
  const work = landed.filter((one) => one !== commit && one.parents.length < 2);
  const isEmpty = tree === (await reader.treeOf(parents[0]));
  return isExempt(merges, { isMerge: parents.length > 1, subject, author, work, isEmpty });
}

/** Counts the protected branch's merges by month and `Ledger:` line. With `style: squash`, landed commits count too. */
export async function countMergesByMonth(
  reader: RepoReader,
  policy: Policy,
  timeline: Timeline,
  since: string,
): Promise<MergeMonth[]> {
  const months = new Map<string, MergeMonth>();
  for (const commit of timeline.commits) {
    const { id, parents, fields } = commit;
    const step = timeline.stepOf(id);
    const isStep = step?.commit === commit;
    if (parents.length < 2 && !(isStep && policy.merges.style === "squash" && parents.length > 0)) continue;
    const line = timeline.settlements.lineFor(id)?.line ?? ledgerLineOf(fields);
    // Sync merges, a bot's work, commits made by `settle` and merges from before adoption need no line, so they don't count.
    const isSync = line
      ? line.kind === "none" && line.isSync
      : !isStep && parents.slice(1).every((parent) => timeline.stepNumber(parent) < timeline.stepNumber(id));
    const day = dayOf(commit);
    if (
      isSync ||
      day < since ||
      fields.some(({ value }) => value === SETTLE_NOTE) ||
      (!line && (await owesNoLine(reader, policy, commit, isStep ? step.commits : []))) ||
      (!line && !(await reader.isGoverned(parents[0] ?? id, [timeline.tip])))
    )
      continue;
    const month = day.slice(0, 7);
    const tally = months.get(month) ?? { month, lesson: 0, none: 0, missing: 0 };
    tally[line?.kind === "ids" || line?.kind === "new" ? "lesson" : line?.kind === "none" ? "none" : "missing"]++;
    months.set(month, tally);
  }
  return [...months.values()].sort((a, b) => byText(a.month, b.month));
}

/** For each rule, how many landed changes had a `Ledger-Allow:` line for it. */
export function countExcusedChanges(
  { steps }: Timeline,
  rules: readonly AgentDocument[],
  since: string,
): Map<AgentDocument, number> {
  const counts = new Map<AgentDocument, number>();
  for (const { commit, commits } of steps) {
    const values = commits.flatMap(({ fields }) => allowValuesOf(fields));
    if (values.length === 0 || dayOf(commit) < since) continue;
    for (const rule of rules)
      if (values.some((value) => reasonFor(rule, value))) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  }
  return counts;
}

/** Asks history which rules stood before each recurrence: in the last step before its landing, and by its date. */
export async function findRuledBefore(
  reader: RepoReader,
  timeline: Timeline,
  lineage: Lineage,
  recurrences: readonly ListedEntry[],
  rules: readonly AgentDocument[],
): Promise<RuledBefore> {
  const { trees } = reader.repository;
  const { steps } = timeline;
  const standing = new Set(rules.map(({ path }) => path));
  const listSourcesIn = async (tree: TreeId, rule: AgentDocument): Promise<string[]> => {
    const folder = rule.path.slice(0, rule.path.lastIndexOf("/"));
    const own = await trees.file(tree, rule.path);
    // A rule whose file was not there may have had the name of one that is gone today.
    const files = own
      ? [own]
      : (await trees.files(await trees.folder(tree, folder))).filter(({ path }) => !standing.has(`${folder}/${path}`));
    const texts = await Promise.all(files.map((file) => trees.textOf(file)));
    return texts.flatMap((text) => valueOr(readDocumentAt(rule.path, rule, text))?.from ?? []);
  };
  const found = recurrences.map(async (again) => {
    const family = linked(lineage.earlierThan(again), "recurs").flatMap((named) => relativesOf(lineage, again, named));
    const own = unique(family.flatMap((entry) => lineage.rulesFrom(entry)));
    const landing = lineage.arrivals.get(again.id)?.landedIn;
    const end = landing === undefined ? steps.length : timeline.stepNumber(landing);
    const nightfall = new Date(`${again.date}T24:00`).getTime() / 1000;
    const before = own[0] && steps.findLast(({ commit }, at) => at < end && commit.time < nightfall);
    const read = before ? own.map(async (rule) => [rule, await listSourcesIn(before.commit.tree, rule)] as const) : [];
    return [again.id, new Map((await Promise.all(read)).filter(([, sources]) => sources.length > 0))] as const;
  });
  return new Map(await Promise.all(found));
}
