import { countByProtection } from "../../core/model/lessons/lesson.ts";
import { PROTECTION_WORDS, type ProtectionState } from "../../core/model/lessons/protection-words.ts";
import { counted } from "../../lib/base/text.ts";
import {
  countsText,
  guardingRules,
  MOST_PENDING,
  pendingToShow,
  timeToRuleText,
  unguardedLessons,
} from "../look-up/loop-stats.ts";
import { documentLink, entryLink } from "./entry-pages.ts";
import type { Page } from "./frame.ts";
import { guardsHtml } from "./guards-html.ts";
import { type Html, html, joined, type Part } from "./html.ts";
import { entryHref } from "./links.ts";
import { badge } from "./rows.ts";
import type { SiteModel } from "./site-model.ts";

const WAITS: [label: string, mostDays: number][] = [
  ["the same day", 0],
  ["within a week", 7],
  ["within a month", 31],
  ["within a quarter", 92],
  ["later", Number.POSITIVE_INFINITY],
];

/** A table with a stacked bar at the end of each row. Screen readers get the numbers, and skip the bar. */
function chart(heading: string, series: readonly string[], rows: readonly [label: Part, ...values: number[]][]): Html {
  const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
  const longest = Math.max(1, ...rows.map(([, ...values]) => sum(values)));
  const share = (value: number): string => `${((100 * value) / longest).toFixed(2)}%`;
  const bar = (values: number[]): Html =>
    html`<svg aria-hidden="true" width="100%" height="16">${values.map((value, at) => html`<rect class="series-${at}" x="${share(sum(values.slice(0, at)))}" width="${share(value)}" height="16"/>`)}</svg>`;
  return html`<table class="chart"><thead><tr><th scope="col">${heading}</th>${series.map((name, at) => html`<th scope="col">${series.length > 1 && html`<i class="series-${at}"></i>`}${name}</th>`)}<td></td></tr></thead>
<tbody>${rows.map(([label, ...values]) => html`<tr><th scope="row">${label}</th>${values.map((value) => html`<td>${value}</td>`)}<td class="bar">${bar(values)}</td></tr>`)}</tbody></table>`;
}

export function statsPage(model: SiteModel): Page {
  const { stats } = model;
  const { failedRules, months, pending, daysToRule, ruledAtOnce } = stats;
  const none = html`<p class="meta">None.</p>`;
  const failed = failedRules.map(
    ({ entry, documents, recurrences }) =>
      html`<li><a class="title" href="${entryHref(entry)}">${entry.rule ?? entry.title}</a><p class="meta">${badge("failed", counted(recurrences.length, "time"))} ${joined(recurrences.map((again) => html`${entryLink(again)} on ${again.date}`))}${documents.length > 0 && html` · in ${joined(documents.map((one) => documentLink(one)))}`}</p></li>`,
  );
  const waits = WAITS.map(([label, most], at): [string, number] => [
    label,
    daysToRule.filter((days) => days <= most && days > (WAITS[at - 1]?.[1] ?? -1)).length +
      (at === 0 ? ruledAtOnce : 0),
  ]);
  const oldest = pendingToShow(stats).map(({ entry, days, recurrences }): [Part, number] => [
    html`<a href="${entryHref(entry)}">${entry.title}</a> ${recurrences > 0 && badge("failed", `again, ${counted(recurrences, "time")}`)}`,
    days,
  ]);
  const states = Object.entries(countByProtection(stats.lessons)).map(([state, count]): [string, number] => [
    PROTECTION_WORDS[state as ProtectionState],
    count,
  ]);
  const guarded = [...guardingRules(stats)].map(
    ([rule, entries]) =>
      html`<li>${documentLink(rule)} <span class="meta">from ${joined(entries.map((entry) => entryLink(entry)))}</span>${guardsHtml(model, rule)}</li>`,
  );
  const unguarded = unguardedLessons(stats);
  const written = unguarded
    .slice(0, MOST_PENDING)
    .map((entry) => html`<li><a href="${entryHref(entry)}">${entry.rule ?? entry.title}</a></li>`);
  const main = html`<h1>Does the loop work?</h1>
<p>${countsText(stats)} <span class="meta">Built on <time>${model.builtOn}</time>.</span></p>
${chart("State", ["lessons"], states)}
<h2>Rules whose incident happened again</h2>
${failed.length === 0 ? none : html`<ul class="rows">${failed}</ul>`}
<h2>Guarded</h2>
${guarded.length === 0 ? none : html`<ul class="rows">${guarded}</ul>`}
<h2>Only written down</h2>
${written.length === 0 ? none : html`<ul class="rows">${written}</ul>`}
${unguarded.length > written.length && html`<p><a href="index.html#status=written">And ${unguarded.length - written.length} more.</a></p>`}
<h2>Merges, by month</h2>
${model.isShallow && html`<p class="meta">This was built in a shallow clone, so older merges are not counted.</p>`}
${
  months.length === 0
    ? none
    : chart(
        "Month",
        ["lesson", "none", "no line"],
        months
          .toReversed()
          .map(({ month, lesson, none: empty, missing }) => [html`<time>${month}</time>`, lesson, empty, missing]),
      )
}
<h2>Oldest pending entries</h2>
${oldest.length === 0 ? none : chart("Entry", ["days"], oldest)}
${pending.length > oldest.length && html`<p><a href="index.html#status=pending">And ${pending.length - oldest.length} more.</a></p>`}
<h2>From incident to rule</h2>
<p>${timeToRuleText(stats)}</p>
${chart("The rule came", ["entries"], waits)}`;
  return { href: "stats.html", section: "Stats", title: "Stats", main };
}
