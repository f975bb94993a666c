import type { Finding } from "../checks/finding.ts";
import { withLock } from "../files/lock.ts";
import { readProjectText } from "../files/read.ts";
import { applyEdits } from "../files/write.ts";
import { workingCatalog } from "../gates/working-ledger.ts";
import { workingRuleTexts } from "../gates/working-rules.ts";
import { idOfPath } from "../ledger/id.ts";
import { INDEX_NAME, staleRows, writeIndex } from "../ledger/rule-index.ts";
import { readRulebook } from "../rules/rulebook.ts";
import { type StaleIndex, staleTriggerIndexes } from "../rules/trigger-index.ts";
import { isDerived } from "../text/derived-table.ts";
import { EXIT, type ExitCode } from "../text/failure.ts";
import { agentFileEdits, refreshDerived } from "./shared/derived.ts";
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
  const texts = await workingRuleTexts(repository);
  const book = readRulebook(texts);
  const indexes: StaleIndex[] = [
    { path, rows: staleRows(actual, expected), actual, expected },
    ...staleTriggerIndexes(book, texts),
  ];
  const edits = new Map<string, string | undefined>();
  for (const index of indexes.filter(({ rows }) => rows.length > 0)) {
    const isOurs = index.actual === undefined || isDerived(index.actual);
    if (check || !isOurs)
      findings.push({ code: "index-stale", severity: "error", path: index.path, rows: index.rows, isOurs });
    else edits.set(index.path, index.expected);
  }
  for (const [stale, text] of agentFileEdits(repository.root, book)) {
    if (check) findings.push({ code: "index-stale", severity: "error", path: stale, rows: [], isOurs: true });
    else edits.set(stale, text);
  }
  await applyEdits(repository.root, edits);
  for (const [written, text] of edits)
    tell(`${text === undefined ? "Removed" : "Wrote"} ${pathForUser(repository, written)}`);
  return findings;
}

export async function run(options: IndexOptions): Promise<ExitCode> {
  const project = await openProject();
  const { repository, policy } = project;
  if (options.stage) {
    await refreshDerived(project);
    return EXIT.clean;
  }
  const findings = options.check
    ? await refresh(project, true)
    : await withLock(repository.stateDir, () => refresh(project, false));
  return printFindings(findings, fixContext(repository, policy, { kind: "working" }), options);
}
