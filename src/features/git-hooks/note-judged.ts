import { watchedMessageKeys, watchesDeletions } from "../../core/checks/registry.ts";
import { judgeLanding } from "../../core/gates/audit-preview.ts";
import { type StagedScope, stagedScope } from "../../core/gates/staged.ts";
import type { Verdict } from "../../core/judge/judge.ts";
import { SETTING_GLOBS } from "../../core/judge/watched.ts";
import { protectedAmong, readProtection } from "../../core/store/protected-branches.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { Failure } from "../../lib/base/errors.ts";
import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { shellPatternOfWord, shellPatternsOf } from "../../lib/formats/globs/shell-pattern.ts";
import { refPatternsOf, tipsAmong } from "../../lib/git/history/branch-tips.ts";
import { USUAL_DEFAULTS } from "../../lib/git/history/branches.ts";
import type { Repository } from "../../lib/git/repository.ts";
import type { TreeId } from "../../lib/git/trees.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { removeHookNote, writeHookNote } from "./hook-note.ts";
import { loadWatchedPatterns } from "./watched-patterns.ts";

/*
 * After a clean verdict, this writes a note of what the checks watch, so that `is_already_judged` in hooks/launch.sh
 * can pass a plain commit without starting Node. The note names the judged tree, and the tip of each branch that can be
 * a target or decide which is. It is valid while HEAD, and each tip that has moved, equal that tree in every watched
 * path. So commits need not update it, and a stale note never gives a wrong answer.
 */

async function writeNote(
  { context: { reader }, change }: Verdict,
  { result, merge, isPreliminary }: StagedScope,
  build: string,
): Promise<void> {
  const keys = watchedMessageKeys();
  const { tree, parents } = result;
  if (merge.kind !== "plain" || tree === undefined || keys.includes("subject")) return;
  // No note if a guarded file is deleted, since any new file could be where it moved to.
  if (change.enforcement.files.some(({ act }) => act === "delete")) return;
  const policy = valueOr(await reader.configIn(tree));
  const [{ all, defaults, listing }, { patterns }] = await Promise.all([
    reader.branches(),
    readProtection(reader, [tree]),
  ]);
  const targets = protectedAmong(all, patterns);
  // No note if this change alters which branches are protected, or if no protected branch exists.
  if (!policy || policy.branches.join("\0") !== patterns.join("\0") || targets.length === 0) return;

  const refPatterns = refPatternsOf([...patterns, ...USUAL_DEFAULTS, ...defaults.map(({ name }) => name)]);
  const tips = tipsAmong(listing, refPatterns);
  const watched = await loadWatchedPatterns(
    reader,
    build,
    { tree, policy },
    unique(targets.map(({ commit }) => commit)),
  );
  // The launcher must see every branch that decides the verdict.
  const listed = new Set(tips.map((line) => line.slice(line.indexOf("refs/"), line.indexOf(":"))));
  if (!watched || [...targets, ...defaults].some(({ ref }) => !listed.has(ref))) return;
  const judgesLandings = keys.includes("merge") && watched.some(({ squashes }) => squashes);
  writeHookNote(reader.repository, "judged", build, [
    [tree],
    // Only pre-commit's verdict, which no line of a message excused, is reused for a change to a watched path.
    isPreliminary ? parents : [],
    unique([...shellPatternsOf(SETTING_GLOBS), ...watched.flatMap((one) => one.patterns)]),
    watchesDeletions() ? ["D"] : [],
    keys.filter((key) => key !== "merge").map((key) => shellPatternOfWord(`${key}:`)),
    refPatterns,
    tips,
    judgesLandings ? targets.map(({ ref }) => ref) : [],
  ]);
}

/** Writes the note if the verdict has no findings. `build` identifies the release. */
export async function noteJudged(verdict: Verdict, scope: StagedScope, build: string): Promise<void> {
  try {
    if (verdict.findings.length === 0) await writeNote(verdict, scope, build);
  } catch (error) {
    // A failure to read another branch must not refuse this commit.
    if (!(error instanceof Failure)) throw error;
  }
}

/**
 * Judges the staged tree before there is a message, so that commit-msg need not start Node a second time. Only a clean
 * verdict is handed on. This one assumes an empty message, so a finding may not hold for the real commit.
 */
export async function judgeBeforeMessage(
  repository: Repository,
  build: string,
  isByAgent = true,
  staging?: Promise<TreeId>,
): Promise<void> {
  if (mergeState(repository).kind !== "plain") return;
  try {
    // The verdict on a person's abandoned attempt must not pass the same commit by an agent.
    removeHookNote(repository, "judged");
    const reader = new RepoReader(repository);
    const scope = {
      ...(await stagedScope(reader, { subject: "", fields: [] }, isByAgent, staging)),
      isPreliminary: true,
    };
    const verdict = await judgeLanding(reader, scope);
    if (verdict) await noteJudged(verdict, scope, build);
  } catch (error) {
    // commit-msg will hit the same failure, and report it.
    if (!(error instanceof Failure)) throw error;
  }
}
