import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { type LedgerLesson, lessonOf, stateJson } from "../../core/model/lessons/lesson.ts";
import type { ShowResult } from "../../core/model/public-types.ts";
import { entryJson, entryNamed, listEntriesWithPacks, loadBody } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadLineageAbout } from "./load-lineage.ts";

export async function showEntry(
  project: Project,
  typed: string,
): Promise<{ json: ShowResult; entry: ListedEntry; lesson: LedgerLesson }> {
  const list = await listEntriesWithPacks(project);
  const entry = entryNamed(project, list, typed);
  const lineage = await loadLineageAbout(project, list.entries, [entry]);
  const lesson = lessonOf(lineage, entry);
  const later = lineage.laterThan(entry).map((link) => ({ id: link.entry.id, relation: link.relation }));
  const story = { extra: entry.extra, body: await loadBody(project, entry), later };
  return { json: { entry: { ...entryJson(project, entry), ...stateJson(lesson), ...story } }, entry, lesson };
}
