import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print } from "../../terminal/print.ts";
import { commitAndPrint } from "./commit-text.ts";
import { planSettlement, type SettleInput } from "./settle.ts";

export async function run(revision: string, words: string[], options: Partial<SettleInput>): Promise<ExitCode> {
  const project = await openProject();
  const { commit, line } = await planSettlement(project, { ...options, revision, words });
  if (commit) return commitAndPrint(project, commit, `Committed: ${line}`);
  print(`Already committed: ${line}`);
  return EXIT.clean;
}
