import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "../base/errors.ts";
import { commonFolder, findGitFolder } from "../system/git-folder.ts";
import { readStat, readText } from "../system/read.ts";
import { ObjectReader } from "./objects.ts";
import { type Finished, gitFailure, type RunOptions, runGit } from "./process.ts";
import { Trees } from "./trees.ts";

const opened = new Set<Repository>();

export class Repository {
  readonly objects: ObjectReader;
  readonly trees: Trees;
  /** The user's current folder. Typed paths, and the paths in a printed fix, are relative to it. */
  readonly userFolder: string;
  private readonly memory = new Map<string, Promise<unknown>>();

  private constructor(
    /** The top of the working tree; in a bare repository, git's folder. */
    readonly root: string,
    readonly gitDir: string,
    /** The folder that all worktrees share. */
    readonly commonDir: string,
    readonly hasWorkingTree: boolean,
    readonly isShallow: boolean,
    folder: string,
  ) {
    // Git runs hooks at the top of the tree, and says in GIT_PREFIX where the user is.
    this.userFolder = folder === root ? resolve(root, process.env.GIT_PREFIX ?? "") : folder;
    this.objects = new ObjectReader(root);
    this.trees = new Trees(this.objects);
    opened.add(this);
  }

  /** Opens the repository that contains `folder`. A relative path is resolved against the process's current folder. */
  static async open(folder: string): Promise<Repository> {
    const plain = Repository.openWithoutGit(resolve(folder));
    if (plain) return plain;
    if (!existsSync(`${folder}/.`)) throw usageError(`There is no folder ${folder}.`);
    const questions = [
      "--git-dir",
      "--git-common-dir",
      "--is-shallow-repository",
      "--is-inside-work-tree",
      "--show-cdup",
    ];
    const { status, stdout, stderr } = await runGit(folder, ["rev-parse", "--path-format=absolute", ...questions]);
    if (status !== 0) {
      throw /not a git repository|cannot change|Not a directory/i.test(stderr)
        ? usageError(
            `${folder} is not in a git repository. ${existsSync(join(folder, ".jj")) ? "Ledgerline needs jj's repository to be colocated with git's." : 'Run "git init" there first, or go to one.'}`,
          )
        : usageError(stderr.trim());
    }
    const [gitDir = "", commonDir = "", shallow, inside, up = ""] = stdout.toString().split("\n");
    const root = inside === "true" ? resolve(folder, up) : gitDir;
    return new Repository(root, gitDir, commonDir, inside === "true", shallow === "true", folder);
  }

  /** Finds the checkout that contains `folder`, without starting git. The folder need not exist. */
  static locate(folder: string, userFolder = folder): Repository | undefined {
    const found = findGitFolder(folder);
    if (!found) return undefined;
    const commonDir = commonFolder(found.gitDir);
    const isShallow = existsSync(join(commonDir, "shallow"));
    return new Repository(found.root, found.gitDir, commonDir, true, isShallow, userFolder);
  }

  static async openWorkingTree(folder: string): Promise<Repository> {
    return (await Repository.open(folder)).withWorkingTree();
  }

  /** Saves a `git rev-parse` at the top of an ordinary checkout, where hooks run. Undefined in any other case. */
  private static openWithoutGit(folder: string): Repository | undefined {
    const { GIT_DIR, GIT_WORK_TREE, GIT_COMMON_DIR, GIT_SHALLOW_FILE } = process.env;
    const gitDir = join(folder, ".git");
    if (GIT_DIR || GIT_WORK_TREE || GIT_COMMON_DIR || GIT_SHALLOW_FILE || !readStat(gitDir)?.isDirectory())
      return undefined;
    const config = readText(join(gitDir, "config")) ?? "worktree";
    const isPlain = existsSync(join(gitDir, "HEAD")) && !/worktree(?!s\/)|bare *= *true/i.test(config);
    return isPlain ? Repository.locate(folder) : undefined;
  }

  /** For the end of the process. */
  static closeAll(): void {
    for (const { objects } of opened) objects.leave();
    opened.clear();
  }

  /** Ends the git process that reads objects. */
  close(): void {
    opened.delete(this);
    this.objects.close();
  }

  /** Returns this repository, or throws if it has no working tree. */
  withWorkingTree(): Repository {
    if (!this.hasWorkingTree) throw usageError(`This needs a working tree, and ${this.root} is git's own folder.`);
    return this;
  }

  get isSparse(): boolean {
    return existsSync(join(this.gitDir, "info", "sparse-checkout"));
  }

  /** Our folder inside the git directory, for state that belongs to this worktree. */
  get stateDir(): string {
    return join(this.gitDir, "ledgerline");
  }

  /** Our folder inside the common git directory, for state that all worktrees share. */
  get sharedDir(): string {
    return join(this.commonDir, "ledgerline");
  }

  /** Memoizes `read` by `key`. The key must include everything that the result depends on, such as object ids. */
  once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.memory.has(key)) this.memory.set(key, read());
    return this.memory.get(key) as Promise<T>;
  }

  tryGit(args: readonly string[], options?: RunOptions): Promise<Finished> {
    return runGit(this.root, args, options);
  }

  /** Runs git and returns its output. Throws on a non-zero exit, so a failure never looks like an empty answer. */
  async git(args: readonly string[], options?: RunOptions): Promise<string> {
    const { status, stdout, stderr } = await this.tryGit(args, options);
    if (status !== 0) throw gitFailure(args, stderr);
    return stdout.toString();
  }

  /** Runs git and returns its non-empty lines. Exit code 1, which many commands use for "no match", is not an error. */
  async lines(args: readonly string[], options?: RunOptions): Promise<string[]> {
    const { status, stdout, stderr } = await this.tryGit(args, options);
    if (status > 1) throw gitFailure(args, stderr);
    return stdout.toString().split("\n").filter(Boolean);
  }
}
