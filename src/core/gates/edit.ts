import { join } from "node:path";
import { fingerprint, unique, unixText } from "../../lib/base/text.ts";
import { fieldsOf } from "../../lib/formats/commit-message.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listUncommittedPaths } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { savedVersion } from "../../lib/system/file-version.ts";
import { readStat } from "../../lib/system/read.ts";
import type { Edits } from "../../lib/system/write.ts";
import type { Finding } from "../checks/finding.ts";
import { isWatched, traitsOf } from "../checks/registry.ts";
import { refusesOnceEnforced } from "../checks/rules/rules-enforced.ts";
import { judge } from "../judge/judge.ts";
import { loadWatchedAtTip, watchedUnder } from "../judge/watched.ts";
import type { Policy } from "../model/config/schema.ts";
import { isAccepted, type Rfc } from "../model/kernel/rfc.ts";
import { readCache, writeCache } from "../store/cache.ts";
import { protectedAmong, readProtection } from "../store/protected-branches.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { readFile } from "../store/snapshot.ts";
import { listSavedFolder } from "../store/working-snapshot.ts";
import { stagedScope } from "./staged.ts";

/**
 * An in-memory tree with these texts. A file that differs only in line ends keeps its blob, as with `core.autocrlf`.
 */
export async function withTexts(
  { objects, trees }: Repository,
  tree: TreeId,
  idLength: number,
  texts: Edits,
): Promise<TreeId> {
  const files = [...texts].map(async ([path, text]) => {
    if (text === undefined) return [path, undefined] as const;
    const old = await trees.file(tree, path);
    const oldText = await trees.textOf(old);
    if (old && oldText !== undefined && unixText(oldText) === unixText(text)) return [path, old] as const;
    return [
      path,
      { path, mode: "100644", objectId: objects.addUnwritten("blob", Buffer.from(text), idLength) },
    ] as const;
  });
  return trees.withFiles(tree, new Map(await Promise.all(files)));
}

/** A stamp that changes whenever HEAD, a branch or its upstream does. Undefined if one changed too recently to tell. */
export async function readRefsStamp({ commonDir, gitDir }: Repository): Promise<string | undefined> {
  const refs = await Promise.all(
    ["refs/heads", "refs/remotes", "reftable"].map((name) => listSavedFolder(join(commonDir, name)).files()),
  );
  const files = [join(commonDir, "packed-refs"), join(commonDir, "config"), join(gitDir, "HEAD")].map(readStat);
  const versions = [
    ...refs.flat().map(({ version }) => Number(version)),
    ...files.map((file) => (file ? savedVersion(file, Date.now()) : 0)),
  ];
  return versions.includes(Number.NaN) ? undefined : fingerprint(versions.join());
}

/**
 * The globs that are watched at the protected branches, and at HEAD, where a guard may have moved with its files. They
 * are cached until a ref changes, so most edits start no git.
 */
async function loadCommittedGlobs(reader: RepoReader, policy: Policy): Promise<string[]> {
  const { repository } = reader;
  const stamp = await readRefsStamp(repository);
  const cached = readCache<{ stamp?: string; globs: string[] }>(repository, "working-edits")?.head;
  if (stamp !== undefined && cached?.stamp === stamp) return cached.globs;
  const guarded = protectedAmong((await reader.branches()).all, (await readProtection(reader, [])).patterns);
  const tips = [...guarded.map(({ commit }) => commit), (await findCommit(repository, "HEAD"))?.id];
  const globs: string[] = [];
  for (const tip of unique(tips)) globs.push(...(await loadWatchedAtTip(reader, tip, policy)).globs);
  if (guarded.length > 0) writeCache(repository, "working-edits", { stamp, globs: unique(globs) });
  return globs;
}

/** The globs of all the files whose change a check could object to. */
export async function loadWatchedGlobs(reader: RepoReader, policy: Policy): Promise<string[]> {
  return [...watchedUnder(policy, []).globs, ...(await loadCommittedGlobs(reader, policy))];
}

