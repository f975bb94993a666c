import type { Repository } from "../repository.ts";
import type { Author, Commit } from "./commits.ts";

/* Commits that show what a merge or a rebase would make. No ref holds them, and no file or hook is touched. */

const NOBODY: Author = { name: "Trial", email: "" };

export async function writeTrialCommit(
  repository: Repository,
  tree: string,
  parents: readonly string[],
  message: string | Buffer = "",
  author = NOBODY,
): Promise<string> {
  const env = {
    // Git refuses a name that is all punctuation.
    GIT_AUTHOR_NAME: /[\p{L}\p{N}]/u.test(author.name) ? author.name : NOBODY.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: NOBODY.name,
    GIT_COMMITTER_EMAIL: NOBODY.email,
  };
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree];
  return (await repository.git(args, { input: message, env })).trim();
}

/** The tree that merging two commits gives. Undefined where they conflict or share no history. */
export async function mergedTree(repository: Repository, ours: string, theirs: string): Promise<string | undefined> {
  // Git calls a new file in a moved folder a conflict, but a forge may merge it and leave it where it is.
  const args = ["-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", ours, theirs];
  const { status, stdout } = await repository.tryGit(args);
  return status === 0 ? stdout.toString().split("\n")[0] : undefined;
}

export async function readMessage({ objects }: Repository, commit: string): Promise<Buffer> {
  const { content } = await objects.read(commit);
  return content.subarray(content.indexOf("\n\n") + 2);
}

/** Copies plain commits, oldest first, onto another. Maps each copy to its original. Undefined at a conflict. */
export async function writeTrialRebase(
  repository: Repository,
  onto: { id: string; tree: string },
  commits: readonly Commit[],
): Promise<Map<string, string> | undefined> {
  const copies = new Map<string, string>();
  let tip = onto;
  for (const commit of commits) {
    if (commit.parents[0] === tip.id) tip = commit;
    else {
      // Git 2.39's merge-tree takes no base, so the tip's tree is put on the commit's own parent.
      const tree = await mergedTree(
        repository,
        await writeTrialCommit(repository, tip.tree, commit.parents),
        commit.id,
      );
      if (tree === undefined) return undefined;
      const message = await readMessage(repository, commit.id);
      tip = { tree, id: await writeTrialCommit(repository, tree, [tip.id], message, commit.author) };
    }
    copies.set(tip.id, commit.id);
  }
  return copies;
}
