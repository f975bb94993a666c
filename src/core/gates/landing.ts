import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { entriesLanded, syncOf } from "../judge/change/messages.ts";
import { loadChangeContext } from "../judge/change-context.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import type { StagedScope } from "./staged.ts";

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
