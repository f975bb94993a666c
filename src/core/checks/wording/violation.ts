import { ALLOW_MARK } from "../../../lib/base/allow-mark.ts";
import { slugOf } from "../../../lib/base/text.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { type Guard, kindOfGuard, runsCommand, runsTest } from "../../guards/registry.ts";
import { conventionalSubject } from "../../model/ledger/own-messages.ts";
import { namesFile } from "../../model/rules/command-paths.ts";
import type { AgentDocument } from "../../model/rules/document.ts";
import { inProject } from "../../model/rules/locations.ts";
import type { RuleGuard } from "../../model/rules/violations.ts";
import type { Found } from "../check.ts";
import type { RuleEdit, ViolationFault } from "../rules/rules-enforced.ts";
import { quotationOf, ruleName } from "./rule-quotation.ts";
import { type FixContext, restoreCommand, short, type Words } from "./wording.ts";

const AGENT_MAY_NOT = "A coding agent may not add an exception. Keep to the rule, or ask a person.";

/** How a person accepts a change that breaks a kept test on purpose. */
function keptTestWayOn(finding: Found<ViolationFault>, tool: string): string | undefined {
  const { rule, guard, keptTest, undoneIn, excuse, exceptionFault } = finding;
  if (keptTest ? keptTest.kind === "own-version" || keptTest.kind === "unrun" : undoneIn === undefined)
    return undefined;
  if (exceptionFault === "by-agent") return AGENT_MAY_NOT;
  const accept =
    !excuse &&
    guard.exceptions !== false &&
    `If the behaviour changed on purpose, a person accepts that with this line in a commit message: Ledger-Allow: ${rule.name} <reason>`;
  const drop =
    (!keptTest || ("isGone" in keptTest && keptTest.isGone)) &&
    `If the test is gone for good, drop its guard too: ${tool} rule edit ${shellWord(rule.name)} --remove-guard ${shellWord(`${guard.kind}:${guard.value}`)}`;
  return [accept, drop].filter(Boolean).join("\n");
}

function exceptionAdvice(finding: Found<ViolationFault>, tool: string): string | undefined {
  const { rule, guard, how, line, exceptionFault, alsoFailsOn, excuse } = finding;
  if (runsTest(guard)) return keptTestWayOn(finding, tool);
  if (alsoFailsOn && !excuse)
    return `It fails on ${short(alsoFailsOn)} too, though perhaps for another reason, such as this change's build output, which that run was given.\nIf this change makes nothing worse, a person can excuse it with this line in a commit message: Ledger-Allow: ${rule.name} <reason>`;
  if (exceptionFault === "not-taken")
    return `This guard takes no exception: it has no "exceptions: true" in ${rule.path}.`;
  if (exceptionFault === "by-agent") return AGENT_MAY_NOT;
  if (!guard.exceptions || how === "verify" || how === "no-match" || how === "last-match") return undefined;
  const way =
    line === undefined
      ? `this line in the commit message: Ledger-Allow: ${rule.name} <reason>`
      : `this comment on the line, or above it: ${ALLOW_MARK} ${rule.name}: <reason>`;
  return exceptionFault === "no-reason"
    ? `Its exception gives no reason. Write ${way}`
    : `If it is right here, a person can excuse it with ${way}`;
}

/** Extra advice that needs the whole rule: the guard's number, or other mentions of the file. */
function movedTextAdvice({ rule, guard, how, path = "" }: Found<ViolationFault>, tool: string): string | undefined {
  const wayToEdit = (edited: Guard): string => {
    const { flag } = kindOfGuard(edited);
    const option = `--guard ${rule.guards.indexOf(edited) + 1} --${edited.kind}`;
    return flag
      ? `${tool} rule edit ${shellWord(rule.name)} ${option} ${flag.argument.toUpperCase()}`
      : `an edit of ${rule.path}`;
  };
  if (how === "last-match") return `To point it there: ${wayToEdit(guard)}`;
  if (how !== "moved-away") return undefined;
  const naming = rule.guards.filter((one) => one.in?.some((glob) => inProject(rule.project, glob) === path));
  const command = rule.guards.find((one) => runsCommand(one) && namesFile(String(one.value), rule.project, path));
  if (naming.length > 1)
    return `${naming.length} guards name the old path${command ? ", and so does a command" : ""}. It is quickest to replace it throughout ${rule.path}.`;
  if (!command) return undefined;
  return `The rule's command names the old path too: ${command.value}\nChange it with: ${wayToEdit(command)}`;
}

