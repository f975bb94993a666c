import { lessonOf } from "../../core/model/lessons/lesson.ts";
import type { SearchInput, SearchResult } from "../../core/model/public-types.ts";
import { readQuery, type SearchQuery, searchTyped, snippetOf } from "../../core/search/search-items.ts";
import { wordsOf } from "../../core/search/words.ts";
import { optionValues, type QueryAnswer, unreadableJson } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadSearchIndex, type SearchDocument } from "../../core/store/search-index.ts";
import { usageError } from "../../lib/base/errors.ts";
import { loadLineageAbout } from "./load-lineage.ts";

export async function searchProject(
  project: Project,
  typed: string,
  input: SearchInput,
): Promise<QueryAnswer<SearchResult> & { query: SearchQuery }> {
  const text = typed.trim();
  if (wordsOf(text).length === 0) throw usageError("Give a word to search for.");
  const { entries, items, describe, vocabulary, unreadable } = await loadSearchIndex(project);
  const [query, name, kinds] = [readQuery(text, vocabulary), text.toUpperCase(), optionValues<string>(input.kind)];
  const isNamed = ({ id }: SearchDocument): boolean => id.length === name.length && id.toUpperCase() === name;
  const found = searchTyped(items, query, text)
    .map(({ at, score }) => ({ document: describe(at), entry: entries[at], score }))
    .filter(({ document }) => kinds?.includes(document.kind) ?? true)
    .sort((a, b) => Number(isNamed(b.document)) - Number(isNamed(a.document)));
  const best = found.slice(0, input.limit ?? 10);
  const lineage = await loadLineageAbout(
    project,
    entries,
    best.flatMap(({ entry }) => entry ?? []),
  );
  const results = best.map(async ({ document: { kind, id, title, path, status, readText }, entry, score }) => {
    const snippet = snippetOf(await readText(), query);
    const state = entry && lessonOf(lineage, entry).state;
    return { kind, id, title, path, status, state, score: Number(score.toFixed(3)), snippet };
  });
  const json = { query: text, total: found.length, results: await Promise.all(results), ...unreadableJson(unreadable) };
  return { json, query, unreadable };
}
