import { countByProtection, stateJson } from "../../core/model/lessons/lesson.ts";
import { Lineage } from "../../core/model/lessons/lineage.ts";
import { recurrencesIn } from "../../core/model/lessons/recurrences.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import { type Rulebook, rulesIn } from "../../core/model/rules/rulebook.ts";
import {
  type EntryList,
  listEntries,
  listPackEntries,
  type QueryAnswer,
  unreadableJson,
} from "../../core/store/ledger/named-entries.ts";
import type { Timeline } from "../../core/store/ledger/timeline.ts";
import type { Project } from "../../core/store/project.ts";
import { withoutShippedRules } from "../../core/store/rules/find-dead-paths.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import type { FolderListing } from "../../core/store/snapshot.ts";
import { isoDay } from "../../lib/base/text.ts";
import { inspectTestsJob } from "../../tools/forges/tests-job/unrun-guards.ts";
import { excusedGuardsJson } from "../rules/read-rules.ts";
import { type ExceptionsByGuard, loadGuardExceptions } from "../rules/standing-exceptions.ts";
import { findDeadGuards } from "./dead-guards.ts";
import { countExcusedChanges, countMergesByMonth, findRuledBefore } from "./history-stats.ts";
import { findArrivals, findMainTip } from "./landing-commits.ts";
import { guardingRules, type LoopStats, loopStats, median, pendingToShow } from "./loop-stats.ts";
import { firstDayOf } from "./since.ts";

/** A rule with this many exceptions is worth a second look. */
const OFTEN_EXCUSED = 3;

async function loadMainTimeline({ reader, policy }: Project): Promise<Timeline | undefined> {
  const tip = await findMainTip(reader, policy);
  const timeline = tip === undefined ? undefined : await reader.timeline(tip);
  reader.note(timeline?.commits ?? []);
  return timeline;
}

/** Loads the entries and rules, links them, and computes the figures for `stats` and the site. */
export async function loadLoopStats(
  project: Project,
  ledger?: FolderListing,
  since = "",
): Promise<
  { stats: LoopStats; lineage: Lineage; book: Rulebook; exceptions: ExceptionsByGuard } & Pick<EntryList, "unreadable">
> {
  const { reader, policy } = project;
  const [{ entries, unreadable }, packs, book, timeline] = await Promise.all([
    listEntries(project, ledger),
    listPackEntries(project),
    loadRules(reader.workingTree),
    loadMainTimeline(project),
  ]);
  const rules = rulesIn(book);
  const [dead, arrivals, exceptions, months] = await Promise.all([
    findDeadGuards(project, rules),
    findArrivals(project, entries),
    loadGuardExceptions(project, book.documents),
    timeline ? countMergesByMonth(reader, policy, timeline, since) : [],
  ]);
  const lineage = new Lineage(entries.concat(packs.entries), book, { deadGuards: dead, arrivals });
  const recurrences = recurrencesIn(lineage).filter(({ id, date }) => date >= since && !packOfId(id));
  const ruledBefore = timeline ? await findRuledBefore(reader, timeline, lineage, recurrences, rules) : new Map();
  const guards = rules.flatMap((rule) => rule.guards.map((guard) => ({ rule, guard })));
  const deadGuards = (await withoutShippedRules(reader.workingTree, guards)).flatMap((one) => {
    const cause = dead.get(one.guard);
    // A pack is written for many repositories, so a path of its may well match nothing here.
    return cause && !(cause === "no-file" && one.rule.pack) ? { ...one, cause } : [];
  });
  const excusedChanges = timeline && countExcusedChanges(timeline, rules, since);
  const oftenExcused = rules
    .map((rule) => ({
      rule,
      changes: excusedChanges?.get(rule) ?? 0,
      comments: rule.guards.flatMap((guard) => exceptions.get(guard) ?? []).length,
    }))
    .filter(({ changes, comments }) => changes + comments >= OFTEN_EXCUSED)
    .sort((a, b) => b.changes + b.comments - a.changes - a.comments);
  const facts = { since, months, recurrences, deadGuards, oftenExcused };
  return { exceptions, stats: loopStats(lineage, facts, ruledBefore, isoDay(new Date())), lineage, book, unreadable };
}

export async function loadStats(
  project: Project,
  input: { since?: string },
): Promise<
  QueryAnswer<{ isHistoryWhole: boolean; unrunGuards?: string }> & { stats: LoopStats; exceptions: ExceptionsByGuard }
> {
  const since = firstDayOf(input.since);
  const { stats, exceptions, book, unreadable } = await loadLoopStats(project, undefined, since);
  const { counts, corrections, failedRules, months, ruledAtOnce, daysToRule } = stats;
  const json = {
    since: since || undefined,
    entries: { total: Object.values(stats.states).reduce((sum, count) => sum + count), ...counts, corrections },
    protection: countByProtection(stats.lessons),
    lessons: stats.lessons.map((lesson) => ({
      id: lesson.entry.id,
      date: lesson.entry.date,
      title: lesson.entry.title,
      ...stateJson(lesson),
    })),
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
    cameBack: stats.recurrences.map((again) => ({
      id: again.id,
      date: again.date,
      title: again.title,
      recurs: again.relations.recurs,
    })),
    deadGuards: stats.deadGuards.map(({ rule, guard, cause }) => ({
      name: rule.name,
      path: rule.path,
      guard: rule.guards.indexOf(guard) + 1,
      cause,
    })),
    oftenExcused: stats.oftenExcused.map(({ rule: { name, path }, ...times }) => ({ name, path, ...times })),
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
