import { join } from "node:path";
import { refuseSecrets } from "../../core/apply/refuse-secrets.ts";
import { type Planned, runOperation } from "../../core/apply/run-operation.ts";
import type { RuleText, SavedDocument } from "../../core/apply/write-documents.ts";
import { rulesDir } from "../../core/model/rules/locations.ts";
import type { Project } from "../../core/store/project.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { mustRead } from "../../core/store/rules/named-documents.ts";
import { runAddedCommands } from "../../core/verify/verify-project.ts";
import { usageError } from "../../lib/base/errors.ts";
import { openEditor } from "../../lib/git/editor.ts";
import { readText } from "../../lib/system/read.ts";
import { writeFile } from "../../lib/system/write.ts";
import { addTestsJob } from "../../terminal/add-tests-job.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { isInteractive, printStderr } from "../../terminal/print.ts";
import { printSaved, saveAndPrint } from "../../terminal/save-document.ts";
import { forgetGuardEdit } from "./guard-edit-note.ts";
import { tryRuleToday } from "./today.ts";
import { tellRuleToday } from "./today-text.ts";
import { guardItemsOf } from "./typed-guards.ts";
import {
  draftRule,
  loadRuleText,
  planApproval,
  planNewRule,
  planProposal,
  planRuleEdit,
  planRuleFlags,
  planRuleRemoval,
  type RuleInput,
} from "./write-rule.ts";

const OUTLINE = "\n## Must not\n\n- \n\n## Why\n\n";

function readInput(options: RuleInput): RuleInput {
  return options.body === undefined ? options : { ...options, body: readBodyOption(options.body) };
}

/** The draft is edited in the git directory, so the text is kept even if it turns out invalid. */
async function editInEditor(project: Project, rule: RuleText): Promise<RuleText> {
  const { repository } = project;
  const path = `${rulesDir(rule.folder)}/${rule.name}.md`;
  const draft = join(repository.stateDir, "RULE.md");
  writeFile(draft, rule.text);
  await openEditor(repository, draft);
  const saved = readText(draft) ?? "";
  try {
    mustRead(path, saved);
    refuseSecrets(project, new Map([[path, saved]]));
  } catch (error) {
    throw usageError(`${(error as Error).message}\nYour text is kept in ${draft}.`);
  }
  return { ...rule, text: saved };
}

async function askForRule(project: Project, name: string | undefined, options: RuleInput): Promise<RuleText> {
  const rule = await draftRule(project, name, readInput(options));
  if (options.body !== undefined || guardItemsOf(options).length > 0) return rule;
  if (!isInteractive()) throw usageError('A rule needs its text. Add: --body "Never …"');
  return editInEditor(project, { ...rule, text: `${rule.text.trimEnd()}\n${OUTLINE}` });
}

/** Saves a rule, and reports how it fares on the current files. The rule stays saved whatever is found. */
async function saveAndTry<Input>(
  project: Project,
  operation: (project: Project, input: Input) => Promise<Planned<SavedDocument>>,
  input: Input,
): Promise<void> {
  const before = await loadRules(project.reader.workingTree);
  const saved = await runOperation(project, operation, input);
  printSaved(project, saved);
  // Reopen the project, since `project` has cached the folder listings from before the write.
  const changed = await openProject();
  const today = await tryRuleToday(changed, saved.path);
  tellRuleToday(changed, today);
  // A proposal's command is not run, since nobody has approved it.
  if (today.rule.kind !== "rule") return;
  await addTestsJob(saved.path);
  const earlier = before.documents.find(({ path }) => path === saved.path);
  for (const warning of await runAddedCommands(changed, today.rule, earlier, printStderr)) printStderr(warning);
}

export async function add(name: string | undefined, options: RuleInput): Promise<void> {
  const project = await openProject();
  await saveAndTry(project, planNewRule, await askForRule(project, name, options));
}

export async function propose(name: string | undefined, options: RuleInput): Promise<void> {
  const project = await openProject();
  await saveAndTry(project, planProposal, await askForRule(project, name, options));
}

export async function edit(name: string, { project: folder, ...changes }: RuleInput): Promise<void> {
  const project = await openProject();
  const typed = { name, project: folder };
  if (Object.keys(changes).length > 0) {
    await saveAndTry(project, planRuleFlags, { typed, changes: readInput(changes) });
    return forgetGuardEdit(project.repository);
  }
  const rule = await loadRuleText(project, typed);
  if (!isInteractive())
    throw usageError(
      "Say what to change with a flag, such as --trigger or --body; there is no terminal for an editor.",
    );
  await saveAndTry(project, planRuleEdit, await editInEditor(project, rule));
}

export async function remove(name: string, options: { project?: string }): Promise<void> {
  await saveAndPrint(await openProject(), planRuleRemoval, { ...options, name });
}

export async function approve(name: string): Promise<void> {
  await saveAndTry(await openProject(), planApproval, { name });
}
