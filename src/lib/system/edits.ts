import { join } from "node:path";
import { spliceText } from "../base/bytes.ts";
import { fingerprint } from "../base/text.ts";
import {
  beginJournal,
  canPutBack,
  endJournal,
  endKilledJournal,
  fingerprintOf,
  putBack,
  readFingerprint,
  readJournal,
} from "./journal.ts";
import { readBytes, readStat, realPath, resolveInProject } from "./read.ts";
import { type Edits, remove, writeFile } from "./write.ts";

/** Where a run records its changes, so they can be undone if it is killed. The caller holds the folder's lock. */
export interface UndoNote {
  stateDir: string;
  /** Identifies the command. A killed run is undone only by the same request, which then writes everything again. */
  request: unknown;
}

export interface EditOptions {
  note?: UndoNote;
  next?: () => Promise<void>;
  /** The files that `next` replaces by itself. */
  replacedByNext?: readonly string[];
}

const undoFolder = ({ stateDir }: UndoNote): string => join(stateDir, "undo");
const requestKey = ({ request }: UndoNote): string => fingerprint(JSON.stringify([request]));

/** Writes the edits and then runs `next`. If either fails, the files go back to what they were. */
export async function applyEdits(
  project: string,
  edits: Edits,
  { note, next, replacedByNext = [] }: EditOptions = {},
): Promise<void> {
  const root = realPath(project);
  const site = { root, folder: note && undoFolder(note) };
  const planned = [...edits].map(([path, text]) => {
    const place = resolveInProject(root, path);
    const before = readBytes(place);
    return { place, before, after: text === undefined ? undefined : spliceText(before, text) };
  });
  const changes = [
    ...planned.map(({ place, before, after }) => ({
      path: place,
      before: fingerprintOf(before),
      after: fingerprintOf(after),
    })),
    ...replacedByNext.filter((path) => readStat(join(root, path))?.isFile() ?? true).map((path) => ({ path })),
  ];
  const journal = beginJournal(site, changes, { key: note && requestKey(note) });
  try {
    // Keep temporary files out of the working tree, where "git add -A" would pick up a killed run's leftovers.
    for (const { place, after } of planned) after ? writeFile(place, after, undefined, site.folder) : remove(place);
    await next?.();
  } catch (error) {
    putBack(site, journal.files);
    endJournal(site, journal);
    throw error;
  }
  endJournal(site, journal);
}

export function wasKilled(note: UndoNote): boolean {
  return readStat(undoFolder(note)) !== undefined;
}

/**
 * Cleans up after a killed run. Its files are restored if the request is the same, nobody has edited them since, and
 * `isTaken` says that they are not in use. Otherwise they stay as they are; none is half written.
 */
export async function undoKilledEdits(
  project: string,
  note: UndoNote,
  isTaken?: (paths: string[]) => Promise<boolean>,
): Promise<void> {
  const site = { root: realPath(project), folder: undoFolder(note) };
  const journal = readJournal<{ key: string }>(site.folder);
  if (journal === "damaged") return remove(site.folder);
  const files = journal.key === requestKey(note) ? journal.files : [];
  const changed = files.filter((file) => readFingerprint(site, file) !== file.before);
  const areOurs = changed.length > 0 && changed.every((file) => readFingerprint(site, file) === file.after);
  if (areOurs && canPutBack(site, changed) && !(await isTaken?.(changed.map(({ path }) => path))))
    putBack(site, changed);
  endKilledJournal(site, journal);
}
