import { usageError } from "../base/errors.ts";
import { printable, someOf } from "../base/text.ts";
import type { EntryFile } from "../checks/change.ts";
import { loadTipContext } from "../gates/audit.ts";
import { resolveRevision } from "../git/commits.ts";
import { mergeState } from "../git/merge-state.ts";
import { stagedFiles } from "../git/staging.ts";
import { stepJudge } from "../judge/judge.ts";
import { findLastValidEntry } from "../judge/last-valid-version.ts";
import { idOfPath } from "../model/ledger/id.ts";
import { conventionalSubject, REPAIR_LINE } from "../model/ledger/own-messages.ts";
import { INDEX_NAME } from "../model/ledger/rule-index.ts";
import type { Project } from "../store/project.ts";
import { protectedAmong, readProtection } from "../store/protected-branches.ts";
import { toolFor } from "../store/user-paths.ts";
import { type Planned, writtenAndStaged } from "./apply.ts";
import type { OwnCommit } from "./commit.ts";
import { planEdits } from "./derived-files.ts";
import { findDiscardedDrafts } from "./merge-drafts.ts";

/** The files of `ID@COMMIT`; for a bare ID, its last valid text on a protected branch, or what an aborted merge discarded. */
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

/** Puts landed entries back. The result has the commit that would take them, and nothing else. */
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
  // The entries are checked out as they were stored, so only the index is written from its text.
  const derived = [...(await planEdits(project, edits, { only: "ledger" })).stage].filter(([path]) => !edits.has(path));
  const index = `${dir}/${INDEX_NAME}`;
  const only = [...edits.keys(), ...(derived.length > 0 || staged.includes(index) ? [index] : [])];
  const message = `${conventionalSubject(`restore ${someOf([...ids], 3)}`)}\n\n${REPAIR_LINE}\n`;
  const result = { ids: [...ids], commit: { message, only } };
  return { ...writtenAndStaged(new Map(derived)), checkOut: { blobs, gone }, result };
}
