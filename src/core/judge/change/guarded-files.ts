import { decodeText, unique } from "../../../lib/base/text.ts";
import { isCutOff } from "../../../lib/git/objects.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import { isRegularFile } from "../../../lib/git/tree-format.ts";
import type { TreeFile } from "../../../lib/git/trees.ts";
import type { FileChange } from "../../guards/guard-kind.ts";
import { guardedTextOf } from "../../guards/lines.ts";
import { kindOfGuard } from "../../guards/registry.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { reachAmong } from "../../model/rules/reached-files.ts";
import { findExactRenames, findRenames, type RenameEnd } from "../../model/rules/renames.ts";
import { actOf, type ChangedFile } from "./files.ts";

type BlobText = Pick<FileChange, "text"> & { isCut?: boolean };
type BlobReader = (file: TreeFile | undefined) => Promise<BlobText> | BlobText;

/** A blob reader that reads each blob once, since a moved file has the same blob on both sides. */
function blobReader({ objects }: Repository): BlobReader {
  const known = new Map<string, Promise<BlobText>>();
  const read = async (id: string): Promise<BlobText> => {
    const blob = await objects.read(id);
    const text = guardedTextOf(decodeText(blob.content));
    return { text, isCut: text !== undefined && isCutOff(blob) };
  };
  return (file) => {
    if (!file || !isRegularFile(file)) return {};
    const text = known.get(file.objectId) ?? read(file.objectId);
    known.set(file.objectId, text);
    return text;
  };
}

/** Pairs deleted files with the added files that they became. Texts are read only if blob ids leave some unpaired. */
export async function readRenames(
  repository: Repository,
  deleted: readonly ChangedFile[],
  added: readonly ChangedFile[],
  readBlob = blobReader(repository),
): Promise<[from: ChangedFile, to: ChangedFile][]> {
  if (deleted.length === 0 || added.length === 0) return [];
  const blobOf = ({ sides }: ChangedFile): TreeFile | undefined => sides.result ?? sides.bases[0] ?? sides.target;
  const [from = [], to = []] = [deleted, added].map((files) =>
    files.map((file): RenameEnd & { file: ChangedFile } => ({
      file,
      path: file.path,
      objectId: blobOf(file)?.objectId,
    })),
  );
  let renames = findExactRenames(from, to);
  if (renames.size < from.length) {
    const paired = new Set([...renames].flat());
    const rest = [...from, ...to].filter((end) => !paired.has(end));
    await Promise.all(rest.map(async (end) => Object.assign(end, await readBlob(blobOf(end.file)))));
    renames = findRenames(from, to);
  }
  return [...renames].map(([old, now]) => [old.file, now.file]);
}

/**
 * The files that any guard applies to, with their texts and renames where a guard needs them. `followsAll` looks for a
 * rename of every deleted file, which is needed if the change may move a rule.
 */
export async function readGuardedFiles(
  repository: Repository,
  files: readonly ChangedFile[],
  rules: readonly AgentDocument[],
  ownFolders: readonly string[],
  followsAll = false,
): Promise<FileChange[]> {
  const reachedBy = reachAmong(files, ownFolders);
  const guards = rules.flatMap((rule) =>
    rule.guards.map((guard) => {
      const { reads, followsRenames } = kindOfGuard(guard);
      return { reads, follows: reads === "files" || followsRenames?.(guard.value), reached: reachedBy(rule, guard) };
    }),
  );
  const filesOf = (some: typeof guards): Set<ChangedFile> => new Set(unique(some.map(({ reached }) => reached)).flat());
  const [governed, read] = [filesOf(guards), filesOf(guards.filter(({ reads }) => reads))];
  if (governed.size === 0) return [];
  const readBlob = blobReader(repository);
  const deleted = (followsAll ? files : [...filesOf(guards.filter(({ follows }) => follows))]).filter(
    ({ sides }) => !sides.result,
  );
  // Guarded files go first, so that of two identical copies the guarded one is taken as the rename.
  const added = unique([...read, ...governed, ...files]).filter(({ sides }) => actOf(sides) === "add");
  const renames = await readRenames(repository, deleted, added, readBlob);
  for (const [from, to] of renames) if (read.has(from) || read.has(to)) read.add(from).add(to);

  const readChange = async (file: ChangedFile): Promise<FileChange> => {
    const { result, target, bases } = file.sides;
    const change = { path: file.path, act: actOf(file.sides) };
    if (!read.has(file)) return { ...change, earlier: [] };
    const [now, ...before] = await Promise.all([result, target, ...bases].map(readBlob));
    const cut = { text: Boolean(now?.isCut), earlier: before.some(({ isCut }) => isCut) };
    const cutOff = cut.text || cut.earlier ? cut : undefined;
    return {
      ...change,
      text: now?.text,
      cutOff,
      earlier: unique(before.flatMap(({ text }) => text ?? []).reverse()).reverse(),
    };
  };
  const ends = new Set(renames.filter((pair) => pair.some((end) => governed.has(end))).flat());
  const wanted = files.filter((file) => governed.has(file) || read.has(file) || ends.has(file));
  const changes = new Map(await Promise.all(wanted.map(async (file) => [file, await readChange(file)] as const)));
  for (const [old, now] of renames) {
    const [from, to] = [changes.get(old), changes.get(now)];
    if (!from || !to) continue;
    [from.renamedTo, to.renamedFrom] = [to, from];
    to.isEditedInMove = [old.sides.target, ...old.sides.bases].every(
      (one) => one?.objectId !== now.sides.result?.objectId,
    );
  }
  return [...changes.values()];
}
