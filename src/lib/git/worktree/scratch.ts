import { join } from "node:path";
import { removeWithin } from "../../system/copy-installed.ts";
import { readText } from "../../system/read.ts";
import { writeFile } from "../../system/write.ts";
import { gitFailure, runGit } from "../process.ts";
import type { Repository } from "../repository.ts";
import type { TreeFile } from "../trees.ts";

const ELSEWHERE = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
};
const PLAIN_INDEX = ["core.sparseCheckout", "core.splitIndex", "core.fsmonitor", "index.sparse"].flatMap((name) => [
  "-c",
  `${name}=false`,
]);

async function updateIndexElsewhere(
  repository: Repository,
  folder: string,
  files: ReadonlyMap<string, TreeFile | undefined>,
): Promise<void> {
  const env = { GIT_INDEX_FILE: join(folder, ".git/index") };
  const rows = [...files].flatMap(([path, file]) => (file ? `${file.mode} ${file.objectId}\t${path}\0` : []));
  const gone = [...files].flatMap(([path, file]) => (file ? [] : `${path}\0`));
  const update = [...PLAIN_INDEX, "update-index", "-z"];
  if (gone.length > 0) await repository.git([...update, "--force-remove", "--stdin"], { env, input: gone.join("") });
  if (rows.length > 0) await repository.git([...update, "--index-info"], { env, input: rows.join("") });
}

/** Replaces files in a folder that `checkOutElsewhere` made; undefined removes one. */
export async function replaceFilesElsewhere(
  repository: Repository,
  folder: string,
  files: ReadonlyMap<string, TreeFile | undefined>,
): Promise<void> {
  for (const [path, file] of files) if (!file) removeWithin(folder, path);
  const stored = new Map([...files].filter(([, file]) => file));
  if (stored.size === 0) return;
  await updateIndexElsewhere(repository, folder, stored);
  await repository.git([...PLAIN_INDEX, "checkout-index", "-f", "-z", "--stdin", `--prefix=${folder}/`], {
    env: { GIT_INDEX_FILE: join(folder, ".git/index") },
    input: [...stored.keys()].map((path) => `${path}\0`).join(""),
  });
}

/**
 * Checks a commit out into an empty folder, with some files replaced; undefined removes one. The folder becomes a
 * repository that borrows this one's objects. Unlike a worktree, it leaves no record here, even after a crash.
 */
export async function checkOutIntoFolder(
  repository: Repository,
  folder: string,
  commit: string,
  replaced: ReadonlyMap<string, TreeFile | undefined>,
): Promise<void> {
  const init = ["init", "-q", "--template=", `--object-format=${commit.length === 40 ? "sha1" : "sha256"}`];
  const runThere = async (args: string[]): Promise<void> => {
    const { status, stderr } = await runGit(folder, args, { env: ELSEWHERE });
    if (status !== 0) throw gitFailure(args, stderr);
  };
  await runThere(init);
  writeFile(join(folder, ".git/objects/info/alternates"), `${join(repository.commonDir, "objects")}\n`);
  if (repository.isShallow)
    writeFile(join(folder, ".git/shallow"), readText(join(repository.commonDir, "shallow")) ?? "");
  await runThere(["update-ref", "--no-deref", "HEAD", commit]);
  // Check out from the original repository, so that its filters apply and a partial clone can fetch missing blobs.
  const env = { GIT_INDEX_FILE: join(folder, ".git/index") };
  await repository.git([...PLAIN_INDEX, "read-tree", commit], { env });
  await updateIndexElsewhere(repository, folder, replaced);
  await repository.git([...PLAIN_INDEX, "checkout-index", "-a", "-f", `--prefix=${folder}/`], { env });
}

/** Untracked paths, ignored ones included, and submodules. A wholly untracked folder is listed as one path. */
export async function listUntracked(repository: Repository): Promise<{ untracked: string[]; submodules: string[] }> {
  const [others, staged] = await Promise.all([
    repository.git(["ls-files", "-z", "--others", "--directory"]),
    repository.git(["ls-files", "-z", "--stage"]),
  ]);
  return {
    untracked: others.split("\0").flatMap((path) => path.replace(/\/$/, "") || []),
    submodules: staged.split("\0").flatMap((row) => (row.startsWith("160000") ? row.slice(row.indexOf("\t") + 1) : [])),
  };
}

/** The ignored paths in the working tree. An ignored folder is listed as one path. */
export async function listIgnored(repository: Repository): Promise<string[]> {
  const args = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames"];
  const records = (await repository.git([...args, "--untracked-files=normal", "--ignored=matching"])).split("\0");
  return records.flatMap((record) => (record.startsWith("!! ") ? record.slice(3).replace(/\/$/, "") : []));
}
