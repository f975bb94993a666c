import {
  holdsAny,
  readQuery,
  type Searchable,
  type SearchQuery,
  searchTyped,
  snippetOf,
} from "../../../core/search/search-items.ts";
import { counted } from "../../../lib/base/text.ts";
import { html, type Part } from "../html.ts";
import { badgeWords, FAILED, type ListRow, PAGE_SIZE, rowHtml, type SearchData } from "../rows.ts";

declare const ledgerRows: ListRow[];
declare const ledgerSearch: SearchData;

const form = document.querySelector("form") as HTMLFormElement;
const box = form.querySelector("input") as HTMLInputElement;
const list = document.getElementById("rows") as HTMLElement;
const more = document.getElementById("more") as HTMLElement;
const count = document.getElementById("count") as HTMLElement;
const fields = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")];

let index: Promise<{ items: Searchable[]; vocabulary: string[] }> | undefined;
let found: number[] = [];
let query: SearchQuery | undefined;

/** A load that fails is forgotten, so the next search tries again. */
function loadIndex(): NonNullable<typeof index> {
  index ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "search.js", onload, onerror }));
  })
    .then(() => ({
      items: ledgerSearch.items.map(([head, body, weight]) => ({ head, body, weight })),
      vocabulary: ledgerSearch.vocabulary.split(" "),
    }))
    .catch((error: unknown) => {
      index = undefined;
      throw error;
    });
  return index;
}

function marked(text: string): Part {
  return text
    .split(/([\p{L}\p{N}\p{M}]+)/u)
    .map((word, at) => (query && at % 2 === 1 && holdsAny(word, query) > 0 ? html`<mark>${word}</mark>` : word));
}

function showMore(): void {
  const page = found.slice(list.children.length, list.children.length + PAGE_SIZE).map((at) => {
    const snippet = query && snippetOf(ledgerSearch.items[at]?.[3] ?? "", query);
    const isMatch = query && snippet && holdsAny(snippet, query) > 0;
    return rowHtml(ledgerRows[at] as ListRow, isMatch ? snippet : undefined, marked);
  });
  list.insertAdjacentHTML("beforeend", html`${page}`.markup);
  more.hidden = list.children.length >= found.length;
}

/** Shows what the form asks for. False if that can't be shown, or the query has changed meanwhile. */
async function refresh(): Promise<boolean> {
  const q = box.value;
  const isSearch = q.trim() !== "";
  if (isSearch && !query) count.textContent = "Searching…";
  const searched = isSearch ? await loadIndex().catch(() => undefined) : undefined;
  if (q !== box.value) return false;
  if (isSearch && !searched) {
    count.textContent = "The search index did not load. Press Enter to try again.";
    return false;
  }
  const { status, tag, year } = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  query = searched && readQuery(q, searched.vocabulary);
  const places =
    searched && query
      ? searchTyped(searched.items, query, q).map(({ at }) => at)
      : ledgerRows.flatMap((row, at) => (row[3] === "" ? [] : at));
  found = places.filter((at) => {
    const [, , kind, date, , , tags, hasFailed] = ledgerRows[at] as ListRow;
    const hasStatus = !status || (status === FAILED ? hasFailed : kind === status);
    return hasStatus && (!tag || tags.includes(tag)) && (!year || date.startsWith(year));
  });
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren();
  showMore();
  if (hadFocus) (list.querySelector("a") ?? box).focus();
  count.textContent = searched
    ? `${counted(found.length, "match", "matches")}, best first`
    : `${counted(found.length, "entry", "entries")}, newest first`;
  return true;
}

/** The list's state when the user followed a link, to restore on Back. */
interface ListPlace {
  shown: number;
  focused: number;
  top: number;
}

function returnTo({ shown, focused, top }: ListPlace): void {
  while (list.children.length < Math.min(shown, found.length)) showMore();
  list.children[focused]?.querySelector("a")?.focus({ preventScroll: true });
  scrollTo({ top });
}

/** Restores the search from the URL's fragment, so that Back and shared links work. */
async function readAddress(): Promise<void> {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) {
    const value = saved.get(field.name) ?? "";
    field.value = value;
    // A <select> ignores a value that it has no option for, which would drop the filter.
    if (field instanceof HTMLSelectElement && field.value !== value)
      field.add(new Option(field.name === "status" ? badgeWords(value) : value, value, false, true));
    if (value !== "") field.closest("label")?.removeAttribute("hidden");
  }
  // Pressing "/" on another page opens this one with an empty "q".
  if (saved.get("q") === "") box.focus();
  await refresh();
  if (history.state) returnTo(history.state);
}

list.addEventListener("click", ({ target }) => {
  const focused = [...list.children].findIndex((row) => row.contains(target as Node));
  history.replaceState({ shown: list.children.length, focused, top: scrollY } satisfies ListPlace, "");
});
form.addEventListener("input", () => {
  history.replaceState(
    null,
    "",
    `#${new URLSearchParams(fields.filter(({ value }) => value !== "").map(({ name, value }) => [name, value]))}`,
  );
  void refresh();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if ((await refresh()) && document.activeElement === box) list.querySelector("a")?.focus();
});
box.addEventListener("focus", () => loadIndex().catch(() => {}));
more.addEventListener("click", () => {
  const next = list.children.length;
  showMore();
  list.children[next]?.querySelector("a")?.focus();
});
addEventListener("hashchange", readAddress);
addEventListener("keydown", (event) => {
  const stops: Element[] = [box, ...list.querySelectorAll("a")];
  const at = stops.indexOf(document.activeElement ?? document.body);
  const step = at < 0 ? undefined : { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && stops[at + step];
  if (!(next instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  next.focus();
});
void readAddress();
