import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { entriesLanded, syncOf } from "../judge/change/messages.ts";
import { loadChangeContext } from "../judge/change-context.ts";
import type { Policy } from "../model/config/schema.ts";
import { protectedAmong, readProtection } from "../store/protected-branches.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import type { StagedScope } from "./staged.ts";

/** The given IDs that a protected branch holds. */
export async function knownLanded(reader: RepoReader, policy: Policy, ids: readonly string[]): Promise<Set<string>> {
  const { all } = await reader.branches();
  const landed = new Set<string>();
  for (const { commit } of protectedAmong(all, (await readProtection(reader, [])).patterns)) {
    const ledger = await reader.ledgerAt(commit, policy);
    for (const id of ids) if (await reader.ledgers.holds(ledger, id)) landed.add(id);
  }
  return landed;
}

export interface Landing {
  ids: string[];
  /** The merge brings in only landed commits, and `merges.sync` is "auto". */
  isSync: boolean;
}

/** The entries that the merge or squash in progress lands. */
export async function landingOf(reader: RepoReader, scope: StagedScope): Promise<Landing | undefined> {
  const context = await loadChangeContext(reader, scope);
  if (!context) return undefined;
  const { merge, range, result } = scope;
  const heads = merge.kind === "merge" ? merge.heads : [];
  const isSync =
    context.policy.merges.sync === "auto" && syncOf(scope, new Ancestry(range.commits), undefined, heads) !== undefined;
  return { ids: await entriesLanded(context, context.ledgers.result, result.parents[0], isSync), isSync };
}
