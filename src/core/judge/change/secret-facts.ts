import { unique } from "../../../lib/base/text.ts";
import type { Commit } from "../../../lib/git/history/commits.ts";
import { listTouches } from "../../../lib/git/history/walk.ts";
import type { TreeFile, TreeId } from "../../../lib/git/trees.ts";
import type { BuriedSecret, Change, FileSecrets, WatchedFile } from "../../checks/change.ts";
import { Settlements } from "../../model/ledger/settlement.ts";
import { findSecrets, type StoredSecret } from "../../model/stored-secrets.ts";
import { isRfcPath, isWrittenFile } from "../../model/written-files.ts";
import { loadRfcs } from "../../store/load-rfcs.ts";
import { loadWrittenFiles } from "../../store/load-written-files.ts";
import type { ChangeContext } from "../change-context.ts";
import { changedFiles } from "./files.ts";

const COMMITS_AT_ONCE = 64;

export async function readSecretsOfRfcs({ reader, policy }: ChangeContext, tree: TreeId): Promise<FileSecrets[]> {
  const rfcs = await loadRfcs(reader.snapshotOf(tree), policy);
  return rfcs.map(({ path, text }) => ({ path, secrets: findSecrets(text) }));
}

export async function readRfcSecrets(
  context: ChangeContext,
  files: readonly WatchedFile[],
): Promise<Change["rfcSecrets"]> {
  const { scope, policy, trees } = context;
  const changed = new Set(files.map(({ path }) => path).filter((path) => isRfcPath(policy, path)));
  if (scope.gate === "history" || changed.size === 0) return undefined;
  const result = (await readSecretsOfRfcs(context, trees.result)).filter(({ path }) => changed.has(path));
  const earlier = await Promise.all(
    unique([trees.target, ...trees.bases]).map((tree) => readSecretsOfRfcs(context, tree)),
  );
  // Every RFC that the change replaces counts, since a secret may move with a renamed file.
  return { result, before: earlier.flat().flatMap(({ path, secrets }) => (changed.has(path) ? secrets : [])) };
}

/** The secrets that a commit adds, in files that a later commit of the range changes again. */
async function readGainedSecrets(
  { reader, policy, trees: sides }: ChangeContext,
  { id, tree, parents }: Commit,
): Promise<BuriedSecret[]> {
  const { trees } = reader.repository;
  const secretsOf = async (file: TreeFile | undefined): Promise<StoredSecret[]> =>
    findSecrets(await trees.textOf(file));
  const [target, ...others] = await Promise.all(parents.map((parent) => reader.treeOf(parent)));
  const changed = await changedFiles(trees, { result: tree, target, bases: [target, ...others] });
  const files = changed.filter(({ path }) => isWrittenFile(policy, path));
  const held = await Promise.all(
    files.map(async ({ path, sides: { result: file } }) =>
      file?.objectId === (await trees.file(sides.result, path))?.objectId
        ? []
        : (await secretsOf(file)).map((secret) => ({ ...secret, path, commit: id })),
    ),
  );
  if (held.flat().length === 0) return [];
  const before = (await Promise.all(files.flatMap((file) => file.sides.bases).map(secretsOf))).flat();
  // Keep excused secrets even if they are old, so that a commit which only marks a false alarm is seen.
  return held.flat().filter(({ key, isExcused }) => isExcused || !before.some((one) => one.key === key));
}

/** The secrets that one commit of a range adds and a later one takes out. The net change lacks them, and history keeps them. */
export async function readBuriedSecrets(context: ChangeContext): Promise<BuriedSecret[]> {
  const { reader, scope, policy, trees } = context;
  const { result, range, elsewhere } = scope;
  // Only a finished range is checked: a pending commit could do nothing about an earlier one.
  if (scope.gate === "history" || result.kind !== "commit") return [];
  const own = range.commits
    .filter(({ id }) => id !== result.id && !elsewhere?.commits.has(id) && !range.subtreeTips?.has(id))
    .reverse();
  // Few commits touch a written file, and git finds them faster than comparing each one's trees here.
  const touches = await listTouches(reader.repository, own, []);
  const writing = new Set(
    touches.flatMap(({ commit, paths }) => (paths.some((path) => isWrittenFile(policy, path)) ? commit : [])),
  );
  const commits = own.filter(({ id }) => writing.has(id));
  const gained: BuriedSecret[] = [];
  for (let at = 0; at < commits.length; at += COMMITS_AT_ONCE) {
    const batch = commits.slice(at, at + COMMITS_AT_ONCE);
    gained.push(...(await Promise.all(batch.map((commit) => readGainedSecrets(context, commit)))).flat());
  }
  if (gained.length === 0) return [];
  // Skip secrets that the result has, which are judged there, and those that have already landed.
  const standing = await Promise.all(
    unique([trees.result, trees.target, ...trees.bases]).map((tree) =>
      loadWrittenFiles(reader.snapshotOf(tree), policy),
    ),
  );
  const settlements = new Settlements(range.commits);
  const accounted = new Set(
    [
      ...standing.flatMap((texts) => [...texts.values()].flatMap(findSecrets)),
      ...gained.filter(({ isExcused, commit }) => isExcused || settlements.waiversFor(commit, "entry-secret")[0]),
    ].map(({ key }) => key),
  );
  return gained.filter(({ key }, at) => !accounted.has(key) && gained.findIndex((one) => one.key === key) === at);
}
