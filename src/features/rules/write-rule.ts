import { join } from "node:path";
import { type Planned, requireDecider } from "../../core/apply/run-operation.ts";
import {
  checkedName,
  planDocuments,
  planProposalFile,
  planRuleFiles,
  planRuleOrProposal,
  type RuleText,
  type SavedDocument,
  textVersion,
} from "../../core/apply/write-documents.ts";
import { listKnownIds } from "../../core/apply/write-entries.ts";
import { normalizeId } from "../../core/model/packs/names.ts";
import { inProject, PROJECT_FILE, rulesDir } from "../../core/model/rules/locations.ts";
import { unknownEntry } from "../../core/store/ledger/named-entries.ts";
import { holdsPackEntry } from "../../core/store/packs/pack-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { saveApproval } from "../../core/store/rules/approvals.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import {
  type DocumentName,
  findDocument,
  findNamedDocument,
  mustRead,
  projectFolder,
  refusePackRule,
} from "../../core/store/rules/named-documents.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { slugOf } from "../../lib/base/text.ts";
import { readDocument, splitFrontMatter, withFields } from "../../lib/formats/markdown/front-matter.ts";
import { splitList } from "../../lib/formats/values.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { readWorkingText } from "../../lib/system/file-version.ts";
import { readProjectText } from "../../lib/system/read.ts";
import { type Edits, writeFile } from "../../lib/system/write.ts";
import { isGuardEditMade, noteGuardEdit } from "./guard-edit-note.ts";
import { type GuardEdits, withGuardEdits } from "./guard-edits.ts";

/** The options of `rule add`, `rule edit` and `propose`. */
export interface RuleInput extends GuardEdits {
  project?: string;
  title?: string;
  trigger?: string;
  path?: string[];
  action?: string[];
  always?: true;
  topic?: string;
  from?: string[];
  body?: string;
}

/** Applies the flags that were given to a rule's text, and leaves the rest as it is. */
async function applyRuleFlags(project: Project, text: string, input: RuleInput): Promise<string> {
  const { title, trigger, path: paths, topic, always } = input;
  const from = input.from?.flatMap(splitList).map(normalizeId);
  const { working } = await listKnownIds(project);
  for (const id of from ?? [])
    if (!working.has(id) && !(await holdsPackEntry(project.reader.workingTree, id)))
      throw unknownEntry(project, id, working);
  const given = { title, trigger, paths, actions: input.action?.flatMap(splitList), always, topic, from };
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const changed = withGuardEdits(withFields(text, fields), input);
  if (input.body === undefined) return changed;
  const head = changed.split("\n").slice(0, (valueOr(splitFrontMatter(changed))?.bodyLine ?? 1) - 1);
  return `${head.join("\n")}\n\n${input.body.trim()}\n`;
}

export async function draftRule(project: Project, typedName: string | undefined, input: RuleInput): Promise<RuleText> {
  const title = input.title ?? typedName;
  if (title === undefined) throw usageError("A rule needs a name, or a --title to make one from.");
  const name = checkedName(
    typedName === undefined || /\s/.test(typedName) ? slugOf(typedName ?? title) || title : typedName,
  );
  const folder = projectFolder(project, input.project);
  const text = await applyRuleFlags(project, "", { ...input, title, trigger: input.trigger ?? title });
  return { folder, name, text };
}

export async function planNewRule(project: Project, rule: RuleText): Promise<Planned<SavedDocument>> {
  const book = await loadRules(project.reader.workingTree);
  const present = findDocument(project, book, rule.name, ["rule"], rule.folder);
  if (present)
    throw usageError(`${present.path} is already there.`, `${toolFor(project.repository)} rule edit ${rule.name}`);
  return planDocuments(project, planRuleOrProposal(project, book, rule));
}

export function planProposal(project: Project, rule: RuleText): Promise<Planned<SavedDocument>> {
  return planDocuments(project, planProposalFile(project, rule));
}

