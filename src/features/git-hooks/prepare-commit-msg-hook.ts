import { type ExitCode, Failure } from "../../lib/base/errors.ts";
import { Repository } from "../../lib/git/repository.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { readMessageFile } from "../../terminal/message-file.ts";
import { printStderr } from "../../terminal/print.ts";
import { agentSign } from "../../tools/clients/detect.ts";
import { prepareMessage } from "./prepare-message.ts";

async function refuseAgentReplay(repository: Repository): Promise<ExitCode | undefined> {
  const report = await (await import("./judge-replay.ts")).judgeAgentReplay(repository);
  return report && (await import("../../terminal/commit-report.ts")).announceCommit(repository, report);
}

/** The launcher starts this for a merge, a squash, a revert and a cherry-pick. */
export async function run([path, source]: string[]): Promise<ExitCode | undefined> {
  const repository = await Repository.openWorkingTree(process.cwd());
  if (mergeState(repository).kind === "plain") return agentSign() ? refuseAgentReplay(repository) : undefined;
  try {
    const added = await prepareMessage(repository, readMessageFile(path), source);
    if (added.length > 0) printStderr(`ledgerline: added to the message: ${added.join("; ")}`);
  } catch (error) {
    // This hook never refuses a merge: commit-msg will hit the same failure, and `--no-verify` can skip that hook.
    if (!(error instanceof Failure)) throw error;
  }
  return undefined;
}
