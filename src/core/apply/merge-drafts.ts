import { join } from "node:path";
import { valueOr } from "../../lib/base/result.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { stagedFiles } from "../../lib/git/worktree/staging.ts";
import { readText } from "../../lib/system/read.ts";
import { writeFile } from "../../lib/system/write.ts";
import type { EntryFile } from "../checks/change.ts";
import { entryPath, readEntry } from "../model/ledger/entry.ts";
import { idOfPath } from "../model/ledger/id.ts";
import type { Project } from "../store/project.ts";

/*
 * Giving up a merge deletes what was staged for it, and git runs no hook then. The blobs stay until git prunes them, so
 * a note of their ids lets `restore` find them. The note holds no text, so a redaction has no copy to remove here.
 */

const NOTED_LINE = /^(\S+) ([\da-f]{40,})$/gm;

function noteFile({ repository }: Project): string {
  return join(repository.stateDir, "merge-drafts");
}

/** Reads the saved drafts, as a map from entry ID to blob id. */
function readNote(project: Project): Map<string, string> {
  const lines = (readText(noteFile(project)) ?? "").matchAll(NOTED_LINE);
  return new Map([...lines].map(([, id = "", objectId = ""]) => [id, objectId]));
}

/** During a merge, records the blob ids of the entries among these newly staged paths. */
export async function noteMergeDrafts(project: Project, paths: readonly string[]): Promise<void> {
  const { repository, policy } = project;
  const folder = `${policy.ledger.dir}/`;
  const idOf = (path: string): string | undefined =>
    path.startsWith(folder) ? idOfPath(path.slice(folder.length)) : undefined;
  const written = new Set(paths.filter(idOf));
  if (written.size === 0 || mergeState(repository).kind === "plain") return;
  const blobs = readNote(project);
  for (const { path, objectId } of await stagedFiles(repository, [policy.ledger.dir]))
    if (written.has(path)) blobs.set(idOf(path) ?? "", objectId);
  writeFile(noteFile(project), [...blobs].map((pair) => `${pair.join(" ")}\n`).join(""));
}

/** Entries that were written during a merge and are no longer staged, but whose blobs git still has. */
export async function findDiscardedDrafts(project: Project): Promise<(EntryFile & { id: string; title: string })[]> {
  const { repository, policy } = project;
  const { dir } = policy.ledger;
  const staged = new Set(
    (await stagedFiles(repository, [dir])).map(({ path }) => idOfPath(path.slice(dir.length + 1))),
  );
  const drafts = [...readNote(project)].map(async ([id, objectId]) => {
    const text = staged.has(id) ? undefined : (await repository.objects.find(objectId))?.content.toString();
    const entry = text && valueOr(readEntry(`drafts/${id}.md`, text));
    if (!entry) return [];
    const name = entryPath(entry);
    return [{ id, title: entry.title, name, path: `${dir}/${name}`, objectId, text }];
  });
  return (await Promise.all(drafts)).flat();
}
