import { EXIT, type ExitCode } from "../../base/errors.ts";
import { planSettlement, type SettleInput } from "../../operations/settle.ts";
import { commitAndPrint } from "../commit.ts";
import { print } from "../output/print.ts";
import { openProject } from "../project.ts";

export async function run(revision: string, words: string[], options: Partial<SettleInput>): Promise<ExitCode> {
  const project = await openProject();
  const { commit, line } = await planSettlement(project, { ...options, revision, words });
  if (commit) return commitAndPrint(project, commit, `Committed: ${line}`);
  print(`Already committed: ${line}`);
  return EXIT.clean;
}
