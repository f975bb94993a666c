import type { Draft } from "../../core/apply/write-entries.ts";
import { evidenceText, type LandingEvidence, type Suggestion } from "../../core/checks/wording/evidence.ts";
import { short } from "../../core/checks/wording/wording.ts";
import type { Project } from "../../core/store/project.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { EXIT, type ExitCode, Failure, usageError } from "../../lib/base/errors.ts";
import { printable } from "../../lib/base/text.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { resolveRevision } from "../../lib/git/history/commits.ts";
import { addTestsJob } from "../../terminal/add-tests-job.ts";
import { openProject } from "../../terminal/open-project.ts";
import { isInteractive, print, printStderr, printStep } from "../../terminal/print.ts";
import { askChoice, askLesson } from "../../terminal/prompts.ts";
import type { FixFlags, FixOptions } from "../prove/guard-fix.ts";
import { refuseFixFlags } from "../prove/refuse-fix-flags.ts";
import { commitAndPrint } from "./commit-text.ts";
import { forgetUnfinishedMerge, isMerged, mergeBranch, type StartedMerge } from "./merge.ts";

export interface MergeOptions extends FixFlags {
  none?: boolean;
  title?: string;
  rule?: string;
  body?: string;
  path?: string[];
  message?: string;
}

async function loadEvidence(project: Project, branch: string): Promise<LandingEvidence> {
  return (await import("../suggest/suggest.ts")).findBranchEvidence(project, branch);
}

/** Without a terminal, the question is an error that offers the same answers as commands. */
function unanswered(evidence: LandingEvidence, command: string, { message, path }: MergeOptions): Failure {
  const question = 'Say what was learned: --none, or --title "What broke" [--rule "What prevents it"].';
  const [best] = evidence.suggestions;
  if (!best) return usageError(question);
  const start = message === undefined ? command : `${command} -m ${shellWord(message)}`;
  return usageError(
    `${evidenceText(evidence)}\n${question} To record ${evidence.suggestions.length > 1 ? "the first" : "it"}:`,
    [start, "--fix", short(best.commit), ...(path ?? []).flatMap((one) => ["--path", shellWord(one)])].join(" "),
  );
}

async function askAboutSuggestion(chosen: Suggestion, { earlierIncidents }: LandingEvidence): Promise<Draft> {
  const draft = await askLesson(undefined, chosen.title);
  const before = earlierIncidents.filter(({ date }) => date <= chosen.date);
  if (before.length === 0) return draft;
  const earlier = Object.fromEntries(before.map(({ id, title }) => [id, printable(`${id}: ${title}`)]));
  const answer = await askChoice<string>("Did an earlier incident happen again?", {
    no: "No, this is new",
    ...earlier,
  });
  return answer === "no" ? draft : { ...draft, relations: { recurs: [answer] } };
}

/** What to record, with the fix to guard. Undefined where nothing was learned. */
async function askWhatWasLearned(
  project: Project,
  branch: string,
  options: MergeOptions,
): Promise<{ given: Partial<Draft>; fix?: string } | undefined> {
  const { none, title, rule, body, fix, path: paths } = options;
  if (title !== undefined || fix !== undefined) return { given: { title, rule, body, paths }, fix };
  if (rule !== undefined || body !== undefined)
    throw usageError('A rule or a story needs an entry. Add: --title "What broke"');
  if (none) return undefined;
  const evidence = await loadEvidence(project, branch);
  if (!isInteractive())
    throw unanswered(evidence, `${toolFor(project.repository)} merge ${shellWord(branch)}`, options);
  const { suggestions } = evidence;
  if (suggestions.length > 0) printStderr(evidenceText(evidence));
  const offers = Object.fromEntries(suggestions.map((one) => [one.commit, printable(`Record: ${one.title}`)]));
  const choices: Record<string, string> =
    suggestions.length > 0
      ? { ...offers, lesson: "Something else broke: record it", none: "Nothing new" }
      : { none: "Nothing new", lesson: "Something broke: record it" };
  const answer = await askChoice("What did this branch teach?", choices);
  if (answer === "none") return undefined;
  const chosen = suggestions.find(({ commit }) => commit === answer);
  const draft: Draft = chosen ? await askAboutSuggestion(chosen, evidence) : await askLesson();
  return { given: { ...draft, paths }, fix: chosen?.commit };
}

/** Proves a fix, and only then starts the merge. Undefined where the proof of a typed guard failed. */
async function mergeFix(
  project: Project,
  request: { branch: string; message?: string },
  given: Partial<Draft>,
  options: FixOptions,
): Promise<StartedMerge | undefined> {
  const [{ draftFix }, { tellGuardedFix }, merging] = await Promise.all([
    import("./record-fix.ts"),
    import("../prove/tell-guarded-fix.ts"),
    resolveRevision(project.repository, request.branch),
  ]);
  const { guarded, draft } = await draftFix(project, given, { ...options, merging, onStep: printStep });
  const started = draft && (await mergeBranch(project, { ...request, drafts: [draft] }));
  await tellGuardedFix(guarded, started?.written);
  await addTestsJob(started?.written);
  return started;
}

export async function run(branch: string, options: MergeOptions): Promise<ExitCode> {
  if (options.fix === undefined) refuseFixFlags(options);
  const project = await openProject();
  if (await isMerged(project, branch, options.message)) {
    if (options.title !== undefined || options.fix !== undefined)
      throw usageError(`${branch} is already merged, so nothing was recorded. Use "add" for the entry.`);
    print("Already up to date.");
    return EXIT.clean;
  }
  const { given, fix } = (await askWhatWasLearned(project, branch, options)) ?? {};
  const request = { branch, message: options.message };
  const drafts = given?.title === undefined ? [] : [{ ...given, title: given.title }];
  const started =
    given && fix !== undefined
      ? await mergeFix(project, request, given, { ...options, fix })
      : await mergeBranch(project, { ...request, drafts });
  if (!started) return EXIT.findings;
  const { line, output, commit } = started;
  if (commit) {
    const exitCode = await commitAndPrint(project, commit, line);
    if (exitCode === EXIT.clean) forgetUnfinishedMerge(project);
    return exitCode;
  }
  printStderr(output.trim());
  if (given)
    printStderr(
      `Giving up the merge deletes the new entry. "${toolFor(project.repository)} restore ID" brings it back.`,
    );
  throw new Failure(
    EXIT.findings,
    `The message has its line (${line}). Resolve the conflicts, stage them, and finish:`,
    "git commit --no-edit",
  );
}
