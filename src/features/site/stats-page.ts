import { guardText } from "../../core/guards/guard-text.ts";
import { countByProtection } from "../../core/model/lessons/lesson.ts";
import { DEAD_CAUSES } from "../../core/model/lessons/lineage.ts";
import { PROTECTION_WORDS, type ProtectionState } from "../../core/model/lessons/protection-words.ts";
import { linked } from "../../core/model/lessons/recurrences.ts";
import { counted } from "../../lib/base/text.ts";
import {
  countsText,
  excusesText,
  guardingRules,
  MOST_PENDING,
  pendingToShow,
  timeToRuleText,
  unguardedLessons,
  unruledRecurrences,
} from "../look-up/loop-stats.ts";
import { documentLink, entryLink, recurrencesHtml, stateBadges } from "./entry-pages.ts";
import type { Page } from "./frame.ts";
import { guardsHtml } from "./guards-html.ts";
import { type Html, html, joined, type Part } from "./html.ts";
import { entryHref } from "./links.ts";
import { unreadableHtml } from "./list-pages.ts";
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

const NONE = html`<p class="meta">None.</p>`;

function listHtml(items: readonly Html[]): Html {
  return items.length === 0 ? NONE : html`<ul class="rows">${items}</ul>`;
}

/** The first items. The others are behind `href`, or else folded away. */
function firstItems(items: readonly Html[], href?: string): Html {
  const rest = items.slice(MOST_PENDING);
  const words = `And ${rest.length} more.`;
  const more = href
    ? html`<p><a href="${href}">${words}</a></p>`
    : html`<details><summary>${words}</summary>${listHtml(rest)}</details>`;
  return html`${listHtml(items.slice(0, MOST_PENDING))}${rest.length > 0 && more}`;
}

/** The month's questions: what was learned, what came back, and which guards should go. */
function reviewHtml(model: SiteModel): Html {
  const { stats, lineage } = model;
  const learned = stats.lessons
    .toReversed()
    .map(
      ({ entry }) =>
        html`<li><a href="${entryHref(entry)}">${entry.title}</a><p class="meta">${stateBadges(model, entry)} <time>${entry.date}</time></p></li>`,
    );
  const failed = stats.failedRules.map(
    ({ entry, documents, recurrences }) =>
      html`<li><a class="title" href="${entryHref(entry)}">${entry.rule ?? entry.title}</a><p class="meta">${badge("failed", counted(recurrences.length, "time"))} ${recurrencesHtml(recurrences)}${documents.length > 0 && html` · in ${joined(documents.map((one) => documentLink(one)))}`}</p></li>`,
  );
  const unruled = unruledRecurrences(stats).map((again) => {
    const earlier = linked(lineage.earlierThan(again), "recurs").map((one) => entryLink(one));
    return html`<li><a href="${entryHref(again)}">${again.title}</a><p class="meta"><time>${again.date}</time> ${earlier.length > 0 && html`repeats ${joined(earlier)}`}</p></li>`;
  });
  const dead = stats.deadGuards.map(
    ({ rule, guard, cause }) =>
      html`<li>${documentLink(rule)}, guard ${rule.guards.indexOf(guard) + 1}: ${DEAD_CAUSES[cause]}<p class="meta"><code>${guardText(guard)}</code></p></li>`,
  );
  const excused = stats.oftenExcused.map((one) => html`<li>${documentLink(one.rule)}, ${excusesText(one)}</li>`);
  return html`<h2>Learned, newest first</h2>
${firstItems(learned, "index.html")}
<h2 id="failed">Rules whose incident happened again</h2>
${listHtml(failed)}
<h2>Came back before there was a rule</h2>
${firstItems(unruled)}
<h2>Dead guards</h2>
${listHtml(dead)}
<h2>Often excused</h2>
${listHtml(excused)}`;
}

export function statsPage(model: SiteModel): Page {
  const { stats } = model;
  const { months, pending, daysToRule, ruledAtOnce } = stats;
  const waits = WAITS.map(([label, most], at): [string, number] => [
    label,
    daysToRule.filter((days) => days <= most && days > (WAITS[at - 1]?.[1] ?? -1)).length +
      (at === 0 ? ruledAtOnce : 0),
  ]);
  const oldest = pendingToShow(stats).map(({ entry, days, recurrences }): [Part, number] => [
    html`<a href="${entryHref(entry)}">${entry.title}</a> ${recurrences > 0 && badge("failed", `again, ${counted(recurrences, "time")}`)}`,
    days,
  ]);
  const states = Object.entries(countByProtection(stats.lessons)).map(([state, count]): [Part, number] => [
    html`<a href="index.html#status=${state}">${PROTECTION_WORDS[state as ProtectionState]}</a>`,
    count,
  ]);
  const guarded = [...guardingRules(stats)].map(
    ([rule, entries]) =>
      html`<li>${documentLink(rule)} <span class="meta">from ${joined(entries.map((entry) => entryLink(entry)))}</span>${guardsHtml(model, rule)}</li>`,
  );
  const written = unguardedLessons(stats).map(
    (entry) => html`<li><a href="${entryHref(entry)}">${entry.rule ?? entry.title}</a></li>`,
  );
  const main = html`<h1>Does the loop work?</h1>
<p>${countsText(stats)} <span class="meta">Built on <time>${model.builtOn}</time>.</span></p>
${unreadableHtml(model)}
${model.unrunGuards && html`<p class="notice">${model.unrunGuards}</p>`}
${chart("State", ["lessons"], states)}
${reviewHtml(model)}
<h2>Guarded</h2>
${listHtml(guarded)}
<h2>Only written down</h2>
${firstItems(written, "index.html#status=written")}
<h2>Merges, by month</h2>
${model.isShallow && html`<p class="meta">This was built in a shallow clone, so older merges are not counted.</p>`}
${
  months.length === 0
    ? NONE
    : chart(
        "Month",
        ["lesson", "none", "no line"],
        months
          .toReversed()
          .map(({ month, lesson, none: empty, missing }) => [html`<time>${month}</time>`, lesson, empty, missing]),
      )
}
<h2>Oldest pending entries</h2>
${oldest.length === 0 ? NONE : chart("Entry", ["days"], oldest)}
${pending.length > oldest.length && html`<p><a href="index.html#status=pending">And ${pending.length - oldest.length} more.</a></p>`}
<h2>From incident to rule</h2>
<p>${timeToRuleText(stats)}</p>
${chart("The rule came", ["entries"], waits)}`;
  return { href: "stats.html", section: "Stats", title: "Stats", main };
}
