import type { Finding } from "../../core/checks/finding.ts";
import { deadPathFinding } from "../../core/checks/rules/rule-dead.ts";
import { kindOfGuard } from "../../core/guards/registry.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import type { Project } from "../../core/store/project.ts";
import { findDeadPaths } from "../../core/store/rules/find-dead-paths.ts";
import { loadDocument } from "../../core/store/rules/named-documents.ts";
import { findPastedCode, scanRules } from "./scan.ts";

/** The result of trying a rule or a proposal on the current working tree. */
export interface RuleToday {
  rule: AgentDocument;
  /** Undefined where no guard reads files, so there is nothing to count. */
  violations: Finding[] | undefined;
  warnings: Finding[];
  /** Advice for each pattern that looks like pasted code, not a regular expression. */
  pasted: string[];
}

export async function tryRuleToday(project: Project, path: string): Promise<RuleToday> {
  const rule = await loadDocument(project, path);
  const readsFiles = rule.guards.some((guard) => kindOfGuard(guard).reads !== undefined);
  const [found, dead, pasted] = await Promise.all([
    readsFiles ? scanRules(project, [rule]) : undefined,
    findDeadPaths(project.repository, rule),
    findPastedCode(project, rule),
  ]);
  // A guard that matches nothing, or a search that had to be stopped, is a fault of the rule and not of a file.
  const isOfRule = (finding: Finding): boolean => finding.code !== "rule-violated" || finding.how === "no-match";
  const faults = (found ?? []).filter(isOfRule).map((finding): Finding => ({ ...finding, severity: "warning" }));
  return {
    rule,
    violations: found?.filter((finding) => !isOfRule(finding)),
    warnings: [...dead.map(deadPathFinding), ...faults],
    pasted,
  };
}
