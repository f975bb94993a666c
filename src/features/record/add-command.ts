import { join } from "node:path";
import { runOperation, undoKilledRun } from "../../core/apply/run-operation.ts";
import { prepareEntries } from "../../core/apply/write-entries.ts";
import type { ListedEntry } from "../../core/model/ledger/status.ts";
import type { Project } from "../../core/store/project.ts";
import { pathForUser, toolFor } from "../../core/store/user-paths.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { printable } from "../../lib/base/text.ts";
import { openEditor } from "../../lib/git/editor.ts";
import { readText } from "../../lib/system/read.ts";
import { isReadOnly } from "../../lib/system/read-only.ts";
import { remove, writeFile } from "../../lib/system/write.ts";
import { addTestsJob } from "../../terminal/add-tests-job.ts";
import { readBodyOption } from "../../terminal/input.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, isInteractive, printEither, printStderr, printStep } from "../../terminal/print.ts";
import { askChoice, askLesson } from "../../terminal/prompts.ts";
import type { FixFlags } from "../prove/guard-fix.ts";
import { refuseFixFlags } from "../prove/refuse-fix-flags.ts";
import {
  type AddedEntry,
  addDraft,
  addEntry,
  draftOf,
  type EntryInput,
  findRecurrences,
  isCorrecting,
  isRedaction,
} from "./add.ts";
import { planAmend } from "./amend.ts";

export interface AddOptions extends EntryInput, FormatOption, FixFlags {
  amend?: string;
}

const STORY_PROMPT = "<!-- The story: what happened, the evidence, what fixed it. This line is dropped. -->\n";

function similarRow({ id, date, title }: ListedEntry): string {
  return printable(`${id}  ${date}  ${title}`);
}

async function askWhichRecurs(similar: readonly ListedEntry[]): Promise<string[]> {
  if (similar.length === 0) return [];
  const choices = { none: "No, it is new", ...Object.fromEntries(similar.map((one) => [one.id, similarRow(one)])) };
  const choice = await askChoice("Did one of these happen again?", choices);
  return choice === "none" ? [] : [choice];
}

/** The story is edited in the git directory, so it survives a failed run and is offered again. */
async function askForEntry(project: Project, given: EntryInput, storyFile: string): Promise<EntryInput> {
  await prepareEntries(project, [{ ...draftOf(given), title: "A check of the flags, before anything is typed" }]);
  const asked = { ...given, ...(await askLesson(given.rule)) };
  if (asked.body === undefined) {
    writeFile(storyFile, readText(storyFile) ?? `\n${STORY_PROMPT}`);
    await openEditor(project.repository, storyFile);
    asked.body = (readText(storyFile) ?? "").replace(STORY_PROMPT.trim(), "");
  }
  const recurs = await askWhichRecurs(await findRecurrences(project, { ...draftOf(asked), title: asked.title }));
  return recurs.length > 0 ? { ...asked, recurs } : asked;
}

function redactionText({ repository }: Project, { rewritten, left }: NonNullable<AddedEntry["redacted"]>): string {
  const listed = (heading: string, paths: readonly string[]): string[] =>
    paths.length === 0 ? [] : [heading, ...paths.map((path) => `  ${printable(pathForUser(repository, path))}`)];
  return [
    ...listed("Rewritten and staged. Commit these together with the new entry:", rewritten),
    ...listed("These still hold the text, and are yours to edit:", left),
    "Git's history keeps the old text, and so does a site that was built before. Revoke a leaked secret.",
  ].join("\n");
}

/** Records a fix with its guards. Undefined where the proof of a typed guard failed, and nothing was written. */
async function addFix(opened: Project, options: AddOptions, fix: string): Promise<AddedEntry | undefined> {
  const [{ draftFix }, { tellGuardedFix }] = await Promise.all([
    import("./record-fix.ts"),
    import("../prove/tell-guarded-fix.ts"),
  ]);
  const project = await undoKilledRun(opened, options);
  const { guarded, draft } = await draftFix(project, draftOf(options), { ...options, fix, onStep: printStep });
  const added = draft && (await addDraft(project, draft, options));
  await tellGuardedFix(guarded, added?.written);
  await addTestsJob(added?.written);
  return added;
}

export async function run(options: AddOptions): Promise<ExitCode | undefined> {
  const { fix } = options;
  if (fix === undefined) refuseFixFlags(options);
  else if (options.amend !== undefined || isRedaction(options) || isCorrecting(options))
    throw usageError('--fix records a new entry. To give an entry that you have its guards, use "promote ID --fix".');
  const project = await openProject();
  const { repository } = project;
  const given = { ...options, body: options.body && readBodyOption(options.body) };
  const printId = ({ id, path, written }: AddedEntry): undefined => {
    printEither(options, { ok: true, id, path, rule: written }, () => id);
    if (isReadOnly(repository.gitDir))
      printStderr(
        `Recorded, but not staged: git's folder is read-only here. Before the commit, run: git add ${pathForUser(repository, project.policy.ledger.dir)}`,
      );
  };
  if (options.amend !== undefined)
    return printId(
      await runOperation(project, planAmend, { ...given, amend: options.amend }, { mayLeaveUnstaged: true }),
    );
  const asks = options.title === undefined && fix === undefined && !isRedaction(options) && !isCorrecting(options);
  if (asks && !isInteractive())
    throw usageError('An entry needs a title, and there is no terminal to ask at. Add: --title "What broke"');
  const storyFile = join(repository.stateDir, "STORY.md");
  const added =
    fix === undefined
      ? await addEntry(project, asks ? await askForEntry(project, given, storyFile) : given)
      : await addFix(project, given, fix);
  if (!added) return EXIT.findings;
  const { id, path, similar = [] } = added;
  printId(added);
  if (added.redacted) printStderr(redactionText(project, added.redacted));
  if (added.isRepeat) printStderr("An uncommitted entry says exactly this already, so no second one was written.");
  if (isInteractive()) printStderr(`Staged ${pathForUser(repository, path)}`);
  if (similar[0] && !asks)
    printStderr(
      `This is like:\n${similar.map((one) => `  ${similarRow(one)}`).join("\n")}\nIf one of them happened again, say so with its ID:\n\n    ${toolFor(repository)} add --amend ${id} --recurs ${similar[0].id}\n`,
    );
  if (added.promotesWithoutRule)
    printStderr("It promotes an entry but gives no rule, so it is pending itself. Edit the draft to add one.");
  for (const name of added.stillBinding ?? [])
    printStderr(
      `The rule ${name} still binds, since a withdrawal changes no rule. If its reason is gone, use "rule remove".`,
    );
  if (asks) remove(storyFile);
  return EXIT.clean;
}
