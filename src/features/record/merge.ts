import { join } from "node:path";
import { forgetMessage } from "../../core/apply/kept-message.ts";
import type { OwnCommit } from "../../core/apply/own-commit.ts";
import { type Planned, runOperation } from "../../core/apply/run-operation.ts";
import { planEntries, prepareEntries } from "../../core/apply/write-entries.ts";
import { type Landing, landingOf } from "../../core/gates/landing.ts";
import { type StagedScope, stagedScope } from "../../core/gates/staged.ts";
import { isProtected } from "../../core/model/config/loosenings.ts";
import { listEntries } from "../../core/store/ledger/named-entries.ts";
import type { Project } from "../../core/store/project.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { Failure, usageError } from "../../lib/base/errors.ts";
import { oneLine } from "../../lib/base/text.ts";
import { fieldsOf, withLines, withoutComments, withoutFields } from "../../lib/formats/commit-message.ts";
import { findCommit, isAncestor, readCommit, resolveRevision } from "../../lib/git/history/commits.ts";
import { listUncommittedPaths } from "../../lib/git/listing.ts";
import type { Repository } from "../../lib/git/repository.ts";
import {
  commentSettings,
  hasUnmergedFiles,
  mergeHadConflicts,
  mergeState,
  readGitFile,
} from "../../lib/git/worktree/merge-state.ts";
import { type GitOutcome, startMerge } from "../../lib/git/worktree/porcelain.ts";
import { stagedTreeDespiteConflicts, stagedTreeIfAny, waitForIndex } from "../../lib/git/worktree/staging.ts";
import { treeAfterMerging } from "../../lib/git/worktree/trial.ts";
import { readText } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";
import { lineForLanding, listSquashedMarkers } from "../git-hooks/prepare-message.ts";
import type { GuardedDraft } from "./record-fix.ts";

export interface StartedMerge {
  line: string;
  /** The rule or proposal that holds the guards of a fix. */
  written?: string;
  /** What git printed. */
  output: string;
  /** The commit that concludes the merge. Undefined while files are in conflict. */
  commit: OwnCommit | undefined;
}

interface MergeRequest {
  branch: string;
  message?: string;
  drafts: readonly GuardedDraft[];
}

/** Names the commit that `merge` is merging, so that a killed run can resume. Removed on a commit or a conflict. */
function unfinishedFile({ stateDir }: Repository): string {
  return join(stateDir, "unfinished-merge");
}

function unfinishedText(commit: string, message: string | undefined): string {
  return `${commit}\n${message ?? ""}`;
}

export function forgetUnfinishedMerge({ repository }: Project): void {
  remove(unfinishedFile(repository));
}

/** Under `style: squash`, new work lands as one commit. A sync, or a merge into a topic, keeps its second parent. */
async function shouldSquash({ repository, reader, policy }: Project, theirs: string): Promise<boolean> {
  if (policy.merges.style !== "squash") return false;
  const [{ all, current }, { patterns }] = await Promise.all([reader.branches(), readProtection(reader, [])]);
  if (current === undefined || !isProtected(patterns, current)) return false;
  for (const { commit } of protectedAmong(all, patterns))
    if (await isAncestor(repository, theirs, commit)) return false;
  return true;
}

/** A squash has no MERGE_HEAD, so "git merge --abort" fails on it. */
function abortCommand(repository: Repository): string {
  return mergeState(repository).kind === "squash" ? "git reset --merge" : "git merge --abort";
}

async function readLanding({ repository }: Project): Promise<{ scope: StagedScope; landing: Landing | undefined }> {
  const reader = new RepoReader(repository);
  const scope = await stagedScope(reader, undefined, false, stagedTreeDespiteConflicts(repository));
  return { scope, landing: await landingOf(reader, scope) };
}

/** The drafts that the merge in progress does not hold yet. */
async function listUnrecorded(project: Project, drafts: readonly GuardedDraft[]): Promise<GuardedDraft[]> {
  const ids = (await readLanding(project)).landing?.ids ?? [];
  const { entries } = await listEntries({ ...project, reader: new RepoReader(project.repository) });
  return drafts.filter((draft) => !entries.some(({ id, title }) => ids.includes(id) && title === oneLine(draft.title)));
}

async function planLesson(project: Project, drafts: readonly GuardedDraft[]): Promise<Planned<{ written?: string }>> {
  const [first] = drafts;
  if (first?.target) return (await import("./record-fix.ts")).planGuardedEntry(project, first, first.target);
  // The empty map has the rules' indexes rebuilt too, not just the ledger's, since the merge may have brought rules.
  return { ...(await planEntries(project, drafts, new Map())), result: {} };
}

/** Adds the entries to the merge in progress, and writes the `Ledger:` line into MERGE_MSG or SQUASH_MSG. */
async function recordLesson(
  project: Project,
  { branch, message: given, drafts }: MergeRequest,
  resumes: boolean,
): Promise<Pick<StartedMerge, "line" | "written">> {
  const { repository } = project;
  const { written } = await runOperation(project, planLesson, resumes ? await listUnrecorded(project, drafts) : drafts);
  const { scope, landing } = await readLanding(project);
  const line = lineForLanding(landing) ?? "Ledger: none";
  const file = scope.merge.kind === "squash" ? "SQUASH_MSG" : "MERGE_MSG";
  const gits = readGitFile(repository, file) ?? "Merge\n";
  // Git's list of the squashed commits stays below the subject: the hooks learn from it what is being squashed.
  const isUntitled = file === "SQUASH_MSG" && gits.startsWith("Squashed commit of the following:");
  const saved = isUntitled ? `${given ?? `Merge branch '${branch}' (squashed)`}\n\n${gits}` : gits;
  // The interrupted run may have written a different `Ledger:` line.
  const message = resumes ? withoutFields(saved, "ledger") : saved;
  const markers = await listSquashedMarkers(repository, scope, fieldsOf(message));
  writeFile(
    join(repository.gitDir, file),
    withLines(message, [...markers, line], (await commentSettings(repository, message)).prefix),
  );
  forgetMessage(repository);
  return { line, written };
}

