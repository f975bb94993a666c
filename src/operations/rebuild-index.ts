import type { Finding } from "../checks/finding.ts";
import { inMode } from "../checks/run-checks.ts";
import { conflictLine } from "../formats/new-document.ts";
import { idOfPath } from "../model/ledger/id.ts";
import type { Project } from "../store/project.ts";
import type { Edits } from "../system/write.ts";
import type { Planned } from "./apply.ts";
import { editsOf, findStaleFiles } from "./derived-files.ts";

/** Rebuilds the derived files from the working tree, or only checks them. What stays stale is a finding. */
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
