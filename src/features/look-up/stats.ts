import type { Policy } from "../../core/model/config/schema.ts";
import { ledgerLineOf } from "../../core/model/ledger/line.ts";
import { SETTLE_NOTE } from "../../core/model/ledger/own-messages.ts";
import { Lineage } from "../../core/model/lessons/lineage.ts";
import { countByProtection } from "../../core/model/lessons/protection.ts";
import { type Rulebook, rulesIn } from "../../core/model/rules/rulebook.ts";
import {
  type EntryList,
  listEntries,
  type QueryAnswer,
  unreadableJson,
} from "../../core/store/ledger/named-entries.ts";
import { resolveNewTitles } from "../../core/store/ledger/recorded-titles.ts";
import type { Project } from "../../core/store/project.ts";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import type { FolderListing } from "../../core/store/snapshot.ts";
import { byText, isoDay } from "../../lib/base/text.ts";
import { inspectTestsJob } from "../../tools/forges/tests-job/unrun-guards.ts";
import { excusedGuardsJson, protectionJson } from "../rules/read-rules.ts";
import { type ExceptionsByGuard, loadGuardExceptions, loadIdleGuards } from "../rules/standing-exceptions.ts";
import { findMainTip } from "./landing-commits.ts";
import { guardingRules, type LoopStats, loopStats, type MergeMonth, median, pendingToShow } from "./loop-stats.ts";

/** Counts the protected branch's merges by month and `Ledger:` line. With `style: squash`, landed commits count too. */
async function countMergesByMonth(reader: RepoReader, policy: Policy): Promise<MergeMonth[]> {
  const tip = await findMainTip(reader, policy);
  if (tip === undefined) return [];
  const timeline = await reader.timeline(tip);
  reader.note(timeline.commits);
  const months = new Map<string, MergeMonth>();
  for (const commit of timeline.commits) {
    const { id, parents, fields, time } = commit;
    const isStep = timeline.stepOf(id)?.commit === commit;
    if (parents.length < 2 && !(isStep && policy.merges.style === "squash" && parents.length > 0)) continue;
    let line = timeline.settlements.lineFor(id)?.line ?? ledgerLineOf(fields);
    if (line?.kind === "new") {
      const afters = [await reader.ledgerAt(id, policy), await reader.ledgerAt(tip, policy)];
      line = await resolveNewTitles(reader.ledgers, line, await reader.ledgerAt(parents[0], policy), afters);
    }
    // Sync merges, commits made by `settle` and merges from before adoption need no line, so they don't count.
    const isSync = line
      ? line.kind === "none" && line.isSync
      : !isStep && parents.slice(1).every((parent) => timeline.stepNumber(parent) < timeline.stepNumber(id));
    if (
      isSync ||
      fields.some(({ value }) => value === SETTLE_NOTE) ||
      (!line && !(await reader.isGoverned(parents[0] ?? id, [tip])))
    )
      continue;
    const month = isoDay(new Date(time * 1000)).slice(0, 7);
    const tally = months.get(month) ?? { month, lesson: 0, none: 0, missing: 0 };
    tally[line?.kind === "ids" ? "lesson" : line?.kind === "none" ? "none" : "missing"]++;
    months.set(month, tally);
  }
  return [...months.values()].sort((a, b) => byText(a.month, b.month));
}

/** Loads the entries and rules, links them, and computes the figures for `stats` and the site. */
export async function loadLoopStats(
  project: Project,
  ledger?: FolderListing,
): Promise<
  { stats: LoopStats; lineage: Lineage; book: Rulebook; exceptions: ExceptionsByGuard } & Pick<EntryList, "unreadable">
> {
  const [{ entries, unreadable }, book, months] = await Promise.all([
    listEntries(project, ledger),
    loadRules(project.reader.workingTree),
    countMergesByMonth(project.reader, project.policy),
  ]);
  const lineage = new Lineage(entries, book, await loadIdleGuards(project, book.documents));
  const exceptions = await loadGuardExceptions(project, book.documents);
  return { exceptions, stats: loopStats(lineage, months, isoDay(new Date())), lineage, book, unreadable };
}

export async function loadStats(
  project: Project,
): Promise<
  QueryAnswer<{ isHistoryWhole: boolean; unrunGuards?: string }> & { stats: LoopStats; exceptions: ExceptionsByGuard }
> {
  const { stats, exceptions, lineage, book, unreadable } = await loadLoopStats(project);
  const { counts, corrections, failedRules, months, ruledAtOnce, daysToRule } = stats;
  const json = {
    entries: { total: lineage.entries.length, ...counts, corrections },
    protection: countByProtection(stats.lessons),
    lessons: stats.lessons.map((lesson) => ({ id: lesson.entry.id, ...protectionJson(lesson) })),
    guarding: [...guardingRules(stats).keys()].map((rule) => ({
      name: rule.name,
      path: rule.path,
      guards: excusedGuardsJson(rule, exceptions),
    })),
    recurred: failedRules.map(({ entry: { id, title, rule = null }, documents, recurrences }) => ({
      id,
      title,
      rule,
      rules: documents.map(({ path }) => path),
      recurrences: recurrences.map((again) => ({ id: again.id, date: again.date, title: again.title })),
    })),
    merges: months,
    pending: pendingToShow(stats).map(({ entry: { id, date, title }, days, recurrences }) => ({
      id,
      date,
      title,
      days,
      recurrences,
    })),
    timeToRule: {
      atOnce: ruledAtOnce,
      later: daysToRule.length,
      medianDays: median(daysToRule) ?? null,
      mostDays: daysToRule.at(-1) ?? null,
    },
    unrunGuards: (await inspectTestsJob(project.reader.workingTree, rulesIn(book)))?.warning,
    isHistoryWhole: !project.repository.isShallow,
    ...unreadableJson(unreadable),
  };
  return { json, stats, exceptions, unreadable };
}
