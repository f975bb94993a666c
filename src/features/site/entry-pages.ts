import { textsOf } from "../../core/model/ledger/fields.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { lessonOf } from "../../core/model/lessons/lesson.ts";
import { type FailedRule, linked } from "../../core/model/lessons/recurrences.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import type { LandingCommit } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { counted, unique } from "../../lib/base/text.ts";
import type { Page } from "./frame.ts";
import { guardsHtml } from "./guards-html.ts";
import { facts, type Html, html, joined, type Part } from "./html.ts";
import { documentHref, entryHref } from "./links.ts";
import { prose } from "./prose.ts";
import { badge, failureBadge } from "./rows.ts";
import type { SiteModel } from "./site-model.ts";

/** The most entries of a chain that one page shows. Without a limit, the site's size would be quadratic. */
const LONGEST_CHAIN = 40;
const MOST_RECURRENCES = 5;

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

/** An entry's state, and whether its lesson's rule did not hold. */
export function stateBadges({ lineage, failures }: SiteModel, entry: ListedEntry): Html {
  return html`${badge(lessonOf(lineage, entry).state)} ${failureBadge(failures.has(entry.id))}`;
}

/** Where a pack was copied from. */
export function packOrigin({ packs }: SiteModel, name: string | undefined): Part {
  const manifest = packs.find((pack) => pack.name === name)?.manifest;
  return (
    manifest &&
    html`<code>${manifest.source}${manifest.ref !== undefined && `#${manifest.ref}`}</code> at <code>${manifest.commit.slice(0, 12)}</code>`
  );
}

/** The places that a page shows of a chain: the oldest, those around `current`, and the newest. */
export function placesToShow(length: number, current: number): number[] {
  const quarter = LONGEST_CHAIN / 4;
  const around = Math.max(quarter, Math.min(current - quarter / 2, length - 3 * quarter));
  const run = (from: number, count: number): number[] => Array.from({ length: count }, (_, at) => from + at);
  if (length <= LONGEST_CHAIN) return run(0, length);
  return [...run(0, quarter), ...run(around, quarter), ...run(length - 2 * quarter, 2 * quarter)];
}

export function chainHtml(model: SiteModel, start: readonly ListedEntry[], current?: ListedEntry): Html {
  const { lineage, landings, isShallow } = model;
  const chain = lineage.chainOf(start);
  const places = placesToShow(chain.length, current ? chain.indexOf(current) : 0);
  const steps = places.map((place, at) => {
    const entry = chain[place] as ListedEntry;
    const skipped = chain.slice((places[at - 1] ?? -1) + 1, place);
    const gap =
      skipped[0] &&
      html`<li class="meta">${counted(skipped.length, "more entry", "more entries")}, from ${entryLink(skipped[0], "../")}</li>`;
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
    return html`${gap}<li${entry === current && html` aria-current="true"`}><p class="meta"><time>${entry.date}</time> <code>${entry.id}</code> ${stateBadges(model, entry)}</p>${title}${notes.map((note) => html`<p class="meta">${note}</p>`)}</li>`;
  });
  return html`<ol class="chain">${steps}</ol>`;
}

/** The latest of some recurrences, which are given oldest first. The chain has the others. */
export function recurrencesHtml(recurrences: readonly ListedEntry[], up = ""): Html {
  const latest = recurrences.slice(-MOST_RECURRENCES);
  const earlier = recurrences.length - latest.length;
  return html`${joined(latest.map((one) => html`${entryLink(one, up)} on <time>${one.date}</time>`))}${earlier > 0 && `, and ${counted(earlier, "time")} before`}`;
}

/** The notice on the page of a rule whose incident happened again. */
export function failureHtml({ lineage }: SiteModel, failures: readonly FailedRule[]): Part {
  const again = unique(failures.flatMap(({ recurrences }) => recurrences)).sort(lineage.order);
  return (
    again.length > 0 &&
    html`<p class="rule did-not-hold"><strong>This rule did not hold.</strong> It happened again: ${recurrencesHtml(again, "../")}</p>`
  );
}

function fieldValueHtml(text: string): Part {
  return /^https?:\/\/\S+$/i.test(text) ? html`<a href="${text}" rel="noreferrer">${text}</a>` : text;
}

export function entryPage(model: SiteModel, entry: ListedEntry): Page {
  const { lineage, stories } = model;
  const body = stories.get(entry) ?? "";
  const successor = lineage.get(entry.successor ?? "");
  const { state, guardedBy, entry: speaker } = lessonOf(lineage, entry);
  const ruled = entry.rule === undefined ? speaker : entry;
  const pack = packOfId(entry.id);
  const corrections = linked(lineage.laterThan(entry), "corrects").filter(({ status }) => status !== "withdrawn");
  // The list holds only this ledger's entries, so a pack's tag would lead to none.
  const tagHtml = (tag: string): Part =>
    pack ? tag : html`<a href="../index.html#tag=${encodeURIComponent(Buffer.from(tag).toString())}">${tag}</a>`;
  const guarding = guardedBy.map(
    (rule) => html`<h2>Guarded by ${documentLink(rule, "../")}</h2>${guardsHtml(model, rule)}`,
  );
  const main = html`<p class="meta"><code>${entry.id}</code> <time>${entry.date}</time> ${stateBadges(model, entry)}${successor && successor.status !== "withdrawn" && html` ${state !== entry.status && entry.status} by ${entryLink(successor, "../")}`}</p>
<h1>${entry.title}</h1>
${ruled.rule !== undefined && ruled.rule !== entry.title && html`<p class="rule"><span class="meta">${ruled.status === "active" ? "Rule" : "Its rule was"}</span> ${ruled.rule}</p>`}
${failureHtml(model, model.failures.get(entry.id) ?? [])}
${prose(body, { ...model, pack }, "../")}
${facts([
  ["Paths", joined(entry.paths.map((path) => html`<code>${path}</code>`))],
  ["Tags", joined(entry.tags.map(tagHtml))],
  ...Object.entries(entry.extra).map(([key, value]): [string, Part] => [
    key.replaceAll("_", " "),
    joined(textsOf(value).map(fieldValueHtml)),
  ]),
  ["Corrected by", joined(corrections.map((one) => entryLink(one, "../")))],
  [`The pack ${pack}`, packOrigin(model, pack)],
])}
${guarding}
<h2>Chain</h2>
${chainHtml(model, [entry], entry)}`;
  return { href: entryHref(entry), section: "Ledger", title: `${entry.id} ${entry.title}`, main };
}
