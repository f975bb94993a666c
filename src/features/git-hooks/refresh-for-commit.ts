import { join } from "node:path";
import { type DerivedOptions, keepsIndexes, planRestage } from "../../core/apply/derived-files.ts";
import { planRefresh } from "../../core/apply/refresh.ts";
import { type Planned, runOperation, writtenAndStaged } from "../../core/apply/run-operation.ts";
import { isProtected } from "../../core/model/config/loosenings.ts";
import { DEFAULT_POLICY } from "../../core/model/config/policy.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { loadConfig } from "../../core/store/load-config.ts";
import { type AgentSupport, checkoutPolicy, type Project } from "../../core/store/project.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import type { Snapshot } from "../../core/store/snapshot.ts";
import { Failure } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { currentBranch } from "../../lib/git/history/branches.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { indexInUse } from "../../lib/git/worktree/staging.ts";
import { writeFile } from "../../lib/system/write.ts";

/** Reads the staged tree only once, which is safe while the lock is held and nothing new is staged. */
class LockedReader extends RepoReader {
  override loadStaged(): Promise<Snapshot> {
    return this.once("staged", () => super.loadStaged());
  }
}

async function loadStagedPolicy(reader: RepoReader): Promise<Policy | undefined> {
  try {
    const staged = reader.loadStaged();
    reader.repository.objects.start();
    return valueOr(await loadConfig(await staged)) ?? (await checkoutPolicy(reader));
  } catch (error) {
    // commit-msg reports an invalid config.
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** Uses the staged config, and ignores the policy in its argument. */
async function planForCommit({ repository, agents }: Project, options: DerivedOptions): Promise<Planned<string[]>> {
  const reader = new LockedReader(repository);
  const policy = await loadStagedPolicy(reader);
  const project = policy && { repository, reader, policy, agents };
  if (!project || !(await keepsIndexes(project))) return { ...writtenAndStaged(), result: [] };
  const lands = isProtected(project.policy.branches, (await currentBranch(repository)) ?? "");
  return (lands && mergeState(repository).kind === "plain" ? planRefresh : planRestage)(project, options);
}

/** Rebuilds and stages the derived files for the commit that git is about to make. Returns the changed paths. */
export async function refreshForCommit(
  repository: Repository,
  agents: AgentSupport,
  only?: "ledger",
): Promise<string[]> {
  const project = { repository, reader: new RepoReader(repository), policy: DEFAULT_POLICY, agents };
  const paths = await runOperation(project, planForCommit, { only });
  // `git commit <path>` uses a temporary index, so list these paths for post-commit to update in the real one.
  if (paths.length > 0 && indexInUse() === "paths")
    writeFile(join(repository.stateDir, "staged-by-hook"), paths.join("\0"));
  return paths;
}
