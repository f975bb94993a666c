import { valueOr } from "../../lib/base/result.ts";
import { mergeBase } from "../../lib/git/history/commits.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { readSides, type Sides } from "../checks/sides.ts";
import { CONFIG_PATH, DEFAULT_POLICY } from "../model/config/policy.ts";
import type { Policy } from "../model/config/schema.ts";
import type { Ledger } from "../store/ledger/ledgers.ts";
import { findGoverningConfig, type GoverningConfig, invalidConfig, loadConfig } from "../store/load-config.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { auditedTip, type Scope } from "./scope.ts";

/** A scope with its trees and its policy: the input from which a `Change` is built. */
export interface ChangeContext {
  reader: RepoReader;
  scope: Scope;
  policy: Policy;
  policyCommit: string | undefined;
  isAdoption: boolean;
  trees: Sides<TreeId>;
  ledgers: Sides<Ledger>;
}

async function targetPolicy(reader: RepoReader, scope: Scope, tree: TreeId): Promise<GoverningConfig> {
  const { target } = scope;
  const own = valueOr(await reader.configIn(tree));
  if (own || target === undefined) return { policy: own, commit: target };
  if (scope.gate !== "history") return findGoverningConfig(reader, target);
  // For a past step, search the timeline, so that an audit starts no extra git process.
  for (const { commit } of await (await reader.timeline(scope.branchTip)).touches([CONFIG_PATH], target)) {
    const policy = valueOr(await reader.configIn(await reader.treeOf(commit)));
    if (policy) return { policy, commit };
  }
  return { policy: undefined, commit: undefined };
}

async function adoptedPolicy(reader: RepoReader, scope: Scope, result: TreeId): Promise<Policy | undefined> {
  const own = await reader.configIn(result);
  // The config check reports what is wrong with it.
  if (own) return valueOr(own) ?? DEFAULT_POLICY;
  if (scope.result.kind === "commit") return undefined;
  const unstaged = await loadConfig(reader.workingTree);
  if (unstaged?.ok === false) throw invalidConfig(unstaged.problem);
  return unstaged?.value;
}

/** Undefined when neither side has ever had a config. */
export async function loadChangeContext(reader: RepoReader, scope: Scope): Promise<ChangeContext | undefined> {
  const { target, result, range } = scope;
  reader.note(range.commits);
  const fork = range.bases.length > 1 ? { value: await mergeBase(reader.repository, range.bases) } : undefined;
  // An unrelated history, such as gh-pages, is compared with the empty tree, so it removes nothing.
  const bases = range.bases.length > 0 ? range.bases : [undefined];
  const commits = { result: result.kind === "commit" ? result.id : undefined, target, bases, fork };
  const trees = await readSides<string | undefined, TreeId>(commits, (commit) => reader.treeOf(commit));
  if (result.kind === "pending") trees.result = result.tree;
  const governing = await targetPolicy(reader, scope, trees.target);
  const policy = governing.policy ?? (await adoptedPolicy(reader, scope, trees.result));
  if (!policy) return undefined;
  const ledgers = await readSides(trees, (tree) => reader.ledgerIn(tree, policy));
  return { reader, scope, policy, policyCommit: governing.commit, isAdoption: !governing.policy, trees, ledgers };
}

/** The commit whose history is searched for valid landed versions. */
export function historyTip({ scope }: ChangeContext): string | undefined {
  return scope.target === undefined ? undefined : (auditedTip(scope) ?? scope.target);
}
