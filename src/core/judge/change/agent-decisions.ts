import { valueOr } from "../../../lib/base/result.ts";
import { unique, unixText } from "../../../lib/base/text.ts";
import type { MessageField } from "../../../lib/formats/commit-message.ts";
import { mergeBase } from "../../../lib/git/history/commits.ts";
import { mergeTexts } from "../../../lib/git/merge-text.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { AgentDecision, EntryChange } from "../../checks/change.ts";
import { readEntryFile } from "../../checks/ledger/entry-files.ts";
import { bindingKindOf, decidesTheSame } from "../../model/rules/binding.ts";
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
  /** Each newest landed commit that it brings in, and where that parted from the first parent. */
  landed: { tree: TreeId; fork: TreeId }[];
}

async function readVersion({ reader }: ChangeContext, tree: TreeId, path: string): Promise<Version> {
  const { trees } = reader.repository;
  const file = await trees.file(tree, path);
  // A link has no text, so its id stands for it.
  return file && unixText((await trees.textOf(file)) ?? file.objectId);
}

/** Our version with somebody else's edit in it. Where the two conflict, choosing is a decision, so ours stays. */
async function withEdit(path: string, ours: Version, before: Version, after: Version): Promise<Version> {
  if (decidesTheSame(path, before, after)) return ours;
  if (decidesTheSame(path, ours, before)) return after;
  if (ours === undefined || before === undefined || after === undefined) return ours;
  return (await mergeTexts(before, ours, after)) ?? ours;
}

/** The versions that a person's approvals lead to, one after another. */
function approvedVersions({ reader }: ChangeContext, path: string, start: Version): Set<Version> {
  const approvals = loadApprovals(reader.repository, path);
  const versions = new Set([start]);
  for (const version of versions)
    for (const { before, after } of approvals) if (decidesTheSame(path, version, before)) versions.add(after);
  return versions;
}

/** Whether a file differs from all that a merge of what has landed, an approval or a release would make of it. */
async function isOwnDecision({ context, parentTree, landed }: AgentCommit, path: string): Promise<boolean> {
  const read = (tree: TreeId): Promise<Version> => readVersion(context, tree, path);
  const result = await read(context.trees.result);
  const isResult = (version: Version): boolean => decidesTheSame(path, version, result);
  let ours = await read(parentTree);
  if (isResult(ours)) return false;
  for (const { tree, fork } of landed) ours = await withEdit(path, ours, await read(fork), await read(tree));
  if ([...approvedVersions(context, path, ours)].some(isResult)) return false;
  const shipped = await readShippedTexts(context.reader, parentTree, context.trees.result, path);
  if (!shipped) return true;
  return !isResult(ours === undefined ? shipped.after : await withEdit(path, ours, shipped.before, shipped.after));
}

/** What the heads of a merge hold beyond the protected branches, and the landed commits that they stand on. */
async function readBrought({ reader, trees }: ChangeContext, heads: readonly string[]): Promise<CommitRange> {
  const [{ all }, { patterns }] = await Promise.all([reader.branches(), readProtection(reader, [trees.target])]);
  return readCommitRange(reader.repository, heads, unique(protectedAmong(all, patterns).map(({ commit }) => commit)));
}

/** The files of the entries that redact, and of those that they open to an edit. */
function redactionPaths(entries: readonly EntryChange[]): Set<string> {
  const ids = entries.flatMap(({ id, files }) => {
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

/** What a coding agent's commit decides, though that is a person's to do. Before the adoption nothing binds yet. */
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
    const kind = bindingKindOf(path) ?? (redactions.has(path) ? ("redaction" as const) : undefined);
    return kind ? [{ kind, path }] : [];
  });
  const isMerge = heads.length > 0;
  const mayBringDecision = isMerge && (files.length > 0 || scope.range.commits.some(waives));
  const brought = mayBringDecision ? await readBrought(context, heads) : { bases: [], commits: [] };
  const landed = await Promise.all(
    brought.bases.map(async (base) => ({
      tree: await reader.treeOf(base),
      fork: await reader.treeOf(await mergeBase(reader.repository, [parent, base])),
    })),
  );
  const commit = { context, parentTree: await reader.treeOf(parent), landed };
  const isOwn = await Promise.all(files.map(({ path }) => isOwnDecision(commit, path)));
  // A squash drops the lines of the commits that it takes in.
  const messages = [result.message ?? [], result.isSquash ? [] : brought.commits].flat();
  const waivers = messages.some(waives) ? [{ kind: "waiver" as const }] : [];
  return [...files.filter((_, at) => isOwn[at]), ...waivers].map((decision) => ({ ...decision, isMerge }));
}
