import type { Finding } from "../../core/checks/finding.ts";
import { uncheckedFailure } from "../../core/checks/rules/file-unchecked.ts";
import { outcomesOf } from "../../core/checks/rules/guard-outcomes.ts";
import { violationFinding } from "../../core/checks/rules/rules-enforced.ts";
import { resolveRange } from "../../core/gates/range.ts";
import { GUARD_KINDS, kindOfGuard, runsTest } from "../../core/guards/registry.ts";
import { changedFiles } from "../../core/judge/change/files.ts";
import { readGuardedFiles } from "../../core/judge/change/guarded-files.ts";
import { judge } from "../../core/judge/judge.ts";
import { stepScope } from "../../core/judge/scope.ts";
import { ownFoldersOf } from "../../core/model/config/policy.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { governs } from "../../core/model/rules/reach.ts";
import type { Project } from "../../core/store/project.ts";
import { ReaderWithRule } from "../../core/store/rules/reader-with-rule.ts";
import { shallowClone, usageError } from "../../lib/base/errors.ts";
import { clip, isoDay } from "../../lib/base/text.ts";
import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { type Commit, listCommits, resolveRevision } from "../../lib/git/history/commits.ts";

export interface RefusedCommit {
  commit: string;
  date: string;
  subject: string;
  path: string;
  how: string;
  line?: number;
  text?: string;
}

const STEPS_AT_ONCE = 64;

/** The commits that the judge would have refused by this rule, newest first. `typed` is a range or a revision. */
export async function testRule(
  project: Project,
  rule: AgentDocument,
  typed = "HEAD",
): Promise<{ rule: string; commits: number; refused: RefusedCommit[] }> {
  const { repository, policy } = project;
  const keepsTest = rule.guards.some(runsTest);
  if (!keepsTest && !rule.guards.some((guard) => kindOfGuard(guard).judge)) {
    const keys = GUARD_KINDS.flatMap(({ key, judge }) => (judge ? `"${key}"` : []));
    throw usageError(
      `${rule.path} has no ${keys.slice(0, -1).join(", ")} or ${keys.at(-1)}, so git would refuse nothing by it.`,
    );
  }
  const { from, to } = typed.includes("..")
    ? await resolveRange(repository, typed)
    : { from: undefined, to: await resolveRevision(repository, typed) };
  const reader = new ReaderWithRule(project, rule);
  const timeline = await reader.timeline(to);
  const commits = from === undefined ? timeline.commits : await listCommits(repository, [to], [from]);
  if (repository.isShallow && commits.some(({ parents }) => parents.length === 0))
    throw shallowClone("ends inside the commits to be replayed");
  reader.note(timeline.commits);
  const ancestry = new Ancestry(commits);

  const ownFolders = ownFoldersOf(policy);

  const judgeStep = async (commit: Commit): Promise<Finding[]> => {
    const differences = await repository.trees.differences(await reader.treeOf(commit.parents[0]), commit.tree);
    // A kept test may have moved to any file.
    const step =
      (keepsTest || differences.some(({ path }) => governs(rule, path, ownFolders))) && timeline.stepOf(commit.id);
    const verdict = step ? await judge(reader, stepScope(timeline, step)) : undefined;
    return (verdict?.findings ?? []).map((finding) => ({ ...finding, commit: finding.commit ?? commit.id }));
  };
  // Commits on merged branches are judged too: a merge hides a line that was added and removed again, which the hooks
  // would have refused.
  const judgeSideCommit = async ({ id, tree, parents }: Commit): Promise<Finding[]> => {
    const before = await reader.treeOf(parents[0]);
    const changed = await changedFiles(repository.trees, { result: tree, target: before, bases: [before] });
    const files = await readGuardedFiles(repository, changed, [rule], ownFolders);
    const enforcement = { rules: [rule], files, allowances: [], restored: [], restoreFrom: undefined };
    return outcomesOf({ policy, enforcement })
      .outcomes.filter(({ violation, exception }) => violation.how === "text" && !exception)
      .map((outcome) => ({ ...violationFinding(outcome), commit: id }));
  };
  const steps = new Set(ancestry.firstParentLine(to));
  const judged = commits.filter((commit) => steps.has(commit) || commit.parents.length < 2);
  const [ofSteps, ofSides]: [Finding[], Finding[]] = [[], []];
  for (let at = 0; at < judged.length; at += STEPS_AT_ONCE) {
    const batch = judged.slice(at, at + STEPS_AT_ONCE);
    ofSteps.push(...(await Promise.all(batch.filter((one) => steps.has(one)).map(judgeStep))).flat());
    ofSides.push(...(await Promise.all(batch.filter((one) => !steps.has(one)).map(judgeSideCommit))).flat());
  }
  const seenOnSide = new Set(ofSides.map(({ commit }) => commit));
  const findings = [
    ...ofSteps.filter((one) => !(one.code === "rule-violated" && one.how === "text" && seenOnSide.has(one.commit))),
    ...ofSides,
  ];
  const refused = findings.flatMap((finding): RefusedCommit[] => {
    if (finding.code === "rule-invalid" && finding.severity === "error")
      throw usageError(`rule-invalid: ${finding.cause}`);
    if (finding.code === "file-unchecked") throw uncheckedFailure(finding);
    const culprit = ancestry.get(finding.commit);
    if (finding.code !== "rule-violated" || !culprit) return [];
    const { path = "", how, line, quoted } = finding;
    const date = isoDay(new Date(culprit.time * 1000));
    return [{ commit: culprit.id, date, subject: culprit.subject, path, how, line, text: quoted && clip(quoted, 80) }];
  });
  const order = new Map(commits.map(({ id }, at) => [id, at]));
  refused.sort((a, b) => (order.get(a.commit) ?? 0) - (order.get(b.commit) ?? 0));
  return { rule: rule.path, commits: commits.length, refused };
}
