import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { nearestEntries, type Titled } from "../../core/search/similar.ts";
import type { Project } from "../../core/store/project.ts";
import { loadSearchIndex } from "../../core/store/search-index.ts";

/** The earlier entries that a new one may repeat, best first. */
export async function findSimilarEntries(project: Project, draft: Titled): Promise<ListedEntry[]> {
  const { entries, items, vocabulary } = await loadSearchIndex(project, { isAboutToChange: true });
  // Spreading ten thousand objects would take longer than ranking them.
  const earlier = entries.map((entry, at) => {
    const { head = "", body = "", weight = 1 } = items[at] ?? {};
    return { title: entry.title, rule: entry.rule, head, body, weight, entry };
  });
  const standing = earlier.filter(({ entry }) => entry.status !== "withdrawn");
  return nearestEntries(draft, standing, vocabulary).map(({ entry }) => entry);
}
