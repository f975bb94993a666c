import { fixContext } from "../../core/gates/fix-context.ts";
import { loadNamedDocument } from "../../core/store/rules/named-documents.ts";
import type { ExitCode } from "../../lib/base/errors.ts";
import { counted } from "../../lib/base/text.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, print, printStderr } from "../../terminal/print.ts";
import { printFindings } from "../../terminal/print-findings.ts";
import { tellOfUnrunGuards } from "./guards-text.ts";
import { listRules } from "./read-rules.ts";
import { scanRules } from "./scan.ts";

export async function run(typed: string | undefined, options: FormatOption & { project?: string }): Promise<ExitCode> {
  const project = await openProject();
  const listed = typed === undefined ? await listRules(project, options) : undefined;
  for (const warning of listed?.warnings ?? []) printStderr(warning);
  const rules = listed
    ? listed.documents.filter(({ kind, hasEnforce }) => kind === "rule" && hasEnforce)
    : [await loadNamedDocument(project, { ...options, name: typed ?? "" }, ["rule", "proposal"])];
  const findings = await scanRules(project, rules);
  if (findings.length === 0 && (options.format ?? "text") === "text")
    print(`No file breaks ${listed ? `the ${counted(rules.length, "enforced rule")}` : rules[0]?.path} today.`);
  tellOfUnrunGuards(rules);
  return printFindings(findings, fixContext(project.repository, project.policy, { kind: "working" }), options);
}