/** On a full disk, git gives up after it has written some of the branch's files. */
async function explainFailedStart(
  { repository }: Project,
  output: string,
  uncommitted: readonly string[],
): Promise<Failure> {
  const left = (await listUncommittedPaths(repository)).filter((path) => !uncommitted.includes(path));
  const message = `The merge did not start:\n${output.trim()}`;
  if (left.length === 0) return usageError(message);
  const paths = left.map((path) => pathForUser(repository, path)).join(" ");
  return usageError(
    `${message}\nGit left some of the branch's files behind. Take them back before you try again:`,
    `git --literal-pathspecs add -- ${paths} && git --literal-pathspecs restore -SW -- ${paths}`,
  );
}

/** Whether the merge in progress is an interrupted `merge` of this branch. Throws if git didn't finish writing it. */
async function canResume({ repository }: Project, branch: string, message: string | undefined): Promise<boolean> {
  const state = mergeState(repository);
  const theirs = await resolveRevision(repository, branch);
  const isTheirs =
    state.kind === "merge" ? state.heads.join() === theirs : state.kind === "squash" && state.squashed.includes(theirs);
  if (!isTheirs || readText(unfinishedFile(repository)) !== unfinishedText(theirs, message)) return false;
  const { tree } = await readCommit(repository, "HEAD");
  const isWritten = mergeHadConflicts(repository) || (await stagedTreeIfAny(repository)) !== tree;
  if (isWritten || (await treeAfterMerging(repository, theirs)) === tree) return true;
  throw usageError(
    "A merge was cut short before git had written it. Give it up, and try again.",
    abortCommand(repository),
  );
}

/**
 * Git allows a merge on top of an uncommitted squash, so that blocks only another squash, which would replace
 * SQUASH_MSG.
 */
function isInProgress(repository: Repository, squashes: boolean): boolean {
  const { kind } = mergeState(repository);
  return kind === "merge" || (kind === "squash" && squashes);
}

/** Whether HEAD already contains the branch, or a squash of it. Throws if a merge can neither start nor resume. */
export async function isMerged(project: Project, branch: string, message?: string): Promise<boolean> {
  const { repository } = project;
  const [theirs, head] = [await resolveRevision(repository, branch), await findCommit(repository, "HEAD")];
  const squashes = await shouldSquash(project, theirs);
  if (isInProgress(repository, squashes) && !(await canResume(project, branch, message))) {
    throw usageError(
      `A merge is already in progress. Finish it, or give it up with: ${abortCommand(repository)}`,
      "git commit --no-edit",
    );
  }
  if (!head) throw usageError("This branch has no commit yet, so there is nothing to merge into.");
  if (await isAncestor(repository, theirs, head.id)) return true;
  return squashes && !isInProgress(repository, squashes) && (await treeAfterMerging(repository, theirs)) === head.tree;
}

async function beginMerge(project: Project, { branch, message }: MergeRequest, squashes: boolean): Promise<GitOutcome> {
  const { repository } = project;
  await waitForIndex(repository);
  const uncommitted = await listUncommittedPaths(repository);
  writeFile(unfinishedFile(repository), unfinishedText(await resolveRevision(repository, branch), message));
  const outcome = await startMerge(repository, branch, { message, squashes });
  if (isInProgress(repository, squashes)) return outcome;
  forgetUnfinishedMerge(project);
  throw await explainFailedStart(project, outcome.output, uncommitted);
}

/** Starts or resumes a merge, and records its entries. Call `isMerged` first; `judgeAndCommit` makes the commit. */
export async function mergeBranch(project: Project, request: MergeRequest): Promise<StartedMerge> {
  const { repository } = project;
  // Validate the entries before the merge starts.
  await prepareEntries(project, request.drafts);
  const squashes = await shouldSquash(project, await resolveRevision(repository, request.branch));
  const resumes = isInProgress(repository, squashes);
  const { ok, output } = resumes
    ? { ok: !mergeHadConflicts(repository), output: "" }
    : await beginMerge(project, request, squashes);
  const lesson = await recordLesson(project, request, resumes).catch((error: unknown) => {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(
      error.exitCode,
      `${error.message}\nThe merge has started, and the same command goes on with it. To give it up instead:`,
      // Undoing our writes changed the files' mtimes, which git would take for edits.
      `git update-index -q --refresh; ${abortCommand(repository)}`,
    );
  });
  if (await hasUnmergedFiles(repository)) {
    forgetUnfinishedMerge(project);
    return { ...lesson, output, commit: undefined };
  }
  const saved = readGitFile(repository, squashes ? "SQUASH_MSG" : "MERGE_MSG") ?? "";
  const { prefix } = await commentSettings(repository, saved);
  // Where rerere has resolved every conflict, git's list of them is still in the message, as comments.
  return {
    ...lesson,
    output,
    commit: { message: withoutComments(saved, ok ? undefined : prefix), stripsComments: !ok },
  };
}
