import { valueOr } from "../../lib/base/result.ts";
import { newDocumentProblem } from "../../lib/formats/markdown/new-document.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listFirstParentSteps, listTouches } from "../../lib/git/history/walk.ts";
import type { EntryFile } from "../checks/change.ts";
import { readEntryFile } from "../checks/ledger/entry-files.ts";
import type { Policy } from "../model/config/schema.ts";
import { idOfPath } from "../model/ledger/id.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { findUndoneStep, gainsRedaction, ROLLBACK_STEPS } from "./rollback.ts";

/** An entry that a rollback took, and that is not back yet. */
export interface TakenEntry {
  id: string;
  /** Undefined if a person must read the entry first: it is invalid, holds a secret, or a later redaction could not reach it. */
  title: string | undefined;
  rollback: string;
  /** The commit that still has the entry. */
  from: string;
  files: EntryFile[];
}

/** Undefined if a commit that put these files back could be refused. */
function titleIfSound([file, second]: readonly EntryFile[]): string | undefined {
  const entry = file && !second && !newDocumentProblem(file.text ?? "") ? valueOr(readEntryFile(file)) : undefined;
  return entry?.secrets?.length ? undefined : entry?.title;
}

/** The entries that rollbacks took from HEAD's branch, except those whose loss is waived. */
export async function findTakenEntries(reader: RepoReader, policy: Policy): Promise<TakenEntry[]> {
  const { repository, ledgers } = reader;
  const head = repository.isShallow ? undefined : await findCommit(repository, "HEAD");
  const { dir } = policy.ledger;
  if (!head || !(await reader.configIn(head.tree))) return [];
  const deleted = [...(await reader.findDeletedIds(head.id, dir))];
  const now = await reader.ledgerIn(head.tree, policy);
  const held = await Promise.all(deleted.map((id) => ledgers.holds(now, id)));
  const missing = new Set(deleted.filter((_, at) => !held[at]));
  if (missing.size === 0) return [];

  const steps = await listFirstParentSteps(repository, head.id, [], ROLLBACK_STEPS);
  const taken: TakenEntry[] = [];
  for (const { commit, paths } of await listTouches(repository, steps, [dir], "D")) {
    // Only an entry's newest deletion counts.
    const ids = paths.flatMap((path) => idOfPath(path) ?? []).filter((id) => missing.delete(id));
    const from = steps.find(({ id }) => id === commit)?.parents[0];
    if (ids.length === 0 || from === undefined) continue;
    const [before, after] = await Promise.all([reader.treeOf(from), reader.treeOf(commit)]);
    if ((await findUndoneStep(reader, policy, { tip: from, before, after })) === undefined) continue;
    if ((await reader.timeline(head.id)).settlements.waiversFor(commit, "entry-removed").length > 0) continue;
    const ledger = await reader.ledgerIn(before, policy);
    const mayHoldRedacted = await gainsRedaction(reader, ledger, now);
    for (const id of ids) {
      const files = await ledgers.filesOf(ledger, id);
      const title = mayHoldRedacted ? undefined : titleIfSound(files);
      taken.push({ id, title, rollback: commit, from, files });
    }
  }
  return taken;
}
