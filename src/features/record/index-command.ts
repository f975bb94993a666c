import { planRestage } from "../../core/apply/derived-files.ts";
import { runOperation } from "../../core/apply/run-operation.ts";
import { fixContext } from "../../core/gates/fix-context.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, printStderr } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { planIndex } from "./rebuild-index.ts";
export interface IndexOptions extends FormatOption {
  check?: boolean;
  stage?: boolean;
}

export async function run(options: IndexOptions): Promise<ExitCode> {
  const project = await openProject();
  const { repository, policy } = project;
  if (options.stage) {
    await runOperation(project, planRestage, {});
    return EXIT.clean;
  }
  const { edits, findings } = await runOperation(project, planIndex, options, { dryRun: options.check });
  for (const [path, text] of edits)
    printStderr(`${text === undefined ? "Removed" : "Wrote"} ${pathForUser(repository, path)}`);
  return printFindings(findings, fixContext(repository, policy, { kind: "working" }), options);
}
