import { valueOr } from "../../lib/base/result.ts";
import { unique } from "../../lib/base/text.ts";
import { Ancestry } from "../../lib/git/history/ancestry.ts";
import { type Commit, listCommits } from "../../lib/git/history/commits.ts";
import type { FileDifference } from "../../lib/git/trees.ts";
import { type Finding, isError, isSameFault } from "../checks/finding.ts";
import { isWatched } from "../checks/registry.ts";
import { readLandingRange } from "../judge/commit-range.ts";
import { judge, type Verdict } from "../judge/judge.ts";
import { descriptionOf, type Scope, stepRevisions } from "../judge/scope.ts";
import { loadWatched } from "../judge/watched.ts";
import { INDEX_NAME } from "../model/ledger/ledger-index.ts";
import { foldersAbove } from "../model/rules/locations.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { auditSteps, loadTipContext } from "./audit.ts";

/*
 * A gate judges the net change, and an audit judges each first-parent step. They can differ where a change is several
 * steps, as in a fast-forward, or where a pull's merge puts the remote's commits on its second parent. The net change
 * decides the verdict. What only the audit will object to is given as a warning, so that it never comes as a surprise.
 */

const STEPS_AT_ONCE = 64;

/** Whether a step touches a watched file, so that an audit could object to it though the net change passes. */
async function touchesWatchedFile(reader: RepoReader, { tree, parents }: Commit): Promise<boolean> {
  const before = await reader.treeOf(parents[0]);
  const config = await reader.configIn(before);
  const policy = valueOr(config);
  if (!policy) return config !== undefined || (await reader.configIn(tree)) !== undefined;
  const differences = await reader.repository.trees.differences(before, tree);
  const projects = unique(differences.flatMap(({ path }) => foldersAbove(path)));
  const { globs } = await loadWatched(reader, { tree: before, policy, projects, isHistory: true });
  const { dir } = policy.ledger;
  // Skip new entries, which the net change or a later step covers, and the index, which audits check only at the tip.
  const isCoveredElsewhere = ({ path, before: old }: FileDifference): boolean =>
    path === `${dir}/${INDEX_NAME}` || (!old && path.startsWith(`${dir}/`));
  return differences.some((file) => !isCoveredElsewhere(file) && isWatched(globs, file.path));
}

/** The steps that have errors, oldest first. Avoids reading the whole history, which most changes never need. */
async function findSuspectSteps({ context: { reader, scope } }: Verdict, tip: string): Promise<string[]> {
  const ancestry = new Ancestry(scope.range.commits);
  const line = ancestry.firstParentLine(tip);
  const start = line.at(-1)?.parents[0];
  if (line.length === 1 && start === scope.target) return [];
  const isSuspect = async (step: Commit): Promise<boolean> => {
    const landed = step.parents.slice(0, 1);
    const bringsLanded = step.parents.length > 1 && scope.target !== undefined && start !== scope.target;
    if (!bringsLanded && !(await touchesWatchedFile(reader, step))) return false;
    const commits = bringsLanded
      ? await listCommits(reader.repository, [step.id], landed)
      : ancestry.between([step.id], landed);
    const verdict = await judge(reader, { ...stepRevisions({ commit: step, commits }), gate: "range" });
    return verdict?.findings.some(isError) ?? false;
  };
  const suspects: string[] = [];
  for (let at = 0; at < line.length; at += STEPS_AT_ONCE) {
    const batch = line.slice(at, at + STEPS_AT_ONCE);
    const answers = await Promise.all(batch.map(isSuspect));
    suspects.push(...batch.filter((_, place) => answers[place]).map(({ id }) => id));
  }
  return suspects.reverse();
}

/** What an audit will find in the steps of a change, once it has landed. */
export async function previewAudit(verdict: Verdict): Promise<Finding[]> {
  const { reader, scope } = verdict.context;
  const { result, target, landed, elsewhere } = scope;
  if (result.kind === "pending") {
    if (target === undefined || scope.range.bases.every((base) => base === target)) return [];
    const others = [...landed, ...(elsewhere?.tips ?? [])];
    const step = await readLandingRange(reader.repository, result.parents, [target], others);
    return (await judge(reader, { ...scope, ...step }))?.findings ?? [];
  }
  const suspects = await findSuspectSteps(verdict, result.id);
  const now = suspects.length > 0 ? await loadTipContext(reader, result.id) : undefined;
  if (!now) return [];
  const timeline = await reader.timeline(result.id);
  const steps = suspects.flatMap((commit) => timeline.stepOf(commit) ?? []);
  return (await auditSteps(now, timeline, steps, verdict.findings)).findings;
}

/** The judge's verdict, with a warning for each error that an audit will report once the change has landed. */
export async function judgeLanding(
  reader: RepoReader,
  scope: Scope,
  auditReports: Finding["auditReports"] = "always",
): Promise<Verdict | undefined> {
  const verdict = await judge(reader, scope);
  // No preview with a description, which lands the range as one step, or in a shallow clone, which can't be audited.
  if (!verdict || !scope.lands || descriptionOf(scope) || reader.repository.isShallow || verdict.findings.some(isError))
    return verdict;
  const unreported = (await previewAudit(verdict)).filter(
    (finding) => isError(finding) && !verdict.findings.some((reported) => isSameFault(reported, finding)),
  );
  const warnings = unreported.map((finding): Finding => ({ ...finding, severity: "warning", auditReports }));
  return { ...verdict, findings: [...verdict.findings, ...warnings] };
}
