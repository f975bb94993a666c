import { type SimpleGit, simpleGit } from "simple-git";

export interface Outcome {
  ok: boolean;
  /** What git and its hooks printed. */
  output: string;
}

/**
 * Runs git as the user would: with their environment, settings and hooks. Every argument is ours or is checked by
 * the caller, so simple-git's filter, which would drop GIT_DIR and the like, is opened.
 */
export async function porcelain(folder: string, args: readonly string[], env?: NodeJS.ProcessEnv): Promise<Outcome> {
  let outcome: Outcome = { ok: false, output: "" };
  const git: SimpleGit = simpleGit({
    baseDir: folder,
    allowEnvironment: Object.keys(env ?? process.env),
    allowConfig: ["core.hooksPath", "merge.ledgerline.*", "ledgerline.*"],
    completion: { onClose: true, onExit: false },
    // Left alone, simple-git takes a failure that prints nothing on stderr for a success.
    errors: (error, { exitCode, stdOut, stdErr }) => {
      outcome = { ok: exitCode === 0, output: Buffer.concat([...stdOut, ...stdErr]).toString() };
      return exitCode === 0 ? error : undefined;
    },
  });
  await (env ? git.env(env) : git).raw([...args]);
  return outcome;
}
