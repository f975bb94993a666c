import { canRefuse } from "../../core/guards/registry.ts";
import { atomsText, servedAtoms } from "../../core/model/context/context-text.ts";
import { passageOf } from "../../core/model/context/selection.ts";
import { triggerOf } from "../../core/model/rules/trigger-index.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printEither, printStderr } from "../../terminal/print.ts";
import { guardLines } from "./guards-text.ts";
import { layerOf, listRules, showRule } from "./read-rules.ts";

type RuleReadOptions = FormatOption & { project?: string };

export async function list(options: RuleReadOptions): Promise<void> {
  const { json, documents, warnings } = await listRules(await openProject(), options);
  printEither(options, json, () =>
    columns(
      documents.map((rule) => [
        rule.name,
        rule.project || layerOf(rule),
        rule.guards.length > 0 && rule.kind === "rule" ? (rule.guards.some(canRefuse) ? "enforced" : "warns") : "",
        triggerOf(rule),
      ]),
    ),
  );
  for (const warning of warnings) printStderr(warning);
}

export async function show(typed: string, options: RuleReadOptions): Promise<void> {
  const { json, rule, exceptions, hasProposal } = await showRule(await openProject(), typed, options);
  printEither(options, json, () => {
    const facts = Object.entries({
      trigger: triggerOf(rule),
      paths: rule.paths.join(", "),
      actions: rule.actions.join(", "),
      topic: rule.topic ?? "",
      layer: rule.project || layerOf(rule),
    });
    const isProposal = rule.kind === "proposal";
    const proposed = hasProposal && `A change to it is proposed: rule show proposal:${rule.name}`;
    // A proposal is shown as it would bind, since that is what a person approves.
    const binding = atomsText(servedAtoms([passageOf(isProposal ? { ...rule, kind: "rule" } : rule)]));
    const table = columns(facts.filter(([, value]) => value !== ""));
    return [
      rule.title,
      table,
      guardLines(rule, exceptions, true).join("\n"),
      isProposal ? "Once approved, it would say:" : proposed,
      binding,
    ]
      .filter(Boolean)
      .join("\n\n");
  });
}
