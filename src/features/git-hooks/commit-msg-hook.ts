import { readOwnBuild } from "../../core/store/release/own-build.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { Repository } from "../../lib/git/repository.ts";
import { readMessageFile } from "../../terminal/message-file.ts";
import { AGENT_SUPPORT } from "../../tools/clients/support.ts";
import { finishCloneSetup } from "../install/plan/clone.ts";
import { judgeCommit } from "./judge-commit.ts";
export async function run([path]: string[]): Promise<ExitCode> {
  const repository = await Repository.openWorkingTree(process.cwd());
  const file = readMessageFile(path);
  const [report] = await Promise.all([
    judgeCommit(repository, AGENT_SUPPORT, file, readOwnBuild()),
    finishCloneSetup(repository),
  ]);
  return report ? (await import("../../terminal/commit-report.ts")).announceCommit(repository, report) : EXIT.clean;
}