export async function loadRuleText(project: Project, typed: DocumentName): Promise<RuleText> {
  const found = await findNamedDocument(project, typed, ["rule"]);
  refusePackRule(project, found);
  const { project: folder, name, path } = found;
  return { folder, name, text: readProjectText(project.repository.root, path) ?? "" };
}

export async function planRuleEdit(project: Project, rule: RuleText): Promise<Planned<SavedDocument>> {
  return planDocuments(project, planRuleOrProposal(project, await loadRules(project.reader.workingTree), rule));
}

export async function planRuleFlags(
  project: Project,
  request: { typed: DocumentName; changes: RuleInput },
): Promise<Planned<SavedDocument>> {
  const { typed, changes } = request;
  const rule = await loadRuleText(project, typed);
  if (isGuardEditMade(project.repository, request, rule.text)) {
    const plan = await planRuleEdit(project, rule);
    const notes = [...plan.result.notes, "A run that was cut short had made this edit, so it is not made twice."];
    return { ...plan, result: { ...plan.result, notes } };
  }
  const text = await applyRuleFlags(project, rule.text, changes);
  const plan = await planRuleEdit(project, { ...rule, text });
  if (changes.removeGuard || changes.guard) noteGuardEdit(project.repository, request, text);
  return plan;
}

export async function planRuleRemoval(project: Project, typed: DocumentName): Promise<Planned<SavedDocument>> {
  const found = await findNamedDocument(project, typed, ["rule", "proposal"]);
  refusePackRule(project, found);
  const { path, kind, project: folder, book } = found;
  if (kind === "rule") requireDecider(project, "Removing a rule");
  // The text may never have been committed, so a copy is kept in the git directory.
  const copy = join(project.repository.sharedDir, "replaced", path);
  writeFile(copy, readWorkingText(join(project.repository.root, path)) ?? "");
  const edits = new Map<string, string | undefined>([[path, undefined]]);
  const siblings = [...book.documents, ...book.unreadable].filter((one) => one.project === folder);
  const flagPath = inProject(folder, PROJECT_FILE);
  const flag = folder !== "" && siblings.length === 1 ? readProjectText(project.repository.root, flagPath) : undefined;
  if (flag !== undefined)
    edits.set(flagPath, withFields(flag, { has_rules: undefined }).replace(/^---\r?\n---\s*/, ""));
  return planDocuments(project, edits, [`A copy is kept in ${copy}`]);
}

/** Records the approved edits, so that a coding agent may commit them. */
async function saveApprovals({ repository }: Project, edits: Edits): Promise<void> {
  const head = await findCommit(repository, "HEAD");
  for (const [path, after = ""] of edits)
    saveApproval(repository, { path, before: await repository.trees.text(head?.tree, path), after });
}

export async function planApproval(project: Project, typed: DocumentName): Promise<Planned<SavedDocument>> {
  requireDecider(project, "Approving a rule");
  const { root } = project.repository;
  const { book, ...proposal } = await findNamedDocument(project, typed, ["proposal"]);
  const proposed = readProjectText(root, proposal.path) ?? "";
  mustRead(proposal.path, proposed);
  const { project: meant, amends } = valueOr(readDocument(proposed))?.fields ?? {};
  const folder = typeof meant === "string" && meant !== "" ? projectFolder(project, join(root, meant)) : "";
  const path = `${rulesDir(folder)}/${proposal.name}.md`;
  const present = readProjectText(root, path);
  if (present !== undefined && amends !== textVersion(present)) {
    throw usageError(
      `${path} ${amends ? "has changed since this was proposed" : "is already there"}, and approving would overwrite it. Merge the two by hand, or rename the proposal.`,
    );
  }
  const text =
    meant === undefined && amends === undefined
      ? proposed
      : withFields(proposed, { project: undefined, amends: undefined });
  const edits = planRuleFiles(project, book, { folder, name: proposal.name, text });
  const plan = await planDocuments(project, new Map([...edits, [proposal.path, undefined]]));
  if (!project.agents.findSign()) await saveApprovals(project, edits);
  return plan;
}
