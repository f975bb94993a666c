import type { Finding } from "../checks/finding.ts";
import { withLock } from "../files/lock.ts";
import { readProjectText } from "../files/read.ts";
import { applyEdits } from "../files/write.ts";
import { workingCatalog } from "../gates/working-ledger.ts";
import { idOfPath } from "../ledger/id.ts";
import { INDEX_NAME, staleRows, writeIndex } from "../ledger/rule-index.ts";
import { isDerived } from "../text/derived-table.ts";
import { EXIT, type ExitCode } from "../text/failure.ts";
import { carryOut, planStagedIndex } from "./shared/derived.ts";
import { type FormatOption, tell } from "./shared/output.ts";
import { openProject, type Project, pathForUser } from "./shared/project.ts";
import { fixContext, printFindings } from "./shared/verdict.ts";

export interface IndexOptions extends FormatOption {
  check?: boolean;
  stage?: boolean;
}

async function refresh(project: Project, check: boolean): Promise<Finding[]> {
  const { repository, policy } = project;
  const path = `${policy.ledger.dir}/${INDEX_NAME}`;
  const { entries, unreadable } = await workingCatalog(repository, policy.ledger.dir);
  const findings = unreadable.map(
    (file): Finding => ({
      ...file,
      code: "entry-invalid",
      severity: "error",
      path: `${policy.ledger.dir}/${file.path}`,
      id: idOfPath(file.path),
    }),
  );
  const [actual, expected] = [readProjectText(repository.root, path), writeIndex(entries)];
  const rows = staleRows(actual, expected);
  if (rows.length === 0) return findings;
  const isOurs = actual === undefined || isDerived(actual);
  if (check || !isOurs) return [...findings, { code: "index-stale", severity: "error", path, rows, isOurs }];
  await applyEdits(repository.root, new Map([[path, expected]]));
  tell(`Wrote ${pathForUser(repository, path)}`);
  return findings;
}

export async function run(options: IndexOptions): Promise<ExitCode> {
  const project = await openProject();
  const { repository, policy } = project;
  if (options.stage) {
    await withLock(repository.stateDir, async () => carryOut(project, await planStagedIndex(project)));
    return EXIT.clean;
  }
  const findings = options.check
    ? await refresh(project, true)
    : await withLock(repository.stateDir, () => refresh(project, false));
  return printFindings(findings, fixContext(repository, policy, { kind: "working" }), options);
}