function landRuleFirst(name: string, { paths, way }: RuleEdit, context: FixContext): Omit<Words, "message"> {
  const why =
    "This change edits the rule and relies on the edit, but a change is judged by the rules that have landed.";
  const branch = shellWord(`rule-${slugOf(name) || "edit"}`);
  const files = paths.map(context.path).join(" ");
  const commit = `git commit -m ${shellWord(conventionalSubject(`change the rule ${name}`))} -- ${files}`;
  const words = (how: string, command?: string): Omit<Words, "message"> => ({
    advice: `${why}\nLand the rule first${how}`,
    command,
    needsHands: true,
  });
  const thenMerge = "Once that is on the protected branch, bring it into this one.";
  switch (way?.kind) {
    case undefined:
      return words(", in a change of its own.");
    case "commit":
      return words(`, in a commit of its own.${way.lands ? "" : ` ${thenMerge}`}`, commit);
    case "push":
      return words(
        ", in a push of its own. Then push again.",
        `git push ${shellWord(way.remote)} ${shellWord(`${short(way.commit)}:refs/heads/${way.branch}`)}`,
      );
    case "branch":
      return words(`, from a branch of its own. ${thenMerge}`, `git branch ${branch} ${short(way.commit)}`);
    case "split":
      return words(
        `, from a branch of its own. ${thenMerge}`,
        `git switch -c ${branch} ${short(way.target)} && git restore -SW --source ${short(way.tip)} -- ${files} && ${commit}`,
      );
  }
}

function storyOf({ from: [id] }: AgentDocument, tool: string): string | undefined {
  return id && `What happened last time: ${tool} show ${id}`;
}

/** The warning of `keep-fix`, which is no gate's finding. */
export function undoneFixText({ rule, guard, path }: RuleGuard & { path: string }, tool: string): string {
  const context = { how: "edit", quoted: undefined, undoneIn: path, tool, isCommitted: false } as const;
  return [`The rule ${ruleName(rule)} ${kindOfGuard(guard).words(context).says}`, storyOf(rule, tool)]
    .filter(Boolean)
    .join("\n");
}

export function violationWords(finding: Found<ViolationFault>, context: FixContext): Words {
  const { rule, guard, how, path = "", quoted, movedFrom, movedTo, unrunCause, keptTest, undoneIn, from } = finding;
  const { tool, fixTarget } = context;
  const isCommitted = fixTarget.kind === "range";
  const { says, advice, fix } = kindOfGuard(guard).words({
    how,
    quoted,
    movedFrom,
    movedTo,
    unrunCause,
    keptTest,
    undoneIn,
    tool,
    isCommitted,
  });
  const message = `The rule ${ruleName(rule)} ${says}`;
  const ruleFirst = finding.ruleEdit && landRuleFirst(rule.name, finding.ruleEdit, context);
  // If the file can be restored, never offer the removal of its rule as the fix to paste.
  if (ruleFirst && !(finding.ruleEdit?.removesRule && fix === "restore")) return { message, ...ruleFirst };
  const story = storyOf(rule, tool);
  const commitsIndex = fix === "unstage";
  const command = commitsIndex
    ? `git rm -q --cached -- ${context.path(path)}`
    : restoreCommand(context, from ?? "HEAD", [path]);
  const repair = { commands: [command], paths: [path], subject: `keep to the rule ${rule.name}`, commitsIndex };
  return {
    message,
    detail: quotationOf(rule) || undefined,
    advice:
      [
        advice,
        movedTextAdvice(finding, tool),
        ruleFirst?.advice,
        ruleFirst?.command,
        exceptionAdvice(finding, tool),
        story,
      ]
        .filter(Boolean)
        .join("\n") || undefined,
    repair: fix === "unstage" || fix === "restore" ? repair : undefined,
    needsHands: fix === "edit",
  };
}
