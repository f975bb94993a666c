import { reasonFor, reasonOnLine } from "../../../lib/base/allow-mark.ts";
import type { Allowance } from "../../guards/exceptions.ts";
import { ownFoldersOf } from "../../model/config/policy.ts";
import type { Policy } from "../../model/config/schema.ts";
import { type GuardException, type StoppedSearch, type Violation, violationsOf } from "../../model/rules/violations.ts";
import type { EnforcedChange } from "../change.ts";

export type ExceptionFault = "not-taken" | "no-reason" | "by-agent";

/** A violation, with the exception that excuses it, or the reason why an attempted exception doesn't count. */
export interface GuardOutcome {
  violation: Violation;
  exception?: GuardException;
  fault?: ExceptionFault;
}

interface GuardOutcomes {
  outcomes: GuardOutcome[];
  stopped: StoppedSearch[];
}

interface GuardedChange {
  policy: Policy;
  enforcement: EnforcedChange;
}

type ExceptionClaim = Pick<GuardException, "source" | "reason" | "commit"> & { isByAgent?: boolean };

export function claimsInMessages(rule: { name: string }, allowances: readonly Allowance[]): ExceptionClaim[] {
  return allowances.flatMap(({ value, ...rest }): ExceptionClaim[] => {
    const reason = reasonFor(rule, value);
    return reason === undefined ? [] : [{ source: "message", reason, ...rest }];
  });
}

function claimsFor(violation: Violation, allowances: readonly Allowance[], isAgents: boolean): ExceptionClaim[] {
  const onLine = "line" in violation ? reasonOnLine(violation.rule, violation) : undefined;
  const inMessages = violation.how === "text" ? [] : claimsInMessages(violation.rule, allowances);
  return onLine === undefined ? inMessages : [{ source: "line", reason: onLine, isByAgent: isAgents }, ...inMessages];
}

/** The claim that counts, or why none of them does. */
export function weighClaims(
  claims: readonly ExceptionClaim[],
  takesExceptions: boolean | undefined,
): { claim?: ExceptionClaim; fault?: ExceptionFault } {
  if (claims.length === 0) return {};
  if (!takesExceptions) return { fault: "not-taken" };
  const claim = claims.find(({ reason, isByAgent }) => reason !== "" && !isByAgent);
  return claim ? { claim } : { fault: claims.some(({ isByAgent }) => isByAgent) ? "by-agent" : "no-reason" };
}

function outcomeOf(violation: Violation, claims: readonly ExceptionClaim[]): GuardOutcome {
  const { rule, guard, path } = violation;
  const { claim, fault } = weighClaims(claims, guard.exceptions);
  if (!claim) return { violation, fault };
  const line = "line" in violation ? violation.line : undefined;
  const { source, reason, commit } = claim;
  return { violation, exception: { rule, guard, source, path, line, reason, commit } };
}

function placeOf(violation: Violation): string {
  return [violation.rule.path, violation.path, "line" in violation && violation.line].join("\0");
}

function judgeGuards({ policy, enforcement }: GuardedChange): GuardOutcomes {
  const { rules, rulesAfter, files, agentFiles = [], allowances, areAllowancesAssumed, restored } = enforcement;
  const { violations, stopped } = violationsOf(rules, files, ownFoldersOf(policy), rulesAfter);
  const movedGuards = violations.flatMap(({ guard, movedRule }) => (movedRule ? guard : []));
  const byAgent =
    agentFiles.length > 0 ? violationsOf(rules, agentFiles, ownFoldersOf(policy), rulesAfter, movedGuards) : undefined;
  const agents = new Set(byAgent?.violations.map(placeOf));
  const outcomes = violations
    .filter(({ path }) => !restored.includes(path))
    .filter(({ guard, how }) => !(areAllowancesAssumed && guard.exceptions && how !== "text"))
    .map((violation) => outcomeOf(violation, claimsFor(violation, allowances, agents.has(placeOf(violation)))));
  return { outcomes, stopped };
}

const judged = new WeakMap<EnforcedChange, GuardOutcomes>();

/** Runs the guards on a change. Memoized, since both the check and the verdict need the outcomes. */
export function outcomesOf(change: GuardedChange): GuardOutcomes {
  if (change.enforcement.files.length === 0) return { outcomes: [], stopped: [] };
  const outcomes = judged.get(change.enforcement) ?? judgeGuards(change);
  judged.set(change.enforcement, outcomes);
  return outcomes;
}

export function newExceptionsOf(change: GuardedChange): GuardException[] {
  return outcomesOf(change).outcomes.flatMap(({ exception }) => exception ?? []);
}
