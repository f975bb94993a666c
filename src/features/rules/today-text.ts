import { fixContext } from "../../core/gates/fix-context.ts";
import type { Project } from "../../core/store/project.ts";
import { counted } from "../../lib/base/text.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { printStderr } from "../../terminal/print.ts";
import { tellFindings } from "../../terminal/print-findings.ts";
import type { RuleToday } from "./today.ts";

/** How many violations a rule has today, and the command that lists them. */
function violationsText({ rule, violations, warnings, pasted }: RuleToday, tool: string): string | undefined {
  if (!violations) return undefined;
  const advice = pasted.map((one) => `warning: ${one}`);
  const name = rule.kind === "rule" && rule.project === "" ? rule.name : rule.path;
  // "No violations" would contradict a warning that a guard matches nothing, or did not read every file.
  const count =
    violations.length > 0
      ? `It has ${counted(violations.length, "violation")} today. Only new ones are refused. To list them: ${tool} rule scan ${shellWord(name)}`
      : !warnings.some(({ code }) => code !== "rule-dead") && "It has no violations today.";
  return [count, ...advice].filter(Boolean).join("\n");
}

/** Prints a just-saved rule's violations and warnings in the working tree. */
export function tellRuleToday({ repository, policy }: Project, today: RuleToday): void {
  const fixes = fixContext(repository, policy, { kind: "working" });
  const count = violationsText(today, fixes.tool);
  if (count) printStderr(count);
  if (today.warnings.length > 0) tellFindings("It is saved, with a warning.", today.warnings, fixes);
}
