import { protectionCountsText } from "../../core/model/lessons/protection.ts";
import { counted } from "../../lib/base/text.ts";
import { columns, indented } from "../../terminal/paint.ts";
import { guardLines } from "../rules/guards-text.ts";
import type { ExceptionsByGuard } from "../rules/standing-exceptions.ts";
import {
  countsText,
  guardingRules,
  type LoopStats,
  type MergeMonth,
  MOST_PENDING,
  pendingToShow,
  timeToRuleText,
  unguardedLessons,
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

function guardedText(stats: LoopStats, exceptions: ExceptionsByGuard): string {
  const rules = [...guardingRules(stats)].map(([rule, entries]) => {
    const lines = [...entries.map(({ id, title }) => `${id}  ${title}`), ...guardLines(rule, exceptions)];
    return `rule ${rule.name}\n${indented(lines.join("\n"))}`;
  });
  return rules.join("\n") || "None.";
}

function unguardedText(stats: LoopStats): string {
  const entries = unguardedLessons(stats);
  const rows = entries.slice(0, MOST_PENDING).map(({ id, title, rule = title }) => [id, rule]);
  const more = entries.length - rows.length;
  return `${columns(rows) || "None."}${more > 0 ? `\nand ${more} more` : ""}`;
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
    "Rules whose incident happened again": failed.join("\n") || "None.",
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
