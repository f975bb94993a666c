import { shallowClone } from "../../lib/base/errors.ts";
import { startDebugLine } from "../../lib/system/debug-log.ts";
import type { Change } from "../checks/change.ts";
import { excused, type Finding, isError } from "../checks/finding.ts";
import { type AnyCheck, traitsOf } from "../checks/registry.ts";
import { newExceptionsOf } from "../checks/rules/guard-outcomes.ts";
import { runCheck, runChecks } from "../checks/run-checks.ts";
import type { GuardException } from "../model/rules/violations.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { blame } from "./blame.ts";
import { buildChange } from "./change/build-change.ts";
import { type ChangeContext, loadChangeContext } from "./change-context.ts";
import { type StepJudge, withLastValidVersions } from "./last-valid-version.ts";
import { excuseRollback } from "./rollback.ts";
import { withWaysToLandRules } from "./rule-edits.ts";
import { auditedTip, type Scope, stepScope } from "./scope.ts";
import { rejudgeInStack } from "./stack.ts";
import { withoutSubtreeHistory } from "./subtrees.ts";

export interface Verdict {
  context: ChangeContext;
  change: Change;
  findings: Finding[];
  /** The exceptions to guards that the change adds. */
  exceptions: GuardException[];
}

/** Excuses waived findings. A waiver counts only for a commit that landed before the change that adds the waiver. */
async function applyWaivers({ reader, scope }: ChangeContext, findings: Finding[]): Promise<Finding[]> {
  const own = new Set(scope.range.commits.map(({ id }) => id));
  const isWaivable = ({ commit }: Finding): boolean =>
    commit !== undefined && (scope.gate === "history" || !own.has(commit));
  if (scope.result.kind !== "commit" || !findings.some(isWaivable)) return findings;
  const timeline = await reader.timeline(auditedTip(scope) ?? scope.result.id);
  return findings.map((finding) => {
    const waivers = isWaivable(finding) ? timeline.settlements.waiversFor(finding.commit ?? "", finding.code) : [];
    const waiver = waivers.find(({ by }) => !own.has(by));
    return waiver ? excused(finding, `waived in ${waiver.by.slice(0, 10)}: ${waiver.why}`) : finding;
  });
}

function runLoggedCheck(check: AnyCheck, change: Change): Finding[] {
  const log = startDebugLine("check");
  const findings = runCheck(check, change);
  log(`${Object.keys(check.codes).join(", ")}: ${findings.length} found`);
  return findings;
}

export function stepJudge(reader: RepoReader): StepJudge {
  return (timeline, step) =>
    reader.once(`step ${timeline.tip} ${step.commit.id}`, async () => {
      const verdict = await judge(reader, stepScope(timeline, step));
      return verdict?.findings.filter(({ excuse }) => excuse === undefined) ?? [];
    });
}

/** Builds the change for a scope and runs the checks; every gate calls this. Undefined if there was never a config. */
export async function judge(reader: RepoReader, scope: Scope): Promise<Verdict | undefined> {
  const first = await judgeAsGiven(reader, scope);
  const narrowed = first && (await withoutSubtreeHistory(first.context, first.findings));
  const verdict = narrowed ? await judgeAsGiven(reader, narrowed) : first;
  const judgeWhole = async (): Promise<Finding[] | undefined> => {
    const whole = await readWholeScope(scope);
    return whole && (await judge(reader, whole))?.findings;
  };
  return verdict && { ...verdict, findings: await rejudgeInStack(verdict.findings, judgeWhole) };
}

/** The same result against what has landed, if the scope compares it with something that has not. */
async function readWholeScope({ readWholeRange, ...scope }: Scope): Promise<Scope | undefined> {
  if (readWholeRange) return { ...scope, range: await readWholeRange() };
  if (scope.gate !== "range" || !scope.stack) return undefined;
  return { ...scope.stack, gate: "range", description: scope.description };
}

async function judgeAsGiven(reader: RepoReader, scope: Scope): Promise<Verdict | undefined> {
  if (scope.range.hitsShallowBoundary && scope.result.kind === "commit")
    throw shallowClone("ends inside the commits to be judged");
  const context = await loadChangeContext(reader, scope);
  if (!context) return undefined;
  const built = await buildChange(context);
  const firstFindings = runChecks(built, runLoggedCheck);
  if (scope.gate === "staged" && scope.isPreliminary && firstFindings.length > 0)
    return { context, change: built, findings: firstFindings, exceptions: [] };
  const withHistory = await withLastValidVersions(context, stepJudge(reader), built, firstFindings, (other) =>
    judge(reader, other),
  );
  const findings = withHistory ? runChecks(withHistory, runLoggedCheck) : firstFindings;
  if (
    scope.range.hitsShallowBoundary &&
    findings.some((finding) => isError(finding) && traitsOf(finding).needsEntryHistory)
  ) {
    throw shallowClone("does not show whether the entry has landed");
  }
  const change = withHistory ?? built;
  const blamed = await withWaysToLandRules(context, await blame(context, findings));
  return {
    context,
    change,
    findings: await excuseRollback(context, await applyWaivers(context, blamed)),
    exceptions: newExceptionsOf(change),
  };
}