export async function isWatchedFile(reader: RepoReader, policy: Policy, path: string): Promise<boolean> {
  return isWatched(await loadWatchedGlobs(reader, policy), path);
}

export function stopsEdit(finding: Finding): boolean {
  // A person may have accepted the RFC and not committed it yet. The edit that accepts one is refused by its text.
  if (finding.code === "human-only") return finding.acceptedRfc === undefined;
  const onlyWarns = finding.code === "rule-violated" && !refusesOnceEnforced(finding);
  return Boolean(traitsOf(finding).stopsAgentEdit) && !onlyWarns;
}

function uncovers(finding: Finding, path: string, usable: readonly Rfc[] = []): boolean {
  return Boolean(traitsOf(finding).leavesUncovered?.(finding, usable).includes(path));
}

/**
 * Judges a coding agent's edit: the findings on one file if the working tree were committed with `text` in it. An
 * undefined `text` deletes the file. Findings that a later edit can fix, such as a missing version bump, are left out.
 */
export async function judgeEdit(
  reader: RepoReader,
  policy: Policy,
  path: string,
  text: string | undefined,
): Promise<Finding[]> {
  const { repository } = reader;
  if (!(await isWatchedFile(reader, policy, path))) return [];
  const head = await findCommit(repository, "HEAD");
  const idLength = head?.id.length ?? 40;
  const findingsIn = async (tree: TreeId, assumed: readonly Rfc[] = []): Promise<Finding[]> => {
    const fields = fieldsOf(assumed.map(({ number }) => `RFC: ${number}`).join("\n"), { hasSubject: false });
    const verdict = await judge(
      reader,
      await stagedScope(reader, { subject: "", fields }, true, Promise.resolve(tree)),
    );
    // The deletion of a file that this branch has renamed is reported under the name that landed.
    const mayBeOfFile = async ({ path: named }: Finding): Promise<boolean> =>
      named === path || (text === undefined && named !== undefined && !(await repository.trees.file(tree, named)));
    const found: Finding[] = [];
    for (const finding of verdict?.findings ?? [])
      if ((stopsEdit(finding) && (await mayBeOfFile(finding))) || uncovers(finding, path, assumed)) found.push(finding);
    // There is no commit message yet, so assume that it cites every usable RFC.
    const usable = assumed.length === 0 && found.length > 0 ? (verdict?.change.openRfcs.filter(isAccepted) ?? []) : [];
    return usable.length === 0 ? found : findingsIn(tree, usable);
  };
  const edit = new Map([[path, text]]);
  if ((await findingsIn(await withTexts(repository, head?.tree, idLength, edit))).length === 0) return [];

  // Only now look at other uncommitted work, which is slow to list. It can only excuse the edit, as a redaction does.
  const saved = (await listUncommittedPaths(repository)).map(
    async (one) => [one, await readFile(reader.workingTree, one)] as const,
  );
  const texts = new Map(await Promise.all(saved));
  const treeWith = (edits: Edits): Promise<TreeId> => withTexts(repository, head?.tree, idLength, edits);
  const [before, after] = [
    await findingsIn(await treeWith(texts)),
    await findingsIn(await treeWith(new Map([...texts, ...edit]))),
  ];
  // A forbidden line that was already there must not block other edits to the file. The commit hook will refuse it.
  // Nor must another file that the branch had lost.
  const keyOf = (finding: Finding): string | undefined => {
    const violation = finding.code === "rule-violated" ? finding : undefined;
    if (finding.path !== path && !uncovers(finding, path)) return `${finding.path} ${violation?.rule.path}`;
    return violation?.quoted === undefined ? undefined : `${violation.exceptionFault} ${violation.quoted}`;
  };
  const old = before.flatMap((finding) => keyOf(finding) ?? []);
  return after.filter((finding) => {
    const at = old.indexOf(keyOf(finding) ?? "\0");
    return at < 0 || old.splice(at, 1).length === 0;
  });
}
