import { protectionCountsText } from "../../core/model/lessons/lesson.ts";
import { STATES } from "../../core/model/lessons/protection-words.ts";
import { byText, counted, unique } from "../../lib/base/text.ts";
import { countsText } from "../look-up/loop-stats.ts";
import { entryLink } from "./entry-pages.ts";
import type { Page } from "./frame.ts";
import { type Html, html, type Part } from "./html.ts";
import { badgeWords, FAILED, type ListRow, PAGE_SIZE, rowHtml } from "./rows.ts";
import type { SiteModel } from "./site-model.ts";

/** The notice on each page that lists or counts the entries, where some are missing from it. */
export function unreadableHtml({ unreadable }: SiteModel): Part {
  const files = unreadable.map(({ path, line, cause }) => html`<li><code>${path}:${line}</code> ${cause}</li>`);
  return (
    files.length > 0 &&
    html`<details class="notice"><summary>This site leaves out ${counted(files.length, "entry", "entries")} that can't be read.</summary><ul>${files}</ul></details>`
  );
}

/** A drop-down filter. One with no values is hidden unless the URL sets it. */
function filter(
  name: string,
  label: string,
  values: readonly string[],
  wordsOf = (value: string): string => value,
): Html {
  return html`<label${values.length === 0 && html` hidden`}>${label} <select name="${name}"><option value="">all</option>${values.map((value) => html`<option value="${value}">${wordsOf(value)}</option>`)}</select></label>`;
}

/** The index page. The newest entries are in its HTML, so it can be read at once, and without JavaScript. */
export function firstPage(model: SiteModel, rows: readonly ListRow[]): Page {
  const { entries, stats, failures } = model;
  const states: string[] = STATES.filter((state) => stats.states[state] > 0);
  if (entries.some((entry) => failures.has(entry.id))) states.push(FAILED);
  const failed = stats.failedRules.length;
  const main = html`<h1>Ledger</h1>
<p>${countsText(stats)} ${stats.lessons.length > 0 && html`<br>${protectionCountsText(stats.lessons)}`} ${failed > 0 && html`<a href="stats.html#failed">${counted(failed, "rule")} did not hold.</a>`}</p>
${unreadableHtml(model)}
<form role="search">
<label class="wide">Search <input type="search" name="q" autocomplete="off" aria-keyshortcuts="/" placeholder="Entries, rules and the kernel (press /)"></label>
${filter("status", "State", states, badgeWords)}
${filter("tag", "Tag", unique(entries.flatMap(({ tags }) => tags)).sort(byText))}
${filter(
  "year",
  "Year",
  unique(entries.map(({ date }) => date.slice(0, 4)))
    .sort(byText)
    .reverse(),
)}
</form>
<p id="count" class="meta" role="status">Newest first</p>
<ul id="rows" class="rows">${rows.slice(0, Math.min(PAGE_SIZE, entries.length)).map((row) => rowHtml(row))}</ul>
<button id="more" type="button" hidden>Show more</button>
<noscript><p><a href="all.html">Every entry</a></p></noscript>`;
  return { href: "index.html", section: "Ledger", title: "Ledger", main };
}

export function everyEntryPage(model: SiteModel): Page {
  const main = html`<h1>Every entry</h1>${unreadableHtml(model)}<ul>${model.lineage.entries.map((entry) => html`<li>${entryLink(entry)} ${entry.title}</li>`)}</ul>`;
  return { href: "all.html", section: "Ledger", title: "Every entry", main };
}
