import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { listBranches } from "../../lib/git/history/branches.ts";
import { Repository } from "../../lib/git/repository.ts";
import { stagedTree } from "../../lib/git/worktree/staging.ts";
import { readMessageFile } from "../../terminal/message-file.ts";

export async function run([path]: string[]): Promise<ExitCode> {
  const repository = await Repository.openWorkingTree(process.cwd());
  const file = readMessageFile(path);
  // Git works while the judge's modules load.
  const asked = { tree: stagedTree(repository), branches: listBranches(repository) };
  repository.objects.start();
  const [{ judgeCommit }, { finishCloneSetup }, { AGENT_SUPPORT }, { readOwnBuild }] = await Promise.all([
    import("./judge-commit.ts"),
    import("../install/plan/clone.ts"),
    import("../../tools/clients/support.ts"),
    import("../../core/store/release/own-build.ts"),
  ]);
  const [report] = await Promise.all([
    judgeCommit(repository, AGENT_SUPPORT, file, readOwnBuild(), asked),
    finishCloneSetup(repository),
  ]);
  return report ? (await import("../../terminal/commit-report.ts")).announceCommit(repository, report) : EXIT.clean;
}
