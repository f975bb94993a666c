import { guardText } from "../../core/guards/guard-text.ts";
import { protectionCountsText } from "../../core/model/lessons/lesson.ts";
import { DEAD_CAUSES } from "../../core/model/lessons/lineage.ts";
import { STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import { counted } from "../../lib/base/text.ts";
import { columns, indented } from "../../terminal/paint.ts";
import { guardLines } from "../rules/guards-text.ts";
import type { ExceptionsByGuard } from "../rules/standing-exceptions.ts";
import {
  countsText,
  excusesText,
  guardingRules,
  type LoopStats,
  type MergeMonth,
  MOST_PENDING,
  pendingToShow,
  timeToRuleText,
  unguardedLessons,
  unruledRecurrences,
} from "./loop-stats.ts";

const BAR_WIDTH = 30;

function monthsText(months: readonly MergeMonth[]): string {
  const scale = Math.min(
    1,
    BAR_WIDTH / Math.max(...months.map(({ lesson, none, missing }) => lesson + none + missing)),
  );
  const bar = (mark: string, count: number): string => mark.repeat(Math.ceil(count * scale));
  const rows = months.map(({ month, lesson, none, missing }) => [
    month,
    ...[lesson, none, missing].map(String),
    bar("█", lesson) + bar("░", none) + bar("?", missing),
  ]);
  return columns([["month", "lesson", "none", "no line", ""], ...rows]);
}

function firstRows(rows: readonly string[][], command: string): string {
  const more = rows.length - MOST_PENDING;
  return `${columns(rows.slice(0, MOST_PENDING)) || "None."}${more > 0 ? `\nand ${more} more, in "${command}"` : ""}`;
}

function guardedText(stats: LoopStats, exceptions: ExceptionsByGuard): string {
  const rules = [...guardingRules(stats)].map(([rule, entries]) => {
    const lines = [...entries.map(({ id, title }) => `${id}  ${title}`), ...guardLines(rule, exceptions)];
    return `rule ${rule.name}\n${indented(lines.join("\n"))}`;
  });
  return rules.join("\n") || "None.";
}

function unguardedText(stats: LoopStats): string {
  const entries = unguardedLessons(stats);
  return firstRows(
    entries.map(({ id, title, rule = title }) => [id, rule]),
    "list --status written",
  );
}

function learnedText({ lessons, since }: LoopStats): string {
  const rows = lessons.toReversed().map(({ entry, state }) => [entry.id, entry.date, STATE_WORDS[state], entry.title]);
  return firstRows(rows, since ? `list --since ${since}` : "list");
}

function unruledText(stats: LoopStats): string {
  const rows = unruledRecurrences(stats).map(({ id, date, title, relations }) => [
    id,
    date,
    `${title} (repeats ${relations.recurs?.join(", ")})`,
  ]);
  return firstRows(rows, "stats --format json");
}

function deadText({ deadGuards }: LoopStats): string {
  const lines = deadGuards.map(
    ({ rule, guard, cause }) =>
      `rule ${rule.name}, guard ${rule.guards.indexOf(guard) + 1}: ${DEAD_CAUSES[cause]}\n${indented(guardText(guard))}`,
  );
  return lines.join("\n") || "None.";
}

function excusedText({ oftenExcused }: LoopStats): string {
  const rows = oftenExcused.map((one) => [`rule ${one.rule.name}`, excusesText(one)]);
  return rows.length > 0 ? `${columns(rows)}\nNarrow these guards or remove them, with "rule edit".` : "None.";
}

export function statsText(stats: LoopStats, exceptions: ExceptionsByGuard): string {
  const { failedRules, months, pending } = stats;
  const failed = failedRules.map(({ entry, documents, recurrences }) => {
    const lines = [
      ...documents.map(({ path }) => `in ${path}`),
      ...recurrences.map(({ id, date, title }) => `again on ${date}: ${id}  ${title}`),
    ];
    return `${entry.id}  ${entry.rule ?? entry.title}  (${counted(recurrences.length, "time")})\n${indented(lines.join("\n"))}`;
  });
  const waiting = pendingToShow(stats).map(({ entry, days, recurrences }) => [
    entry.id,
    counted(days, "day"),
    `${entry.title}${recurrences > 0 ? ` (and again, ${counted(recurrences, "time")})` : ""}`,
  ]);
  const sections = {
    "Learned, newest first": learnedText(stats),
    "Rules whose incident happened again": failed.join("\n") || "None.",
    "Came back before there was a rule": unruledText(stats),
    "Dead guards": deadText(stats),
    "Often excused": excusedText(stats),
    Guarded: guardedText(stats, exceptions),
    "Only written down": unguardedText(stats),
    "Merges, by month": months.length > 0 ? monthsText(months) : "None yet.",
    "Oldest pending entries": `${columns(waiting) || "None."}${pending.length > waiting.length ? `\nand ${pending.length - waiting.length} more` : ""}`,
    "From incident to rule": timeToRuleText(stats),
  };
  return [
    stats.lessons.length > 0 ? `${countsText(stats)}\n${protectionCountsText(stats.lessons)}` : countsText(stats),
    ...Object.entries(sections).map(([heading, text]) => `${heading}\n${indented(text)}`),
  ].join("\n\n");
}
