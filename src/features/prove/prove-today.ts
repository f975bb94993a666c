import type { Finding } from "../../core/checks/finding.ts";
import { canRefuse } from "../../core/guards/registry.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import type { Project } from "../../core/store/project.ts";
import { workInCheckout } from "../../core/verify/choose-commands.ts";
import { planRuns, runPlan } from "../../core/verify/plan-runs.ts";
import { throwIfOnlyUnrun } from "../../core/verify/run-commands.ts";
import { cannotVerify, usageError } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { tryRuleToday } from "../rules/today.ts";
import { type ProofOptions, requireGuardsOnCode } from "./prove.ts";

export interface ProofToday {
  holds: boolean;
  /** What was seen, in a sentence. */
  verdict: string;
  findings: Finding[];
}

/** Whether a rule's guards hold on the working tree: its tests and commands pass, and its patterns reach files that obey. */
export async function proveRuleToday(
  project: Project,
  rule: AgentDocument,
  options: ProofOptions,
): Promise<ProofToday> {
  const { reader, policy } = project;
  requireGuardsOnCode(rule);
  if (!rule.guards.some(canRefuse))
    return { holds: false, verdict: `${rule.path} refuses nothing: its guards only warn.`, findings: [] };
  const change = { ...(await workInCheckout(reader)), policy, rules: [rule], rulesAfter: [rule] };
  const plan = await planRuns(reader, change, "all");
  if (plan.notices.length > 0) throw cannotVerify(plan.notices.join("\n"));
  const failed = await runPlan(reader, plan, options);
  throwIfOnlyUnrun(failed);
  const { violations, warnings } = await tryRuleToday(project, rule.path);
  const findings = [...failed, ...(violations ?? []), ...warnings];
  const seen = [
    plan.tests.length > 0 && `${counted(plan.tests.length, "kept test")} passed`,
    plan.commands.length > 0 && `${counted(plan.commands.length, "command")} passed`,
    violations && "no file breaks it",
  ].filter(Boolean);
  if (findings.length === 0 && seen.length === 0)
    throw usageError(`${rule.path} only judges changes, so name one: --fix COMMIT`);
  const holds = findings.length === 0;
  return {
    holds,
    findings,
    verdict: holds ? `${rule.path} holds today: ${seen.join(", and ")}.` : `${rule.path} does not hold today.`,
  };
}
