import { readGitFile } from "../../lib/git/worktree/merge-state.ts";
import { type Guard, kindOfGuard } from "../guards/registry.ts";
import type { Policy } from "../model/config/schema.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import { foldersAbove } from "../model/rules/locations.ts";
import { isInside } from "../model/rules/rulebook.ts";
import { readCache, writeCache } from "../store/cache.ts";
import { findGoverningConfig } from "../store/load-config.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { loadEnforcedRules } from "../store/rules/load-rules.ts";
import { readRefsStamp } from "./edit.ts";
import { checkoutScope } from "./staged.ts";

/** One guard on an agent's commands, with its rule, which a refusal quotes. */
export interface CommandGuard {
  rule: AgentDocument;
  guard: Guard;
  onlyWarns: boolean;
}

function commandGuardsOf(rules: readonly AgentDocument[], policy: Policy | undefined): CommandGuard[] {
  return rules.flatMap((rule) =>
    rule.guards.flatMap((guard) => {
      const onlyWarns = guard.level === "warn" || policy?.mode === "warn";
      return kindOfGuard(guard).judgeCommand ? [{ rule, guard, onlyWarns }] : [];
    }),
  );
}

/** The command guards that have landed. Cached until a ref changes, so that most commands start no git process. */
async function loadLandedGuards(reader: RepoReader): Promise<CommandGuard[]> {
  const { repository } = reader;
  const refs = await readRefsStamp(repository);
  const stamp = refs && `${refs} ${readGitFile(repository, "HEAD")}`;
  const cached = readCache<{ stamp?: string; guards: CommandGuard[] }>(repository, "command-rules")?.head;
  if (stamp !== undefined && cached?.stamp === stamp) return cached.guards;
  const { target } = await checkoutScope(reader);
  const [{ policy }, tree] = await Promise.all([findGoverningConfig(reader, target), reader.treeOf(target)]);
  const rules = await reader.enforcedRulesIn(tree, await reader.snapshotOf(tree).findProjects());
  const guards = commandGuardsOf(rules, policy);
  writeCache(repository, "command-rules", { stamp, guards });
  return guards;
}

/**
 * The guards on a coding agent's commands in the folder `here`: the working tree's, plus the landed ones, so that
 * editing a rule file can't lift a guard.
 */
export async function loadCommandGuards(reader: RepoReader, policy: Policy, here: string): Promise<CommandGuard[]> {
  const [landed, saved] = await Promise.all([
    loadLandedGuards(reader),
    loadEnforcedRules(reader.workingTree, foldersAbove(`${here}/`)),
  ]);
  return [...landed, ...commandGuardsOf(saved, policy)].filter(({ rule }) => isInside(rule.project, `${here}/`));
}
