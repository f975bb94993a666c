import { type EntryState, STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import type { Stems } from "../../core/search/search-items.ts";
import { type Html, html, type Part } from "./html.ts";

/** One row of the index page's list. Both the build and the browser's script render it with `rowHtml`. */
export type ListRow = [
  href: string,
  id: string,
  /** An entry's state, or the kind of any other document. */
  kind: string,
  date: string,
  title: string,
  note: string,
  tags: string[],
  hasFailed?: boolean,
];

/** The search index, which the browser loads at the first search. `items` are in the order of the rows. */
export interface SearchData {
  items: [head: Stems, body: Stems, weight: number, text: string][];
  vocabulary: string;
}

export const PAGE_SIZE = 50;

/** The badge, and the filter, of a lesson whose rule did not hold. The lesson keeps its state beside it. */
export const FAILED = "failed";

export function badgeWords(kind: string): string {
  return kind === FAILED ? "did not hold" : (STATE_WORDS[kind as EntryState] ?? kind);
}

export function badge(kind: string, label = badgeWords(kind)): Html {
  return html`<span class="badge is-${kind}">${label}</span>`;
}

export function failureBadge(hasFailed = false): Html | false {
  return hasFailed && badge(FAILED);
}

/** `mark` highlights the words that match the search. */
export function rowHtml(row: ListRow, snippet = row[5], mark = (text: string): Part => text): Html {
  const [href, id, kind, date, title, , tags, hasFailed] = row;
  return html`<li><a class="title" href="${href}">${mark(title)}</a>${snippet !== "" && html`<p>${mark(snippet)}</p>`}<p class="meta">${badge(kind)} ${failureBadge(hasFailed)} <code>${id}</code> ${date !== "" && html`<time>${date}</time>`} ${tags.map((tag) => html`<span class="tag">${tag}</span> `)}</p></li>`;
}
