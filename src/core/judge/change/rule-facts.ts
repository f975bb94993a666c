import { unique } from "../../../lib/base/text.ts";
import { listDeletedPaths } from "../../../lib/git/history/walk.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { Change, RuleState } from "../../checks/change.ts";
import { checksFor, watchedGlobs } from "../../checks/registry.ts";
import { withStatus } from "../../model/ledger/status.ts";
import { packOfId } from "../../model/packs/names.ts";
import { AGENTS_DIR, foldersAbove, isRulebookFile } from "../../model/rules/locations.ts";
import type { Unreadable } from "../../model/rules/rulebook.ts";
import { loadPackEntries } from "../../store/packs/pack-entries.ts";
import { loadRules, loadUnreadableGuards } from "../../store/rules/load-rules.ts";
import { projectsAmong } from "../../store/snapshot.ts";
import type { ChangeContext } from "../change-context.ts";
import { listChangedSince } from "./agent-commit.ts";
import { readEnforcedChange } from "./enforcement.ts";
import { changedFiles, readWatchedFiles } from "./files.ts";
import { readLostTests } from "./lost-tests.ts";
import { rootsOf } from "./roots.ts";
import { followSharedMoves } from "./shared-moves.ts";

type RuleFacts = Pick<Change, "files" | "enforcement" | "rulebook" | "agentPaths">;

export async function ruleStateIn(
  { reader, policy }: Pick<ChangeContext, "reader" | "policy">,
  tree: TreeId,
): Promise<RuleState> {
  const book = await loadRules(reader.snapshotOf(tree));
  const cites = book.documents.some(({ from }) => from.length > 0);
  const entries = cites ? withStatus((await reader.entriesIn(await reader.ledgerIn(tree, policy))).entries) : [];
  const citesPack = book.documents.some(({ pack, from }) => pack === undefined && from.some(packOfId));
  const shared = citesPack ? withStatus((await loadPackEntries(reader.snapshotOf(tree))).entries) : [];
  return { book, cited: new Map(entries.concat(shared).map((entry) => [entry.id, entry])) };
}

/** Every project that a branch has or once had. An audit lists them once, to avoid diffing all files at every step. */
export function projectsOfAudit({ reader, policy }: ChangeContext, tip: string): Promise<string[]> {
  return reader.once(`projects ever ${tip}`, async () => {
    const [standing, deleted] = await Promise.all([
      reader.snapshotOf(await reader.treeOf(tip)).findProjects(),
      reader
        .governedLine(tip)
        .then(({ steps }) => listDeletedPaths(reader.repository, steps, `*/${AGENTS_DIR}/rules/*`, policy.ledger.dir)),
    ]);
    return unique([...standing, ...projectsAmong(deleted)]);
  });
}

/** The paths that an agent's commit itself changes. What a merge brings in from a parent doesn't count. */
async function listAgentPaths(context: ChangeContext): Promise<string[]> {
  const { scope, policy } = context;
  if (scope.result.kind !== "pending" || !scope.result.isByAgent || policy.humanOnly.length === 0) return [];
  return (await listChangedSince(context, scope.result.parents)).map(({ path }) => path);
}

/** The target's unreadable guard rules. Empty if the change repairs any, so that they can be repaired one at a time. */
async function findUnrepairedRules(
  { reader, trees }: ChangeContext,
  folders: readonly string[],
): Promise<Unreadable[]> {
  const before = await loadUnreadableGuards(reader.snapshotOf(trees.target), folders);
  const after = before.length === 0 ? [] : await loadUnreadableGuards(reader.snapshotOf(trees.result), folders);
  return before.every(({ path }) => after.some((one) => one.path === path)) ? before : [];
}

export async function readRuleFacts(context: ChangeContext): Promise<RuleFacts> {
  const { reader, scope, policy, trees: sides } = context;
  const { trees } = reader.repository;
  const isHistory = scope.gate === "history";
  const checks = checksFor(isHistory);
  const all = isHistory ? undefined : await changedFiles(trees, sides);
  const folders = isHistory
    ? await projectsOfAudit(context, scope.branchTip)
    : unique((all ?? []).flatMap(({ path }) => foldersAbove(path)));
  const rules = all?.length === 0 ? [] : await reader.enforcedRulesIn(sides.target, folders);
  // For a past step, diff only the watched roots, unless there are guards: they need the whole diff to find renames.
  const files =
    all ?? (await changedFiles(trees, sides, rules.length > 0 ? [""] : rootsOf(watchedGlobs(policy, rules, checks))));
  const textGlobs = watchedGlobs(
    policy,
    rules,
    checks.filter(({ watches }) => watches.texts),
  );
  const touchesRules = all?.some(({ path }) => isRulebookFile(path));
  const [result, ...before] = touchesRules
    ? await Promise.all(unique([sides.result, sides.target, ...sides.bases]).map((tree) => ruleStateIn(context, tree)))
    : [];
  const unreadable = scope.lands && all?.length ? await findUnrepairedRules(context, folders) : undefined;
  const forGuards = rules.length > 0 ? await followSharedMoves(reader.repository, sides, files) : files;
  return {
    files: await readWatchedFiles(trees, files, textGlobs),
    enforcement: {
      ...(await readEnforcedChange(context, rules, forGuards, folders)),
      unreadable,
      lostTests: await readLostTests(context, rules, forGuards),
    },
    rulebook: result && { result, before, keepsIndexes: policy.ledger.index === "always" || scope.lands },
    agentPaths: await listAgentPaths(context),
  };
}
