import { type Finding, isError } from "../checks/finding.ts";
import { traitsOf } from "../checks/registry.ts";

/** The entry ID, path, "kernel" or "index" that a finding is about. Undefined for a finding about a message. */
function subjectOf(finding: Finding): string | undefined {
  const { about } = traitsOf(finding);
  if (about === "line" || about === "message") return undefined;
  if (about === "kernel" || about === "index") return about;
  return (about === "entry" ? finding.id : undefined) ?? finding.path;
}

/**
 * The base of a stacked pull request has not landed, so the upper one may rework it. For each entry or file that is
 * refused against the base, use the findings of the whole stack instead, as a hook would. The stack's other findings
 * belong to the lower pull request.
 */
export async function rejudgeInStack(
  findings: Finding[],
  judgeStack: () => Promise<Finding[] | undefined>,
): Promise<Finding[]> {
  const refused = new Set(findings.filter(isError).flatMap((finding) => subjectOf(finding) ?? []));
  const ofStack = refused.size > 0 ? await judgeStack() : undefined;
  if (!ofStack) return findings;
  const isRefused = (finding: Finding): boolean => refused.has(subjectOf(finding) ?? "");
  return [...findings.filter((finding) => !isRefused(finding)), ...ofStack.filter(isRefused)];
}
