import { join } from "node:path";
import { GitResponseError, type SimpleGit, type SimpleGitOptions, simpleGit } from "simple-git";
import { ranOutOfSpace } from "../../system/disk-space.ts";
import { remove } from "../../system/write.ts";
import { withDiskAdvice } from "../process.ts";
import type { Repository } from "../repository.ts";
import { mergeHadConflicts } from "./merge-state.ts";

export interface GitOutcome {
  ok: boolean;
  /** What git and its hooks printed. */
  output: string;
}

/**
 * Git with the user's environment, settings and hooks. By default, simple-git drops GIT_DIR and the like, and refuses
 * settings from GIT_CONFIG_KEY_n or `git -c`. Allowing them is safe: they are the user's own, and every argument is
 * ours or is checked by the caller.
 */
function gitAsUser({ root }: Repository, env: NodeJS.ProcessEnv, options?: Partial<SimpleGitOptions>): SimpleGit {
  const names = Object.keys(env);
  const allowConfig = names.flatMap((name) => (name.startsWith("GIT_CONFIG_KEY_") && env[name]) || []);
  allowConfig.push(...(env.GIT_CONFIG_PARAMETERS?.match(/(?<=(?:^| )')[^'=]+/g) ?? []));
  const unsafe = { allowUnsafeConfigEnvCount: true };
  return simpleGit({ baseDir: root, allowEnvironment: names, allowConfig, unsafe, ...options }).env(env);
}

/** Adds a note if the disk is full. Git may then pass hooks an empty message, and print only their refusal. */
function explainFailure({ gitDir }: Repository, output: string): string {
  if (!ranOutOfSpace(gitDir, output)) return withDiskAdvice(output);
  return `${output.trimEnd()}\nThe disk is full under ${gitDir}. Free some space, and run the command again.`;
}

async function runAsUser(
  repository: Repository,
  task: (git: SimpleGit) => Promise<unknown>,
  env: NodeJS.ProcessEnv = process.env,
): Promise<GitOutcome> {
  let outcome: GitOutcome = { ok: false, output: "" };
  const git = gitAsUser(repository, env, {
    completion: { onClose: true, onExit: false },
    // By default, simple-git treats a failure with an empty stderr as a success.
    errors: (error, { exitCode, stdOut, stdErr }) => {
      const output = Buffer.concat([...stdOut, ...stdErr]).toString();
      outcome = { ok: exitCode === 0, output: exitCode === 0 ? output : explainFailure(repository, output) };
      return exitCode === 0 ? error : undefined;
    },
  });
  await task(git).catch((error: unknown) => {
    // simple-git throws on a merge conflict, which `outcome` already records.
    if (!(error instanceof GitResponseError)) throw error;
  });
  return outcome;
}

/** Merges a branch, and stops before the commit. */
export async function startMerge(
  repository: Repository,
  branch: string,
  { message, squashes }: { message?: string; squashes: boolean },
): Promise<GitOutcome> {
  // "--ff" overrides merge.ff, which could forbid a squash. Git ignores a squash's message.
  const how = squashes ? ["--squash", "--ff"] : ["--no-ff", ...(message === undefined ? [] : ["-m", message])];
  const args = [...how, "--no-commit", "--", branch];
  const outcome = await runAsUser(repository, (git) => git.merge(args));
  // Git 2.39 leaves a merge in progress when it could not write the index. Committing that would drop the branch's work.
  if (!outcome.ok && !mergeHadConflicts(repository)) {
    await runAsUser(repository, (git) => git.merge(["--quit"]));
    if (squashes) remove(join(repository.gitDir, "SQUASH_MSG"));
  }
  return outcome;
}

/** Commits the merge in progress with git's saved message. simple-git's `commit` always passes a message of its own. */
export function commitMerge(
  repository: Repository,
  stripsComments: boolean,
  env: NodeJS.ProcessEnv,
): Promise<GitOutcome> {
  const cleanup = stripsComments ? ["--cleanup=strip"] : [];
  return runAsUser(repository, (git) => git.raw(["commit", ...cleanup, "--no-edit"]), env);
}

/** Commits only `paths`, which may be empty. Other staged changes stay staged. */
export function commitOnly(
  repository: Repository,
  message: string,
  paths: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<GitOutcome> {
  const flags = { "--quiet": null, "--allow-empty": null, "--only": null };
  return runAsUser(
    repository,
    (git) =>
      git.commit(
        message,
        paths.map((path) => `:(literal)${path}`),
        flags,
      ),
    env,
  );
}

export async function hasRemotes(repository: Repository): Promise<boolean> {
  return (await gitAsUser(repository, process.env).getRemotes()).length > 0;
}
