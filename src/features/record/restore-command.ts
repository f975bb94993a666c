import { runOperation } from "../../core/apply/run-operation.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { someOf } from "../../lib/base/text.ts";
import { openProject } from "../../terminal/open-project.ts";
import { print } from "../../terminal/print.ts";
import { commitAndPrint } from "./commit-text.ts";
import { planRestore } from "./restore.ts";
export async function run(entries: string[], options: { commit?: boolean }): Promise<ExitCode> {
  const project = await openProject();
  const { ids, commit } = await runOperation(project, planRestore, { ...options, entries });
  if (options.commit) return commitAndPrint(project, commit, `Restored and committed ${someOf(ids)}.`);
  print(`Restored and staged ${someOf(ids)}.`);
  return EXIT.clean;
}
