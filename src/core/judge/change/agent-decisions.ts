import { valueOr } from "../../../lib/base/result.ts";
import { unique, unixText } from "../../../lib/base/text.ts";
import type { MessageField } from "../../../lib/formats/commit-message.ts";
import { mergeBase } from "../../../lib/git/history/commits.ts";
import { mergeTexts } from "../../../lib/git/merge-text.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { AgentDecision, EntryChange } from "../../checks/change.ts";
import { landedVersions, readEntryFile } from "../../checks/ledger/entry-files.ts";
import { isHookFile, takesHooksOut } from "../../model/hook-files.ts";
import { bindingKindOf, hasSameEffect } from "../../model/rules/binding.ts";
import { protectedAmong, readProtection } from "../../store/protected-branches.ts";
import { loadApprovals } from "../../store/rules/approvals.ts";
import type { ChangeContext } from "../change-context.ts";
import { readCommitRange } from "../commit-range.ts";
import type { CommitRange } from "../scope.ts";
import { listChangedSince, listSides } from "./agent-commit.ts";
import { readShippedTexts } from "./shipped-text.ts";

type Version = string | undefined;

/** An agent's commit, with what its merge or squash brings in. */
interface AgentCommit {
  context: ChangeContext;
  parentTree: TreeId;
  /** The newest landed commits that the merge brings in, each with its merge base with the first parent. */
  landed: { tree: TreeId; fork: TreeId }[];
}

async function readVersion({ reader }: ChangeContext, tree: TreeId, path: string): Promise<Version> {
  const { trees } = reader.repository;
  const file = await trees.file(tree, path);
  // A symlink has no text, so compare its blob id.
  return file && unixText((await trees.textOf(file)) ?? file.objectId);
}

/** Applies someone else's edit (`before` to `after`) to our version. On a conflict, returns ours unchanged. */
async function withEdit(path: string, ours: Version, before: Version, after: Version): Promise<Version> {
  if (hasSameEffect(path, before, after)) return ours;
  if (hasSameEffect(path, ours, before)) return after;
  if (ours === undefined || before === undefined || after === undefined) return ours;
  return (await mergeTexts(before, ours, after)) ?? ours;
}

/** `start`, and every version that can be reached from it through a person's approvals. */
function approvedVersions({ reader }: ChangeContext, path: string, start: Version): Set<Version> {
  const approvals = loadApprovals(reader.repository, path);
  const versions = new Set([start]);
  for (const version of versions)
    for (const { before, after } of approvals) if (hasSameEffect(path, version, before)) versions.add(after);
  return versions;
}

/** Whether the agent itself changed a file: the result isn't explained by landed commits, approvals or a release. */
async function isOwnDecision({ context, parentTree, landed }: AgentCommit, path: string): Promise<boolean> {
  const read = (tree: TreeId): Promise<Version> => readVersion(context, tree, path);
  const result = await read(context.trees.result);
  const isResult = (version: Version): boolean => hasSameEffect(path, version, result);
  let ours = await read(parentTree);
  if (isResult(ours)) return false;
  for (const { tree, fork } of landed) ours = await withEdit(path, ours, await read(fork), await read(tree));
  if (isHookFile(path)) return takesHooksOut(path, ours, result);
  if ([...approvedVersions(context, path, ours)].some(isResult)) return false;
  const shipped = await readShippedTexts(context.reader, parentTree, context.trees.result, path);
  if (!shipped) return true;
  return !isResult(ours === undefined ? shipped.after : await withEdit(path, ours, shipped.before, shipped.after));
}

/** The unlanded commits that a merge's heads bring in, and the landed commits that they are based on. */
async function readMergedCommits({ reader, trees }: ChangeContext, heads: readonly string[]): Promise<CommitRange> {
  const [{ all }, { patterns }] = await Promise.all([reader.branches(), readProtection(reader, [trees.target])]);
  return readCommitRange(reader.repository, heads, unique(protectedAmong(all, patterns).map(({ commit }) => commit)));
}

/** The paths of the new entries that redact, and of the entries that they redact. */
function redactionPaths(entries: readonly EntryChange[]): Set<string> {
  const drafts = entries.filter((entry) => landedVersions(entry).length === 0);
  const ids = drafts.flatMap(({ id, files }) => {
    const redacted = files.result.flatMap((file) => valueOr(readEntryFile(file))?.relations.redacts ?? []);
    return redacted.length > 0 ? [id, ...redacted] : [];
  });
  return new Set(
    entries.filter(({ id }) => ids.includes(id)).flatMap(({ files }) => files.result.map(({ path }) => path)),
  );
}

function waives({ fields }: { fields: readonly MessageField[] }): boolean {
  return fields.some(({ key }) => key === "ledger-waive");
}

/** The decisions in a coding agent's commit that only a person may make. None in the commit that adopts Ledgerline. */
export async function readAgentDecisions(
  context: ChangeContext,
  entries: readonly EntryChange[],
): Promise<AgentDecision[]> {
  const { reader, scope, policy, isAdoption } = context;
  const { result } = scope;
  if (result.kind !== "pending" || !result.isByAgent || policy.agents.mayDecide || isAdoption) return [];
  const [parent, ...heads] = listSides(context);
  if (parent === undefined) return [];
  const redactions = redactionPaths(entries);
  const files = (await listChangedSince(context, [parent])).flatMap(({ path }) => {
    const other = redactions.has(path) ? "redaction" : isHookFile(path) && "hooks";
    const kind: AgentDecision["kind"] | false = bindingKindOf(path) ?? other;
    return kind ? [{ kind, path }] : [];
  });
  const isMerge = heads.length > 0;
  const mayBringDecision = isMerge && (files.length > 0 || scope.range.commits.some(waives));
  const brought = mayBringDecision ? await readMergedCommits(context, heads) : { bases: [], commits: [] };
  const landed = await Promise.all(
    brought.bases.map(async (base) => ({
      tree: await reader.treeOf(base),
      fork: await reader.treeOf(await mergeBase(reader.repository, [parent, base])),
    })),
  );
  const commit = { context, parentTree: await reader.treeOf(parent), landed };
  const isOwn = await Promise.all(files.map(({ path }) => isOwnDecision(commit, path)));
  // A squash drops the messages of the squashed commits, so their waivers don't count.
  const messages = [result.message ?? [], result.isSquash ? [] : brought.commits].flat();
  const waivers = messages.some(waives) ? [{ kind: "waiver" as const }] : [];
  return [...files.filter((_, at) => isOwn[at]), ...waivers].map((decision) => ({ ...decision, isMerge }));
}
