import { type Guard, ignoresPaths, isReadFromHistory, kindOfGuard } from "../../core/guards/registry.ts";
import { mentionsTest } from "../../core/guards/test-names.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import type { DeadCause } from "../../core/model/lessons/lineage.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { type KeptTest, keptTestsOf } from "../../core/model/rules/kept-guards.ts";
import { globsOfGuard } from "../../core/model/rules/reach.ts";
import { reachAmong } from "../../core/model/rules/reached-files.ts";
import { listStepsSinceLanding, sinceLastException } from "../../core/store/rules/guard-history.ts";
import { readFile, type Snapshot } from "../../core/store/snapshot.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listFilesInTree, listWorkingPaths } from "../../lib/git/listing.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { ScannedProject } from "../rules/scan.ts";
import { loadIdleGuards } from "../rules/standing-exceptions.ts";

/** A tree to look at in place of the working tree, and the commit whose history leads to it. */
export interface InspectedTree {
  tree: TreeId;
  tip: string | undefined;
}

async function listGuardsWithNoFile(
  { repository, policy }: ScannedProject,
  rules: readonly AgentDocument[],
  revision: InspectedTree | undefined,
): Promise<Guard[]> {
  const needsFiles = (rule: AgentDocument, guard: Guard): boolean =>
    globsOfGuard(rule, guard).length > 0 &&
    !(ignoresPaths(guard) || isReadFromHistory(guard) || kindOfGuard(guard).forbidsNewFiles?.(guard.value));
  const placed = rules.flatMap((rule) =>
    rule.guards.flatMap((guard) => (needsFiles(rule, guard) ? { rule, guard } : [])),
  );
  if (placed.length === 0) return [];
  const files: { path: string }[] = revision
    ? await listFilesInTree(repository, revision.tree, () => true)
    : (await listWorkingPaths(repository, [])).map((path) => ({ path }));
  const reachedBy = reachAmong(files, ownFoldersOf(policy));
  return placed.filter(({ rule, guard }) => reachedBy(rule, guard).length === 0).map(({ guard }) => guard);
}

/** A kept test that left today's files still runs from history, unless it was gone when its rule was last excused. */
async function wasDropped(
  { reader, repository }: ScannedProject,
  test: KeptTest,
  snapshot: Snapshot,
  revision: InspectedTree | undefined,
): Promise<boolean> {
  const today = await readFile(snapshot, test.file);
  if (mentionsTest(today, test.name) || repository.isShallow) return false;
  const tip = revision?.tip ?? (await findCommit(repository, "HEAD"))?.id;
  const steps = tip === undefined ? [] : await listStepsSinceLanding(reader, tip, test.rule, test.guard);
  const [from, start] = [steps, sinceLastException(steps, test.rule)].map(([first]) => first?.commit);
  if (!from || !start) return today === undefined;
  const { followTest } = await import("../../core/verify/kept-tests/follow-test.ts");
  const followed = await followTest(reader, test, { commit: from.id }, { commit: start.id });
  if (!followed) return true;
  const [first, last] = await Promise.all([
    repository.trees.text(from.tree, test.file),
    repository.trees.text(start.tree, followed.file),
  ]);
  // A title that a table makes is spelt in no version, so nothing shows that it is gone.
  return mentionsTest(first, test.name) && !mentionsTest(last, test.name) && followed.rewritten === undefined;
}

/** The guards that have nothing left to refuse, with the cause. Nothing is run. */
export async function findDeadGuards(
  project: ScannedProject,
  rules: readonly AgentDocument[],
  revision?: InspectedTree,
): Promise<Map<Guard, DeadCause>> {
  const snapshot = revision ? project.reader.snapshotOf(revision.tree) : project.reader.workingTree;
  const tests = keptTestsOf(rules);
  const [unreaching, idle, dropped] = await Promise.all([
    listGuardsWithNoFile(project, rules, revision),
    loadIdleGuards(project, rules, snapshot),
    Promise.all(tests.map((test) => wasDropped(project, test, snapshot, revision))),
  ]);
  return new Map<Guard, DeadCause>([
    ...unreaching.map((guard) => [guard, "no-file"] as const),
    ...[...idle].map((guard) => [guard, "text-gone"] as const),
    ...tests.filter((_, at) => dropped[at]).map(({ guard }) => [guard, "test-dropped"] as const),
  ]);
}
