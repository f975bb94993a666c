import { posix } from "node:path";
import { unique } from "../../lib/base/text.ts";
import { Ancestry, listMergeBases } from "../../lib/git/history/ancestry.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import type { Finding } from "../checks/finding.ts";
import { traitsOf } from "../checks/registry.ts";
import { CONFIG_PATH } from "../model/config/policy.ts";
import { foldersAbove } from "../model/rules/locations.ts";
import type { ChangeContext } from "./change-context.ts";
import type { Scope } from "./scope.ts";

/*
 * `git subtree` merges another repository into a folder. If that repository is governed too, its commits have a ledger
 * at the top, and `Ledger:` and `RFC:` lines, none of which is this project's.
 */

/** `git subtree add` names its folder and the commit that it took in the merge's message. */
async function isAddedBySubtree(
  { objects }: Repository,
  merge: string,
  folder: string,
  side: string,
): Promise<boolean> {
  const lines = (await objects.read(merge)).content.toString().split("\n");
  const dirs = lines.flatMap((line) => /^git-subtree-dir: (.+)/.exec(line)?.[1] ?? []);
  return dirs.some((dir) => posix.join(dir, ".") === folder) && lines.includes(`git-subtree-split: ${side}`);
}

/** Whether the merge puts its side's config and all its entries into a subfolder. */
async function isSubtreeMerge(
  { reader, policy }: ChangeContext,
  { id, tree: merged }: { id?: string; tree: TreeId },
  first: string,
  side: string,
): Promise<boolean> {
  const { repository, ledgers } = reader;
  const { trees } = repository;
  const [ours, theirs] = await Promise.all([reader.treeOf(first), reader.treeOf(side)]);
  if (!(await trees.file(theirs, CONFIG_PATH))) return false;
  const changed = await trees.differences(ours, merged);
  for (const folder of unique(changed.flatMap(({ path }) => foldersAbove(path)))) {
    const config = `${folder}/${CONFIG_PATH}`;
    if (!(await trees.file(merged, config)) || (await trees.file(theirs, config))) continue;
    // A merge base suggests a branch that only moved its files, unless the folder is known to be a subtree.
    const isKnown = (await trees.file(ours, config)) || (id && (await isAddedBySubtree(repository, id, folder, side)));
    if (!isKnown && (await listMergeBases(repository, first, side)).length > 0) continue;
    const kept = await reader.ledgerIn(await trees.folder(merged, folder), policy);
    if ((await ledgers.gained(kept, await reader.ledgerIn(theirs, policy))).length === 0) return true;
  }
  return false;
}

function mayComeFromSubtree(finding: Finding): boolean {
  if (finding.code === "entry-removed") return finding.byMerge;
  if (finding.code === "entry-secret") return finding.isBuried === true;
  return traitsOf(finding).about === "line" ? finding.commit !== undefined : finding.code.startsWith("kernel-rfc-");
}

/**
 * The scope with each subtree's history reduced to one commit with no lines, as `--squash` leaves it. Undefined if
 * there is no subtree. Finding one takes a diff of each merge, so it is done only for findings that it could explain.
 */
export async function withoutSubtreeHistory(
  context: ChangeContext,
  findings: readonly Finding[],
): Promise<Scope | undefined> {
  if (!findings.some(mayComeFromSubtree)) return undefined;
  const { scope } = context;
  const { result, range } = scope;
  const subtreeTips = new Set<string>();
  for (const merge of [...(result.kind === "pending" ? [result] : []), ...range.commits]) {
    const [first = "", ...sides] = merge.parents;
    for (const side of sides) if (await isSubtreeMerge(context, merge, first, side)) subtreeTips.add(side);
  }
  if (subtreeTips.size === 0) return undefined;
  const cut = range.commits.map((one) => (subtreeTips.has(one.id) ? { ...one, parents: [], fields: [] } : one));
  const commits = new Ancestry(cut).between(result.kind === "pending" ? result.parents : [result.id], []);
  return { ...scope, range: { ...range, commits, subtreeTips } };
}
