import { readOwnBuild } from "../../core/store/release/own-build.ts";
import { someOf } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { stagedTreeDespiteConflicts } from "../../lib/git/worktree/staging.ts";
import { printStderr } from "../../terminal/print.ts";
import { AGENT_SUPPORT } from "../../tools/clients/support.ts";
import { finishCloneSetup } from "../install/plan/clone.ts";
import { findDerivedToRefresh, type StaleDerived } from "./derived-sources.ts";
import { judgeBeforeMessage } from "./note-judged.ts";
import { refreshForCommit } from "./refresh-for-commit.ts";

async function loadAgentFileGlobs(): Promise<string[]> {
  const [{ AGENTS_FILE }, { TOOL_RULE_FOLDERS }] = await Promise.all([
    import("../../tools/clients/files/agents-block.ts"),
    import("../../tools/clients/files/rule-files.ts"),
  ]);
  return [AGENTS_FILE, ...TOOL_RULE_FOLDERS];
}

/** Regenerates the derived files. Refusing is left to commit-msg, which also has the message. */
export async function run([only]: string[]): Promise<void> {
  const repository = await Repository.openWorkingTree(process.cwd());
  const build = readOwnBuild();
  const staging = only === "ledger" ? undefined : stagedTreeDespiteConflicts(repository);
  repository.objects.start();
  const [tree, agentFiles] = await Promise.all([staging, staging && loadAgentFileGlobs()]);
  const { stale, noteFresh }: StaleDerived = agentFiles
    ? await findDerivedToRefresh(repository, tree, agentFiles, build)
    : { stale: "ledger" };
  const paths =
    stale === "none" ? [] : await refreshForCommit(repository, AGENT_SUPPORT, stale === "all" ? undefined : stale);
  if (paths.length > 0) printStderr(`ledgerline: refreshed and staged ${someOf(paths)}`);
  else noteFresh?.();
  // With nothing to refresh, another attempt at this commit would skip this hook, so the verdict must hold for an agent.
  const isByAgent = stale === "none" || noteFresh !== undefined || Boolean(AGENT_SUPPORT.findSign());
  await Promise.all([
    judgeBeforeMessage(repository, build, isByAgent, paths.length === 0 ? staging : undefined),
    finishCloneSetup(repository),
  ]);
}
