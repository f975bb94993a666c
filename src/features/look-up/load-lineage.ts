import type { ListedEntry } from "../../core/model/ledger/status.ts";
import { lessonOf } from "../../core/model/lessons/lesson.ts";
import { Lineage } from "../../core/model/lessons/lineage.ts";
import { type Rulebook, rulesIn } from "../../core/model/rules/rulebook.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { unique } from "../../lib/base/text.ts";
import { findDeadGuards } from "./dead-guards.ts";
import { findArrivals } from "./landing-commits.ts";

/** Links the working tree's entries and rules, with all that `lessonOf` and the order of landing need. */
export async function loadLineage(project: Project, entries: readonly ListedEntry[], book: Rulebook): Promise<Lineage> {
  const [deadGuards, arrivals] = await Promise.all([
    findDeadGuards(
      project,
      rulesIn(book).filter(({ from }) => from.length > 0),
    ),
    findArrivals(project, entries),
  ]);
  return new Lineage(entries, book, { deadGuards, arrivals });
}

/** A lineage that is good only for the states of a few entries. No history and no other rule's files are read. */
export async function loadLineageAbout(
  project: Project,
  entries: readonly ListedEntry[],
  about: readonly ListedEntry[],
): Promise<Lineage> {
  const book = await loadRules(project.reader.workingTree);
  const hopeful = new Lineage(entries, book);
  const rules = unique(about.flatMap((entry) => lessonOf(hopeful, entry).guardedBy));
  const deadGuards = await findDeadGuards(project, rules);
  return deadGuards.size === 0 ? hopeful : new Lineage(entries, book, { deadGuards });
}
