import { keepsIndexes, planDerivedFiles, planEdits } from "../../../core/apply/derived-files.ts";
import { type Planned, requireDecider, type StagingPlan, writtenAndStaged } from "../../../core/apply/run-operation.ts";
import { APPLIED_PATH } from "../../../core/model/config/paths.ts";
import { locationOf } from "../../../core/model/rules/locations.ts";
import type { Project } from "../../../core/store/project.ts";
import { appliedText, readApplied } from "../../../core/store/release/applied.ts";
import { listRuleFiles, loadRules } from "../../../core/store/rules/load-rules.ts";
import { withEdits } from "../../../core/store/snapshot.ts";
import { readProjectText } from "../../../lib/system/read.ts";
import type { Edits } from "../../../lib/system/write.ts";
import type { ImportSource } from "../source-text.ts";
import { findRules } from "./find-rules.ts";
import { planRuleImport, type RuleImport } from "./plan-rules.ts";
export interface FolderImport extends Omit<RuleImport, "edits"> {
  /** The paths where copies of hand-written trigger tables are saved. */
  tables: string[];
  /** Whether the other tool's rule files remain in the repository after the import. */
  leavesOriginals: boolean;
  /** The source's folder, if it uses Ledgerline and so could be a pack. */
  governedRoot?: string;
}

/** Stages the rules and their derived files. On disk, derived files also reflect rules that are not staged. */
async function planImportedFiles(project: Project, edits: Edits): Promise<StagingPlan> {
  const derived = await planDerivedFiles(project, withEdits(project.reader.workingTree, edits), { only: "rules" });
  // A generated index replaces a hand-written table that was moved, even on a branch that keeps no indexes.
  const tables = [...derived].filter(([path]) => edits.has(path));
  const { stage } = await planEdits(project, new Map([...edits, ...tables]), { only: "rules" });
  return { write: new Map([...edits, ...((await keepsIndexes(project)) ? derived : tables)]), stage };
}

/** `untouched` lists the shipped rules that nobody has edited. No other rule may be replaced. */
export async function planFolderImport(
  project: Project,
  input: ImportSource & { untouched: ReadonlySet<string>; dryRun?: boolean },
): Promise<Planned<FolderImport>> {
  const { root } = project.repository;
  if (!input.dryRun) requireDecider(project, "Importing rules");
  const { unread, governedRoot, ...gathered } = await findRules(project, input);
  const applied = readApplied(root);
  const book = await loadRules(project.reader.workingTree);
  const plan = planRuleImport({
    ...gathered,
    ours: (path) => readProjectText(root, path),
    workspaceNames: book.documents.filter((one) => one.kind === "rule" && one.project === "").map(({ name }) => name),
    untouched: input.untouched,
  });
  const replaced = plan.rules.filter(({ action }) => action === "replace").map(({ path }) => path);
  if (applied && replaced.length > 0) {
    const releaseFiles = applied.releaseFiles.filter((path) => !replaced.includes(path));
    plan.edits.set(APPLIED_PATH, appliedText({ ...applied, releaseFiles }));
  }
  // A run that was killed may have left rules written and not staged.
  const staged = new Set((await listRuleFiles(await project.reader.loadStaged())).map(({ path }) => path));
  for (const path of plan.present)
    if (!staged.has(path) && !plan.edits.has(path)) plan.edits.set(path, readProjectText(root, path));
  const { edits, rules, present } = plan;
  const result = {
    rules,
    present,
    governedRoot,
    remarks: [...unread, ...plan.remarks],
    tables: [...edits.keys()].filter((path) => /rules\.imported[^/]*\.md$/.test(path)),
    leavesOriginals: gathered.isInPlace && rules.some(({ source }) => !locationOf(source)),
  };
  return { ...(edits.size > 0 ? await planImportedFiles(project, edits) : writtenAndStaged()), result };
}
