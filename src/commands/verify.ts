import type { Finding } from "../checks/finding.ts";
import { inMode } from "../checks/run-checks.ts";
import type { Policy } from "../config/policy.ts";
import { runVerification, type Verification, verificationsFor, workInCheckout } from "../gates/verification.ts";
import type { Repository } from "../git/repository.ts";
import type { ExitCode } from "../text/failure.ts";
import { counted } from "../text/plain.ts";
import { type FormatOption, print, tell } from "./shared/output.ts";
import { openProject, projectPath } from "./shared/project.ts";
import { fixContext, printFindings } from "./shared/verdict.ts";

export function verifyAll({ root }: Repository, policy: Policy, verifications: readonly Verification[]): Finding[] {
  const findings = verifications.flatMap((verification) => {
    tell(`ledgerline: ${verification.rule.name}: ${verification.command}`);
    return runVerification(root, verification);
  });
  return inMode(policy, findings);
}

export async function run(typedPaths: string[], options: FormatOption & { all?: boolean }): Promise<ExitCode> {
  const { repository, sources, policy } = await openProject();
  const work = await workInCheckout(sources);
  const paths = typedPaths.length > 0 ? typedPaths.map((path) => projectPath(repository, path)) : work.paths;
  const verifications = verificationsFor(work.rules, options.all || paths.length === 0 ? undefined : paths, policy);
  const findings = verifyAll(repository, policy, verifications);
  const ran = verifications.map(({ command, rule }) => ({ command, rule: rule.path }));
  if (findings.length === 0 && options.format === "text")
    print(ran.length === 0 ? "No verify command applies." : `Passed: ${counted(ran.length, "command")}.`);
  return printFindings(findings, fixContext(repository, policy, { kind: "working" }), options, { ran });
}
