import { fieldTexts } from "../../core/model/ledger/fields.ts";
import { lessonOf } from "../../core/model/lessons/lesson.ts";
import { packOfId } from "../../core/model/packs/names.ts";
import { stemsOf } from "../../core/search/search-items.ts";
import {
  bodyOfEntry,
  documentItems,
  headOfEntry,
  type SearchDocument,
  weightOf,
} from "../../core/store/search-index.ts";
import { withoutMarkup } from "../../lib/formats/markdown/markdown.ts";
import { entryPage } from "./entry-pages.ts";
import { pageText } from "./frame.ts";
import { kernelPage, rfcPage } from "./kernel-pages.ts";
import { documentHref, entryHref, invariantAnchor, rfcHref } from "./links.ts";
import { everyEntryPage, firstPage } from "./list-pages.ts";
import type { ListRow, SearchData } from "./rows.ts";
import { documentPage, rulesPage } from "./rule-pages.ts";
import type { SiteModel } from "./site-model.ts";
import { statsPage } from "./stats-page.ts";

/** Wraps data in a script, because a page on file:// can't use fetch. */
function dataScript(name: string, data: unknown): string {
  return `globalThis.${name} = JSON.parse(${JSON.stringify(JSON.stringify(data))});\n`;
}

function hrefOf({ kernels }: SiteModel, { kind, id, path }: SearchDocument): string {
  if (kind === "invariant") return `kernel.html#${invariantAnchor(kernels, path, id)}`;
  return kind === "rfc" ? rfcHref({ path }) : documentHref({ path, name: id });
}

async function listData(model: SiteModel): Promise<{ rows: ListRow[]; search: SearchData }> {
  const { lineage, stories, book, rfcs, kernels, failures } = model;
  const vocabulary = new Set<string>();
  const rows: ListRow[] = [];
  const items: SearchData["items"] = [];
  const ofPacks = lineage.entries.slice(model.entries.length);
  for (const entry of [...model.entries.toSorted(lineage.order).reverse(), ...ofPacks]) {
    const { id, date, title, rule = title, tags } = entry;
    const story = stories.get(entry) ?? "";
    const note = rule === title ? "" : rule;
    // A row with no date is found by a search, but is not in the ledger's list.
    if (packOfId(id)) rows.push([entryHref(entry), id, "pack", "", title, note, [], failures.has(entry.id)]);
    else
      rows.push([
        entryHref(entry),
        id,
        lessonOf(lineage, entry).state,
        date,
        title,
        note,
        tags,
        failures.has(entry.id),
      ]);
    items.push([
      stemsOf(headOfEntry(entry), vocabulary),
      stemsOf(bodyOfEntry(entry, story), vocabulary),
      weightOf(entry),
      [withoutMarkup(story), ...fieldTexts(entry.extra).map((field) => field.join(": "))].join("\n\n"),
    ]);
  }
  for (const document of documentItems(book.documents, rfcs, kernels, vocabulary)) {
    const { kind, id, title, head, body, weight, readText } = document;
    rows.push([hrefOf(model, document), id, kind, "", title, "", []]);
    items.push([head, body, weight, withoutMarkup(await readText())]);
  }
  return { rows, search: { items, vocabulary: [...vocabulary].join(" ") } };
}

/** Every file of the site but its script and its style, by path. */
export async function siteFiles(model: SiteModel): Promise<Map<string, string>> {
  const { rows, search } = await listData(model);
  const pages = [
    firstPage(model, rows),
    everyEntryPage(model),
    rulesPage(model),
    kernelPage(model),
    statsPage(model),
    ...model.lineage.entries.map((entry) => entryPage(model, entry)),
    ...model.book.documents.map((document) => documentPage(model, document)),
    ...model.rfcs.map((rfc) => rfcPage(model, rfc)),
  ];
  return new Map([
    ...pages.map((page): [string, string] => [page.href, pageText(model.name, page)]),
    ["rows.js", dataScript("ledgerRows", rows)],
    ["search.js", dataScript("ledgerSearch", search)],
  ]);
}
