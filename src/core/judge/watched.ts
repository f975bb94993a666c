import { unique } from "../../lib/base/text.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { humanOnly } from "../checks/human-only.ts";
import { type AnyCheck, checksFor, watchedGlobs } from "../checks/registry.ts";
import type { Guard } from "../guards/registry.ts";
import { HOME_PATH } from "../model/config/paths.ts";
import type { Policy } from "../model/config/schema.ts";
import { PACKAGE_PATH, SIMPLE_GIT_HOOKS_SCRIPT } from "../model/hook-files.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { type KeptTest, keptTestsOf, placesOfMovedTest } from "../model/rules/kept-guards.ts";
import { AGENTS_DIR, PROJECT_FILE } from "../model/rules/locations.ts";
import { findGoverningConfig } from "../store/load-config.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { isInNamedFile } from "./change/lost-tests.ts";

/*
 * Every shortcut past the judge asks here which paths the checks watch: the note that spares a commit from starting Node,
 * the gate of an agent's edit, an audit's prefilter, and the preview of an audit.
 */

/** The paths that the checks watch in a change to one tree, and the policy and enforced rules that they follow from. */
export interface Watched {
  policy: Policy;
  rules: AgentDocument[];
  /** The globs of all the checks together. */
  globs: string[];
  byCheck: { check: AnyCheck; globs: string[] }[];
}

interface Governed {
  tree: TreeId;
  policy: Policy;
  /** At least the projects whose files may be asked about. Other folders do no harm. */
  projects: readonly string[];
  /** Leaves out the checks that never judge a step of history. */
  isHistory?: boolean;
}

/** The files that decide what is watched. Two trees that are equal in these and in kept tests watch the same paths. */
export const SETTING_GLOBS = [HOME_PATH, `**/${AGENTS_DIR}`, `**/${PROJECT_FILE}`];

/** The folders that hold all of `SETTING_GLOBS`, where the projects are known. */
export function settingFolders(projects: readonly string[]): string[] {
  return [HOME_PATH, AGENTS_DIR, ...projects];
}

export function watchedUnder(
  policy: Policy,
  rules: AgentDocument[],
  isHistory = false,
  hookFiles: string[] = [],
): Watched {
  const byCheck = checksFor(isHistory).map((check) => ({
    check,
    globs: [...watchedGlobs(policy, rules, [check]), ...(check === humanOnly ? hookFiles : [])],
  }));
  return { policy, rules, byCheck, globs: unique(byCheck.flatMap(({ globs }) => globs)) };
}

export async function loadWatched(
  reader: RepoReader,
  { tree, policy, projects, isHistory }: Governed,
): Promise<Watched> {
  const rules = await reader.enforcedRulesIn(tree, projects);
  const places = new Map<Guard, string[]>();
  // A kept test is watched in its own file while it is there. An audit's answer must hold for many trees.
  const follow = async (test: KeptTest): Promise<void> => {
    if (isHistory || !(await isInNamedFile({ reader }, tree, test)))
      places.set(test.guard, placesOfMovedTest(test, policy));
  };
  await Promise.all(keptTestsOf(rules).map(follow));
  const followed = rules.map((rule) =>
    rule.guards.some((guard) => places.has(guard))
      ? { ...rule, guards: rule.guards.map((guard) => ({ ...guard, in: places.get(guard) ?? guard.in })) }
      : rule,
  );
  const mayHookInPackage = !isHistory && (await reader.repository.trees.file(tree, SIMPLE_GIT_HOOKS_SCRIPT));
  return watchedUnder(policy, followed, isHistory, mayHookInPackage ? [PACKAGE_PATH] : []);
}

/** What is watched in a change that targets a branch's tip. `fallback` is the policy where the tip never had a valid one. */
export async function loadWatchedAtTip(
  reader: RepoReader,
  tip: string | undefined,
  fallback: Policy,
  findProjects = (tree: TreeId): Promise<string[]> => reader.snapshotOf(tree).findProjects(),
): Promise<Watched> {
  const [{ policy = fallback }, tree] = await Promise.all([findGoverningConfig(reader, tip), reader.treeOf(tip)]);
  return loadWatched(reader, { tree, policy, projects: await findProjects(tree) });
}
