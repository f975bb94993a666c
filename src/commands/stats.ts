import { mergeMonths } from "../gates/merge-months.ts";
import { MOST_PENDING, statsText } from "../render/stats-text.ts";
import { Lineage } from "../rules/lineage.ts";
import { loopStats, median } from "../rules/loop-stats.ts";
import { isoDay } from "../text/plain.ts";
import { wholeRulebook } from "./shared/documents.ts";
import { listedEntries } from "./shared/entries.ts";
import type { FormatOption } from "./shared/output.ts";
import { printEither, tell } from "./shared/output.ts";
import { openProject } from "./shared/project.ts";

export async function run(options: FormatOption): Promise<void> {
  const project = await openProject();
  const { repository, sources, policy } = project;
  const [entries, book, months] = await Promise.all([
    listedEntries(project),
    wholeRulebook(project),
    mergeMonths(sources, policy),
  ]);
  const stats = loopStats(new Lineage(entries, book.documents), months, isoDay(new Date()));
  const { counts, failedRules, pending, ruledAtOnce, daysToRule } = stats;
  const json = {
    entries: { total: entries.length, ...counts },
    recurred: failedRules.map(({ entry: { id, title, rule = null }, documents, recurrences }) => ({
      id,
      title,
      rule,
      rules: documents.map(({ path }) => path),
      recurrences: recurrences.map((again) => ({ id: again.id, date: again.date, title: again.title })),
    })),
    merges: months,
    pending: pending
      .slice(0, MOST_PENDING)
      .map(({ entry: { id, date, title }, days, recurrences }) => ({ id, date, title, days, recurrences })),
    timeToRule: {
      atOnce: ruledAtOnce,
      later: daysToRule.length,
      medianDays: median(daysToRule) ?? null,
      mostDays: daysToRule.at(-1) ?? null,
    },
    isHistoryWhole: !repository.isShallow,
  };
  printEither(options, json, () => statsText(stats));
  if (repository.isShallow)
    tell("This clone is shallow, so older merges are not counted. To count them: git fetch --unshallow");
}
