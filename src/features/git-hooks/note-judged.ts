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
import { listBranchTips, refPatternsOf } from "../../lib/git/history/branch-tips.ts";
import { USUAL_DEFAULTS } from "../../lib/git/history/branches.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { mergeState } from "../../lib/git/worktree/merge-state.ts";
import { writeHookNote } from "./hook-note.ts";
import { loadWatchedPatterns } from "./watched-patterns.ts";

/*
 * After a clean verdict, this notes what the checks watch, and `is_already_judged` in hooks/launch.sh then lets a plain
 * commit through without Node. The note names the judged tree and the tips of the branches that can be a target or
 * choose one. It holds while HEAD, and each tip that has moved, equal that tree in all that is watched. So no commit
 * need update it, and a stale one is never wrong.
 */

async function writeNote(
  { context: { reader }, change }: Verdict,
  { result, merge }: StagedScope,
  build: string,
): Promise<void> {
  const keys = watchedMessageKeys();
  const { tree, parents } = result;
  if (merge.kind !== "plain" || tree === undefined || keys.includes("subject")) return;
  // While a guarded file is deleted, any new file may be where it moved to.
  if (change.enforcement.files.some(({ act }) => act === "delete")) return;
  const policy = valueOr(await reader.configIn(tree));
  const [{ all, defaults }, { patterns }] = await Promise.all([reader.branches(), readProtection(reader, [tree])]);
  const targets = protectedAmong(all, patterns);
  // Other branches will be protected once this lands, or none exists to say which are.
  if (!policy || policy.branches.join("\0") !== patterns.join("\0") || targets.length === 0) return;

  const refPatterns = refPatternsOf([...patterns, ...USUAL_DEFAULTS, ...defaults.map(({ name }) => name)]);
  const [tips, watched] = await Promise.all([
    listBranchTips(reader.repository, refPatterns),
    loadWatchedPatterns(reader, build, { tree, policy }, unique(targets.map(({ commit }) => commit))),
  ]);
  // A fetch may have moved a branch since the judge looked.
  const listed = new Map(tips.map(({ ref, commit }) => [ref, commit]));
  if (!watched || [...targets, ...defaults].some(({ ref, commit }) => listed.get(ref) !== commit)) return;
  const judgesLandings = keys.includes("merge") && watched.some(({ squashes }) => squashes);
  writeHookNote(reader.repository, "judged", build, [
    [tree],
    // Only a verdict that had no message to lean on, and that holds for an agent, can stand for another run's.
    result.isByAgent && result.message?.fields.length === 0 ? parents : [],
    unique([...shellPatternsOf(SETTING_GLOBS), ...watched.flatMap((one) => one.patterns)]),
    watchesDeletions() ? ["D"] : [],
    keys.filter((key) => key !== "merge").map((key) => shellPatternOfWord(`${key}:`)),
    refPatterns,
    tips.map(({ line }) => line),
    judgesLandings ? targets.map(({ ref }) => ref) : [],
  ]);
}

/** Notes a verdict that has no findings. `build` names the release. */
export async function noteJudged(verdict: Verdict, scope: StagedScope, build: string): Promise<void> {
  try {
    if (verdict.findings.length === 0) await writeNote(verdict, scope, build);
  } catch (error) {
    // Trouble with another branch is no reason to refuse this commit.
    if (!(error instanceof Failure)) throw error;
  }
}

/**
 * Judges the staged tree before there is a message, so that commit-msg need not start Node a second time. Only a clean
 * verdict is handed on. This one assumes an agent and an empty message, so a finding may not hold for the real commit.
 */
export async function judgeAhead(repository: Repository, build: string): Promise<void> {
  if (mergeState(repository).kind !== "plain") return;
  try {
    const reader = new RepoReader(repository);
    const scope = await stagedScope(reader, { subject: "", fields: [] }, true);
    const verdict = await judgeLanding(reader, scope);
    if (verdict) await noteJudged(verdict, scope, build);
  } catch (error) {
    // commit-msg meets the same trouble, and reports it.
    if (!(error instanceof Failure)) throw error;
  }
}
