import { copyFileSync, existsSync, rmSync, utimesSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { env as hostEnvironment } from "node:process";
import { spliceText } from "../../base/bytes.ts";
import { usageError } from "../../base/errors.ts";
import { unique } from "../../base/text.ts";
import { shellWord } from "../../formats/shell-word.ts";
import { readBytes, realPath, resolveInProject } from "../../system/read.ts";
import { isReadOnly } from "../../system/read-only.ts";
import type { Edits } from "../../system/write.ts";
import { WITH_WILDCARDS } from "../listing.ts";
import { couldNotWrite, type Finished, gitFailure } from "../process.ts";
import type { Repository } from "../repository.ts";
import type { TreeFile, TreeId } from "../trees.ts";

const LOCK_PATIENCE_MS = 3000;

/** Maps the empty blob's id to the empty tree's id, for SHA-1 and SHA-256. */
const EMPTY_TREES = new Map([
  ["e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "4b825dc642cb6eb9a060e54bf8d69288fbee4904"],
  [
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
    "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
  ],
]);

/** Which index git gave this hook: the real one, or the temporary one of `commit -a` or of `commit <path>`. */
export function indexInUse(): "real" | "all" | "paths" {
  const name = basename(process.env.GIT_INDEX_FILE ?? "index");
  return name === "index.lock" ? "all" : name.startsWith("next-index-") ? "paths" : "real";
}

function indexFile({ root, gitDir }: Repository): string {
  return resolve(root, process.env.GIT_INDEX_FILE ?? join(gitDir, "index"));
}

/**
 * The index that git gave the host process, if that is a hook of this repository. It holds what `git commit -a` or `git
 * commit PATH` is about to commit. The library API otherwise hides GIT_INDEX_FILE from git, since its host may be a
 * hook of another repository.
 */
export function findHookIndex({ root, gitDir }: Repository): string | undefined {
  const file = hostEnvironment.GIT_INDEX_FILE && resolve(root, hostEnvironment.GIT_INDEX_FILE);
  return file && existsSync(file) && realPath(dirname(file)) === realPath(gitDir) ? file : undefined;
}

function failedOnLock({ status, stderr }: Finished): boolean {
  return status !== 0 && /\.lock': (?:File exists|Permission denied|Read-only)/.test(stderr);
}

/** The staged files as a tree. */
export async function stagedTree(repository: Repository, index?: string): Promise<string> {
  const tree = await stagedTreeIfAny(repository, index);
  if (tree === undefined)
    throw usageError("Some files are still in conflict. Resolve and stage them first.", "git status");
  return tree;
}

/** The staged files as a tree, or undefined while files are in conflict. */
export async function stagedTreeIfAny(repository: Repository, index?: string): Promise<string | undefined> {
  let written = await repository.tryGit(["write-tree"], { env: index ? { GIT_INDEX_FILE: index } : {} });
  // Git can't write the tree if its folder is read-only or the disk is full, so build it in memory.
  if (written.status !== 0 && (couldNotWrite(written.stderr) || isReadOnly(repository.gitDir))) {
    const files = await stagedFiles(repository, []);
    if (files.some(({ inConflict }) => inConflict)) return undefined;
    const tree = await repository.trees.withFiles(undefined, new Map(files.map((file) => [file.path, file])));
    if (tree !== undefined) return tree;
  }
  if (failedOnLock(written)) {
    // Another process has locked the index. We only read it, so use a copy instead of waiting.
    const copy = join(repository.gitDir, `ledgerline-index-${process.pid}`);
    const source = index ?? indexFile(repository);
    if (existsSync(source)) copyFileSync(source, copy);
    written = await repository.tryGit(["write-tree"], { env: { GIT_INDEX_FILE: copy } });
    rmSync(copy, { force: true });
  }
  if (written.status === 0) return written.stdout.toString().trim();
  if (written.stderr.includes("unmerged")) return undefined;
  throw gitFailure(["write-tree"], written.stderr);
}

/** The staged files as a tree, even in the middle of a merge. For a file in conflict, "ours" is used. */
export async function stagedTreeDespiteConflicts(repository: Repository): Promise<TreeId> {
  const tree = await stagedTreeIfAny(repository);
  if (tree !== undefined) return tree;
  const files = await stagedFiles(repository, []);
  return repository.trees.withFiles(undefined, new Map(files.map((file) => [file.path, file])));
}

/** `tree` with `paths` replaced by their staged versions, as `git commit --only` would build it. */
export async function treeWithStagedPaths(
  repository: Repository,
  tree: TreeId,
  paths: readonly string[],
): Promise<TreeId> {
  const staged = new Map(
    (paths.length > 0 ? await stagedFiles(repository, paths) : []).map((file) => [file.path, file]),
  );
  return repository.trees.withFiles(tree, new Map(paths.map((path) => [path, staged.get(path)])));
}

export interface StagedFile extends TreeFile {
  inConflict: boolean;
  /** Left out of a sparse checkout. */
  isSkipped: boolean;
}

/** The index entries under `paths`. For a file in conflict, "ours" is used. */
export async function stagedFiles(
  repository: Repository,
  paths: readonly string[],
  { hasWildcards = false } = {},
): Promise<StagedFile[]> {
  const options = hasWildcards ? WITH_WILDCARDS : {};
  const listing = await repository.git(["ls-files", "--stage", "-t", "-z", "--", ...paths], options);
  const files = new Map<string, StagedFile>();
  for (const record of listing.split("\0")) {
    const tab = record.indexOf("\t");
    if (tab < 0) continue;
    const [tag, mode = "", objectId = "", stage] = record.slice(0, tab).split(" ");
    const path = record.slice(tab + 1);
    if (stage !== "3" || !files.has(path))
      files.set(path, { path, mode, objectId, inConflict: stage !== "0", isSkipped: tag === "S" });
  }
  // Drop "intent to add" entries (`git add -N`): ls-files shows them as empty files, but they won't be committed.
  const empty = [...files.values()].filter(({ path, objectId }) => EMPTY_TREES.has(objectId) && path.endsWith(".md"));
  const emptyTree = EMPTY_TREES.get(empty[0]?.objectId ?? "");
  if (emptyTree !== undefined) {
    const args = ["diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "-z", emptyTree, "--", ...paths];
    const added = new Set((await repository.git(args, options)).split("\0"));
    for (const { path } of empty) if (!added.has(path)) files.delete(path);
  }
  return [...files.values()];
}

async function changeIndex(repository: Repository, args: readonly string[], input: string): Promise<void> {
  const deadline = Date.now() + LOCK_PATIENCE_MS;
  for (;;) {
    const finished = await repository.tryGit(args, { input });
    if (finished.status === 0) return;
    if (!failedOnLock(finished)) throw gitFailure(args, finished.stderr);
    await pauseForIndex(repository, deadline);
  }
}

async function pauseForIndex(repository: Repository, deadline: number): Promise<void> {
  if (Date.now() > deadline) {
    throw usageError(
      "Another git process holds the index. Wait for it, or remove its lock if none is running.",
      `rm ${shellWord(`${indexFile(repository)}.lock`)}`,
    );
  }
  await new Promise((wake) => setTimeout(wake, 50));
}

/** Waits until the index is unlocked. Git's own commands don't wait, and some of them then fail halfway. */
export async function waitForIndex(repository: Repository): Promise<void> {
  const deadline = Date.now() + LOCK_PATIENCE_MS;
  while (existsSync(`${indexFile(repository)}.lock`)) await pauseForIndex(repository, deadline);
}

/** Past this many files, one `fast-import` is quicker than a loose object for each. */
const FEW_TEXTS = 3;

async function storeBlobs(repository: Repository, texts: readonly Buffer[]): Promise<string[]> {
  if (texts.length <= FEW_TEXTS)
    return Promise.all(
      texts.map(async (input) => (await repository.git(["hash-object", "-w", "--stdin"], { input })).trim()),
    );
  const blobs = texts.flatMap((text, at) => [
    `blob\nmark :${at + 1}\ndata ${text.length}\n`,
    text,
    `\nget-mark :${at + 1}\n`,
  ]);
  const input = Buffer.concat([...blobs, "done\n"].map((part) => Buffer.from(part)));
  return (await repository.git(["fast-import", "--quiet", "--done"], { input })).split("\n");
}

const LARGE_CHARACTERS = 100_000;

/**
 * Sets a file's mtime a few seconds back. Git re-hashes a file on every command if it was modified in the same second
 * as the index ("racy git"). A later edit is still noticed, since it sets the time to the present.
 */
function backdate({ root }: Repository, path: string): void {
  const time = new Date(Date.now() - 3000);
  try {
    utimesSync(join(root, path), time, time);
  } catch {
    // Some mounts don't allow setting times. Git then just hashes the file again.
  }
}

/**
 * Stages texts in one step, even if a .gitignore covers them. Undefined stages a deletion. `isSaved` says whether the
 * working file already holds the text. If not, the text is spliced into the staged bytes, and the working file is left
 * alone.
 */
export async function stageFiles(
  repository: Repository,
  texts: Edits,
  isSaved: (path: string) => boolean,
): Promise<void> {
  if (texts.size === 0) return;
  const present = [...texts.keys()].filter((path) => texts.get(path) !== undefined);
  if (texts.size <= FEW_TEXTS && present.filter(isSaved).length === texts.size) {
    // Fast path, with one git process. Each entry is removed first, so that skip-worktree can't make git skip it.
    for (const path of present) if ((texts.get(path)?.length ?? 0) > LARGE_CHARACTERS) backdate(repository, path);
    const words = present.map((path) => `./${path}`);
    const args = ["update-index", "--force-remove", ...words, "--no-force-remove", "--add", ...words];
    return changeIndex(repository, ["-c", "core.safecrlf=false", ...args], "");
  }
  const readContent = async ([path, text]: [string, string | undefined]): Promise<Buffer> =>
    (text !== undefined && isSaved(path) && readBytes(resolveInProject(repository.root, path))) ||
    spliceText(text === undefined ? undefined : (await repository.objects.find(`:0:${path}`))?.content, text ?? "");
  const objectIds = await storeBlobs(repository, await Promise.all([...texts].map(readContent)));
  const records = [...texts].map(
    ([path, text], at) => `${text === undefined ? "0" : "100644"} ${objectIds[at]}\t${path}\0`,
  );
  await changeIndex(repository, ["update-index", "-z", "--index-info"], records.join(""));
  // Refresh the index's stat data, or plumbing commands would report the files as modified.
  if (present.length > FEW_TEXTS)
    await repository.tryGit(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
  else if (present.length > 0)
    await repository.tryGit(["add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul"], {
      input: present.join("\0"),
    });
}

/** Whether any of these files is the same in the index and the working tree. An ignored, untracked file is not. */
export async function isAnyStaged(repository: Repository, paths: readonly string[]): Promise<boolean> {
  const slashed = paths.map((path) => path.replaceAll("\\", "/"));
  // Pass folders, since an import can have more files than fit on a command line.
  const folders = unique(slashed.map((path) => path.replace(/\/[^/]*$/, "")));
  const listing = await repository.git(["ls-files", "-z", "--modified", "--others", "--", ...folders]);
  const unstaged = new Set(listing.split("\0"));
  return slashed.some((path) => !unstaged.has(path));
}
