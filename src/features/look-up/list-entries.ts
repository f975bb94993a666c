import { hasFields, splitField } from "../../core/model/ledger/fields.ts";
import { lessonOf, stateJson } from "../../core/model/lessons/lesson.ts";
import type { ListInput, ListResult } from "../../core/model/public-types.ts";
import {
  entryJson,
  listEntries,
  optionValues,
  type QueryAnswer,
  unreadableJson,
} from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { projectPath } from "../../core/store/user-paths.ts";
import { reachesInto } from "../../lib/formats/globs/glob.ts";
import { splitList } from "../../lib/formats/values.ts";
import { loadLineage } from "./load-lineage.ts";
import { firstDayOf } from "./since.ts";

/** The entries that pass every filter, oldest first. `total` is the count before filtering. */
export async function filterEntries(
  project: Project,
  input: ListInput,
): Promise<QueryAnswer<ListResult> & { total: number }> {
  const tags = optionValues(input.tag)
    ?.flatMap((typed) => [typed, ...splitList(typed)])
    .map((tag) => tag.toLowerCase());
  const paths = optionValues(input.path)?.map((path) => projectPath(project.repository, path));
  const [since, fields] = [firstDayOf(input.since), optionValues(input.field)?.map(splitField) ?? []];
  const [{ entries, unreadable }, book] = await Promise.all([
    listEntries(project),
    loadRules(project.reader.workingTree),
  ]);
  const lineage = await loadLineage(project, entries, book);
  // A correction's fields and tags are those of the entry that it corrects, which would count twice.
  const skipsCorrections =
    (fields.length > 0 || Boolean(tags?.length)) && !optionValues(input.status)?.includes("correction");
  const passing = entries
    .filter(({ relations }) => !(skipsCorrections && relations.corrects))
    .filter((entry) => entry.date >= since && hasFields(entry.extra, fields))
    .filter((entry) => tags?.some((tag) => entry.tags.some((own) => own.toLowerCase() === tag)) ?? true)
    .filter((entry) => paths?.some((path) => reachesInto(entry.paths, path)) ?? true)
    .sort(lineage.order)
    .map((entry) => ({ entry, lesson: lessonOf(lineage, entry) }))
    // The index calls every entry with no `rule` pending, even a guarded one, so here only the state may say that.
    .filter(
      ({ entry, lesson }) =>
        optionValues(input.status)?.some(
          (one) => one === lesson.state || (one === entry.status && one !== "pending"),
        ) ?? true,
    );
  const listed = passing.map(({ entry, lesson }) => Object.assign(entryJson(project, entry), stateJson(lesson)));
  const json = { entries: listed, ...unreadableJson(unreadable) };
  return { json, unreadable, total: entries.length };
}
