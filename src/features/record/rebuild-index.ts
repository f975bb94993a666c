import { editsOf, findStaleFiles } from "../../core/apply/derived-files.ts";
import type { Planned } from "../../core/apply/run-operation.ts";
import type { Finding } from "../../core/checks/finding.ts";
import { inMode } from "../../core/checks/run-checks.ts";
import { idOfPath } from "../../core/model/ledger/id.ts";
import type { Project } from "../../core/store/project.ts";
import { conflictLine } from "../../lib/formats/markdown/new-document.ts";
import type { Edits } from "../../lib/system/write.ts";

/** Rebuilds the derived files from the working tree, or only checks them. Each file left stale is a finding. */
export async function planIndex(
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
