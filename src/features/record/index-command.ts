import { editsOf, findStaleFiles } from "../../core/apply/derived-files.ts";
import { planRefresh } from "../../core/apply/refresh.ts";
import type { Planned } from "../../core/apply/run-operation.ts";
import { runOperation } from "../../core/apply/run-operation.ts";
import type { Finding } from "../../core/checks/finding.ts";
import { inMode } from "../../core/checks/run-checks.ts";
import { fixContext } from "../../core/gates/fix-context.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import type { Project } from "../../core/store/project.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { someOf } from "../../lib/base/text.ts";
import { conflictLine } from "../../lib/formats/markdown/new-document.ts";
import type { Edits } from "../../lib/system/write.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, printStderr } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { warnOfTakenEntries } from "../../terminal/warn-of-taken.ts";
export interface IndexOptions extends FormatOption {
  check?: boolean;
  stage?: boolean;
}

/** Rebuilds the derived files from the working tree, or only checks them. Each file left stale is a finding. */
async function planIndex(
  project: Project,
  { check }: { check?: boolean },
): Promise<Planned<{ edits: Edits; findings: Finding[] }>> {
  const { ledger } = project.policy;
  const { stale, unreadable } = await findStaleFiles(project, project.reader.workingTree);
  const severity = "error";
  const findings: Finding[] = [];
  for (const { path, ...problem } of unreadable)
    findings.push({ ...problem, code: "entry-invalid", severity, path: `${ledger.dir}/${path}`, id: idOfPath(path) });
  for (const { path, rows, isOurs, actual } of stale)
    if (check || !isOurs)
      findings.push({ code: "index-stale", severity, path, line: conflictLine(actual), rows: rows(), isOurs });
  const edits = editsOf(check ? [] : stale);
  return { write: edits, stage: new Map(), result: { edits, findings: inMode(project.policy, findings) } };
}

export async function run(options: IndexOptions): Promise<ExitCode> {
  const project = await openProject();
  const { repository, policy } = project;
  if (options.stage) {
    const paths = await runOperation(project, planRefresh, {});
    const ids = paths.flatMap((path) => (path.startsWith(`${policy.ledger.dir}/`) && idOfPath(path)) || []);
    if (ids.length > 0) printStderr(`Put back ${someOf(ids)}, which a rollback took.`);
    await warnOfTakenEntries(project);
    return EXIT.clean;
  }
  const { edits, findings } = await runOperation(project, planIndex, options, { dryRun: options.check });
  for (const [path, text] of edits)
    printStderr(`${text === undefined ? "Removed" : "Wrote"} ${pathForUser(repository, path)}`);
  return printFindings(findings, fixContext(repository, policy, { kind: "working" }), options);
}
