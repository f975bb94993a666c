import { listMergeBases } from "../../../lib/git/history/ancestry.ts";
import type { TreeId } from "../../../lib/git/trees.ts";
import type { DroppedEntry } from "../../checks/change.ts";
import type { Ledger } from "../../store/ledger/ledgers.ts";
import type { ChangeContext } from "../change-context.ts";

interface Merge {
  id: string | undefined;
  tree: TreeId;
  parents: string[];
}

/** Whether another parent inherited the entry from a merge base and deleted it, so the merge is not what dropped it. */
async function wasShared(
  { reader, policy }: ChangeContext,
  { parents }: Merge,
  side: string,
  id: string,
): Promise<boolean> {
  for (const other of parents.filter((parent) => parent !== side)) {
    const forks = await reader.once(`forks ${side} ${other}`, () => listMergeBases(reader.repository, side, other));
    if (await reader.ledgers.holds(await reader.ledgerAt(other, policy), id)) continue;
    for (const fork of forks) if (await reader.ledgers.holds(await reader.ledgerAt(fork, policy), id)) return true;
  }
  return false;
}

async function cameBack({ reader, policy, scope, ledgers }: ChangeContext, merge: Merge, id: string): Promise<boolean> {
  if (await reader.ledgers.holds(ledgers.result, id)) return true;
  const descendants = new Set([merge.id]);
  for (const commit of scope.range.commits.toReversed()) {
    if (!commit.parents.some((parent) => descendants.has(parent))) continue;
    descendants.add(commit.id);
    if (await reader.ledgers.holds(await reader.ledgerIn(commit.tree, policy), id)) return true;
  }
  return false;
}

async function dropsFrom(context: ChangeContext, merge: Merge, merged: Ledger, side: string): Promise<DroppedEntry[]> {
  const { reader, policy } = context;
  const ledger = await reader.ledgerAt(side, policy);
  const drops: DroppedEntry[] = [];
  for (const id of await reader.ledgers.gained(merged, ledger)) {
    if ((await wasShared(context, merge, side, id)) || (await cameBack(context, merge, id))) continue;
    drops.push({ id, merge: merge.id, side: { commit: side, value: await reader.ledgers.filesOf(ledger, id) } });
  }
  return drops;
}

/** The entries that a merge dropped. Compares with every parent, since `merge -s ours` shows in no other diff. */
export async function readDrops(context: ChangeContext): Promise<DroppedEntry[]> {
  const { scope, reader, policy } = context;
  const pending = scope.result.kind === "pending" ? [{ ...scope.result, id: undefined }] : [];
  const merges: Merge[] = [...pending, ...scope.range.commits].filter(({ parents }) => parents.length > 1);
  const drops = await Promise.all(
    merges.map(async (merge) => {
      const merged = await reader.ledgerIn(merge.tree, policy);
      const sides = merge.parents.filter((side) => !scope.range.subtreeTips?.has(side));
      return (await Promise.all(sides.map((side) => dropsFrom(context, merge, merged, side)))).flat();
    }),
  );
  return drops.flat();
}
