import { planEdits } from "../../core/apply/derived-files.ts";
import { findDiscardedDrafts } from "../../core/apply/merge-drafts.ts";
import type { OwnCommit } from "../../core/apply/own-commit.ts";
import { type Planned, writtenAndStaged } from "../../core/apply/run-operation.ts";
import type { EntryFile } from "../../core/checks/change.ts";
import { loadTipContext } from "../../core/gates/audit.ts";
import { stepJudge } from "../../core/judge/judge.ts";
import { findLastValidEntry } from "../../core/judge/last-valid-version.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import { INDEX_NAME } from "../../core/model/ledger/ledger-index.ts";
import { conventionalSubject, REPAIR_LINE } from "../../core/model/ledger/own-messages.ts";
import type { Project } from "../../core/store/project.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { printable, someOf } from "../../lib/base/text.ts";
import { resolveRevision } from "../../lib/git/history/commits.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { stagedFiles } from "../../lib/git/worktree/staging.ts";

/**
 * The files of `ID@COMMIT`. For a bare ID, the last valid version on a protected branch, or an aborted merge's draft.
 */
async function findVersion(project: Project, typed: string): Promise<{ id: string; files: EntryFile[] }> {
  const { repository, reader, policy } = project;
  const [name = "", revision] = typed.split(/@(.*)/s);
  const id = name.toUpperCase();
  if (revision !== undefined) {
    const ledger = await reader.ledgerAt(await resolveRevision(repository, revision), policy);
    const files = await reader.ledgers.filesOf(ledger, id);
    if (files.length > 0) return { id, files };
    throw usageError(`${revision} has no entry ${id}.`);
  }
  const { all, current } = await reader.branches();
  const tips = protectedAmong(all, (await readProtection(reader, [])).patterns);
  for (const { commit } of [...tips.filter((tip) => tip.name === current), ...tips]) {
    const context = await loadTipContext(reader, commit);
    const landed = context && (await findLastValidEntry(context, stepJudge(reader), id));
    if (landed) return { id, files: landed.value };
  }
  const drafts = await findDiscardedDrafts(project);
  const draft = drafts.find((one) => one.id === id);
  if (draft) return { id, files: [draft] };
  const offers = drafts.map((one) => `\nAn aborted merge discarded ${one.id}: ${printable(one.title)}`).join("");
  throw usageError(
    `${id} has never landed. To take it from a commit, write ${id}@COMMIT.${offers}`,
    `${toolFor(repository)} list`,
  );
}

/** Restores entries. The result describes a commit of just those files. */
export async function planRestore(
  project: Project,
  input: { entries: string[]; commit?: boolean },
): Promise<Planned<{ ids: string[]; commit: OwnCommit }>> {
  const { repository } = project;
  const { dir } = project.policy.ledger;
  if (input.commit && mergeState(repository).kind !== "plain")
    throw usageError("A merge is in progress. Leave out --commit, and the merge's own commit takes the entries.");
  const versions = await Promise.all(input.entries.map((typed) => findVersion(project, typed)));
  const ids = new Set(versions.map(({ id }) => id));
  const files = versions.flatMap((version) => version.files.map((file) => ({ ...file, path: `${dir}/${file.name}` })));
  const blobs = new Map(files.map(({ path, objectId }) => [path, objectId]));
  const staged = (await stagedFiles(repository, [dir])).map(({ path }) => path);
  const gone = staged.filter((path) => ids.has(idOfPath(path) ?? "") && !blobs.has(path));
  const edits = new Map(
    [...files, ...gone.map((path) => ({ path, text: undefined }))].map(({ path, text }) => [path, text]),
  );
  // Entries are checked out from their blobs, so only the ledger's index is written as text.
  const derived = [...(await planEdits(project, edits, { only: "ledger" })).stage].filter(([path]) => !edits.has(path));
  const index = `${dir}/${INDEX_NAME}`;
  const only = [...edits.keys(), ...(derived.length > 0 || staged.includes(index) ? [index] : [])];
  const message = `${conventionalSubject(`restore ${someOf([...ids], 3)}`)}\n\n${REPAIR_LINE}\n`;
  const result = { ids: [...ids], commit: { message, only } };
  return { ...writtenAndStaged(new Map(derived)), checkOut: { blobs, gone }, result };
}
