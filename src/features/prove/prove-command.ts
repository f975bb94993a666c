import { fixContext } from "../../core/gates/fix-context.ts";
import { loadNamedDocument } from "../../core/store/rules/named-documents.ts";
import { EXIT, type ExitCode } from "../../lib/base/errors.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, print, printEither, printStep } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { proofText } from "./proof-text.ts";
import { type ProofOptions, proveRule } from "./prove.ts";
import { proveRuleToday } from "./prove-today.ts";
import { resolveFix } from "./resolve-fix.ts";

export async function run(
  name: string,
  options: FormatOption & ProofOptions & { fix?: string; project?: string },
): Promise<ExitCode> {
  const project = await openProject();
  // Where a proposal amends a rule, the proposal is what there is to decide on.
  const rule = await loadNamedDocument(project, { ...options, name }, ["proposal", "rule"]);
  if (options.fix === undefined) {
    const { holds, verdict, findings } = await proveRuleToday(project, rule, { ...options, onStep: printStep });
    const fixes = fixContext(project.repository, project.policy, { kind: "working" });
    printFindings(findings, fixes, options, { ok: holds, holds, rule: rule.path });
    if (options.format === "text") print(verdict);
    return holds ? EXIT.clean : EXIT.findings;
  }
  const fix = await resolveFix(project.reader, options.fix);
  const proof = await proveRule(project, rule, fix, { ...options, onStep: printStep });
  printEither(options, { ok: proof.proved, ...proof }, () => proofText(proof));
  return proof.proved ? EXIT.clean : EXIT.findings;
}
