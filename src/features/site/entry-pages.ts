import { fieldTexts } from "../../core/model/ledger/fields.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { lessonOf, protectionCountsText } from "../../core/model/lessons/lesson.ts";
import { STATES } from "../../core/model/lessons/protection-words.ts";
import type { FailedRule } from "../../core/model/lessons/recurrences.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { byText, counted, unique } from "../../lib/base/text.ts";
import { countsText } from "../look-up/loop-stats.ts";
import type { Page } from "./frame.ts";
import { guardsHtml } from "./guards-html.ts";
import { facts, type Html, html, joined, type Part } from "./html.ts";
import { documentHref, entryHref } from "./links.ts";
import { prose } from "./prose.ts";
import { badge, type ListRow, PAGE_SIZE, rowHtml } from "./rows.ts";
import type { SiteModel } from "./site-model.ts";

/** The most entries of a chain that one page shows. Without a limit, the site's size would be quadratic. */
const LONGEST_CHAIN = 40;

export function entryLink(entry: ListedEntry, up = ""): Html {
  return html`<a href="${up}${entryHref(entry)}">${entry.id}</a>`;
}

export function documentLink(document: AgentDocument, up = ""): Html {
  return html`<a href="${up}${documentHref(document)}">${document.title}</a>`;
}

export function landingHtml(landing: LandingCommit | undefined): Part {
  return (
    landing &&
    html`Landed on ${landing.date} in ${landing.isMerge ? "merge" : "commit"} <code>${landing.commit.slice(0, 12)}</code> ${landing.subject}`
  );
}

export function chainHtml(
  { lineage, landings, isShallow }: SiteModel,
  start: readonly ListedEntry[],
  current?: ListedEntry,
): Html {
  const chain = lineage.chainOf(start);
  const first = Math.max(0, (current ? chain.indexOf(current) : 0) - LONGEST_CHAIN / 2);
  const shown = chain.slice(first, first + LONGEST_CHAIN);
  const steps = shown.map((entry) => {
    const notes = [
      joined(
        lineage
          .earlierThan(entry)
          .slice(0, LONGEST_CHAIN)
          .map((link) => html`${link.relation} ${entryLink(link.entry, "../")}`),
      ),
      landingHtml(landings.get(entry.id)) ??
        (packOfId(entry.id) ? `From the pack ${packOfId(entry.id)}` : !isShallow && "Not landed yet"),
      ...lineage
        .documentsFrom(entry)
        .map((document) => html`Led to the ${document.kind} ${documentLink(document, "../")}`),
    ].filter((note) => (Array.isArray(note) ? note.length > 0 : note));
    const title =
      entry === current
        ? html`<strong>${entry.title}</strong>`
        : html`<a href="../${entryHref(entry)}">${entry.title}</a>`;
    return html`<li${entry === current && html` aria-current="true"`}><p class="meta"><time>${entry.date}</time> <code>${entry.id}</code> ${badge(lessonOf(lineage, entry).state)}</p>${title}${notes.map((note) => html`<p class="meta">${note}</p>`)}</li>`;
  });
  return html`<ol class="chain">${steps}</ol>${shown.length < chain.length && html`<p class="meta">These are ${shown.length} of ${chain.length}. The why command lists them all.</p>`}`;
}

/** The notice on the page of a rule whose incident happened again. */
export function failureHtml(failures: readonly FailedRule[]): Part {
  const again = unique(failures.flatMap(({ recurrences }) => recurrences));
  return (
    again.length > 0 &&
    html`<p class="rule did-not-hold"><strong>This rule did not hold.</strong> It happened again: ${joined(again.map((one) => html`${entryLink(one, "../")} on ${one.date}`))}</p>`
  );
}

export function entryPage(model: SiteModel, entry: ListedEntry): Page {
  const { lineage, stories } = model;
  const body = stories.get(entry) ?? "";
  const successor = lineage.get(entry.successor ?? "");
  const { state, guardedBy } = lessonOf(lineage, entry);
  const guarding = guardedBy.map(
    (rule) => html`<h2>Guarded by ${documentLink(rule, "../")}</h2>${guardsHtml(model, rule)}`,
  );
  const main = html`<p class="meta"><code>${entry.id}</code> <time>${entry.date}</time> ${badge(state)}${successor && successor.status !== "withdrawn" && html` ${state !== entry.status && entry.status} by ${entryLink(successor, "../")}`}</p>
<h1>${entry.title}</h1>
${entry.rule !== undefined && entry.rule !== entry.title && html`<p class="rule"><span class="meta">${entry.status === "active" ? "Rule" : "Its rule was"}</span> ${entry.rule}</p>`}
${failureHtml(model.stats.failedRules.filter((failed) => failed.entry === entry))}
${prose(body, { ...model, pack: packOfId(entry.id) }, "../")}
${facts([
  ["Paths", joined(entry.paths.map((path) => html`<code>${path}</code>`))],
  [
    "Tags",
    joined(
      entry.tags.map(
        (tag) => html`<a href="../index.html#tag=${encodeURIComponent(Buffer.from(tag).toString())}">${tag}</a>`,
      ),
    ),
  ],
  ...fieldTexts(entry.extra).map(([key, text]): [string, Part] => [
    key.replaceAll("_", " "),
    /^https?:\/\/\S+$/.test(text) ? html`<a href="${text}" rel="noreferrer">${text}</a>` : text,
  ]),
])}
${guarding}
<h2>Chain</h2>
${chainHtml(model, [entry], entry)}`;
  return { href: entryHref(entry), section: "Ledger", title: `${entry.id} ${entry.title}`, main };
}

/** A drop-down filter. One with no values is hidden unless the URL sets it. */
function filter(name: string, label: string, values: readonly string[]): Html {
  return html`<label${values.length === 0 && html` hidden`}>${label} <select name="${name}"><option value="">all</option>${values.map((value) => html`<option>${value}</option>`)}</select></label>`;
}

/** The index page. The newest entries are in its HTML, so it can be read at once, and without JavaScript. */
export function firstPage({ entries, stats }: SiteModel, rows: readonly ListRow[]): Page {
  const failed = stats.failedRules.length;
  const main = html`<h1>Ledger</h1>
<p>${countsText(stats)} ${stats.lessons.length > 0 && html`<br>${protectionCountsText(stats.lessons)}`} ${failed > 0 && html`<a href="stats.html">${counted(failed, "rule")} did not hold.</a>`}</p>
<form role="search">
<label class="wide">Search <input type="search" name="q" autocomplete="off" aria-keyshortcuts="/" placeholder="Entries, rules and the kernel (press /)"></label>
${filter(
  "status",
  "State",
  STATES.filter((state) => stats.states[state] > 0),
)}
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

export function everyEntryPage({ lineage: { entries } }: SiteModel): Page {
  const main = html`<h1>Every entry</h1><ul>${entries.map((entry) => html`<li>${entryLink(entry)} ${entry.title}</li>`)}</ul>`;
  return { href: "all.html", section: "Ledger", title: "Every entry", main };
}
