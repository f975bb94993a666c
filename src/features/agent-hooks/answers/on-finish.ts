import { isError } from "../../../core/checks/finding.ts";
import { ruleName } from "../../../core/checks/wording/rule-quotation.ts";
import { short } from "../../../core/checks/wording/wording.ts";
import { kindOfGuard } from "../../../core/guards/registry.ts";
import { type Work, workInCheckout } from "../../../core/verify/choose-commands.ts";
import { planRuns, runPlan } from "../../../core/verify/plan-runs.ts";
import type { FailedVerification } from "../../../core/verify/run-commands.ts";
import { fenced } from "../../../lib/formats/markdown/markdown-text.ts";
import type { Answer, EventOf } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";
import { forgetTurnStart } from "../turn-start.ts";
import { reportCommits, reportUncommitted } from "./after-shell.ts";
import { refusalOf } from "./refusal.ts";
import { findFixesUndoneByWork, undoneFixesForAgent } from "./undone-fixes.ts";

/** Just under the hook's own timeout, so that we can still report a command that hangs. */
const VERIFY_MS = 570_000;

function headlineOf(failure: FailedVerification, tool: string): string {
  const { rule, guard, quoted, excuse, unrunCause, alsoFailsOn, keptTest } = failure;
  if (keptTest) {
    const { says, advice } = kindOfGuard(guard).words({ ...failure, quoted, tool, isCommitted: false });
    const story = rule.from[0] && `What happened last time: ${tool} show ${rule.from[0]}`;
    const wayOn =
      excuse ??
      (isError(failure) && "If the behaviour is meant to change, tell the user: only a person can accept that.");
    return [`The rule ${ruleName(rule)} ${says}`, advice, story, wayOn].filter(Boolean).join("\n");
  }
  const needs = `The rule ${ruleName(rule)} needs this to pass`;
  if (unrunCause) return `${needs}: ${quoted}\nNothing is known of it, since ${unrunCause}.`;
  const onBase =
    alsoFailsOn && `It fails on ${short(alsoFailsOn)} too. If your work makes nothing worse, tell the user so.`;
  return [`${needs}, and it failed: ${quoted}`, excuse ?? onBase].filter(Boolean).join("\n");
}

async function answerVerifications(checkout: Checkout, work: Work, limit: number): Promise<Answer> {
  const { reader, policy } = checkout;
  // A kept test is one file, so it is run for the whole branch. A command may be a whole suite.
  const { tests } = await planRuns(reader, { ...work, policy });
  const plan = { ...(await planRuns(reader, { ...work, policy }, work.code.uncommitted)), tests };
  const failures = await runPlan(reader, plan, { deadline: Date.now() + VERIFY_MS });
  if (failures.length === 0) return {};
  // Keep the end of each output, which is where commands say what failed.
  const share = Math.floor(limit / 4 / failures.length);
  const reports = failures.map(
    (failure) => `${headlineOf(failure, checkout.tool)}\n\n${fenced(failure.output.slice(-share))}`,
  );
  const report = `${reports.join("\n\n")}\n\nTo run the checks again: ${checkout.tool} verify`;
  return failures.some(({ severity }) => severity === "error") ? refusalOf(checkout, report) : { context: report };
}

/** Checks an agent's work as it ends its turn. A turn is refused only once, so all problems go in one answer. */
export async function answerFinish(checkout: Checkout, event: EventOf<"finish">, limit: number): Promise<Answer> {
  try {
    if (event.wasBlocked) return {};
    const harms = [await reportCommits(checkout, event), await reportUncommitted(checkout, event)].filter(Boolean);
    const work = await workInCheckout(checkout.reader);
    const verified = await answerVerifications(checkout, work, limit);
    const warnings = undoneFixesForAgent(checkout, await findFixesUndoneByWork(checkout, work));
    if (harms.length + warnings.length === 0) return verified;
    const text = [...harms, verified.refusal ?? verified.context, ...warnings].filter(Boolean).join("\n\n");
    return harms.length > 0 || verified.refusal ? { refusal: text } : { context: text };
  } finally {
    forgetTurnStart(checkout.repository, event.contextId);
  }
}
