import { reasonFor } from "../../lib/base/allow-mark.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { HOOK_FILE_GLOBS } from "../model/hook-files.ts";
import { BINDING_GLOBS } from "../model/rules/binding.ts";
import { locationOf } from "../model/rules/locations.ts";
import type { AgentDecision, Change } from "./change.ts";
import { type Check, type Found, withoutExclusions } from "./check.ts";
import { outcomesOf } from "./rules/guard-outcomes.ts";
import type { FileRepair, FixContext, Words } from "./wording/wording.ts";

interface HumanOnlyFault {
  code: "human-only";
  acceptedRfc?: number;
  decision?: AgentDecision;
  /** The value of a `Ledger-Allow:` line. */
  allowance?: string;
}

const DECISIONS: Record<AgentDecision["kind"], string> = {
  rule: "change a rule",
  role: "change a role",
  pack: "change a pack",
  config: "change the config",
  project: "switch a project's rules on or off",
  hooks: "take Ledgerline's hooks out",
  redaction: "redact an entry",
  waiver: "waive a finding",
};

/**
 * The `Ledger-Allow:` values that an agent wrote. They must be refused now: later, nothing shows who wrote them, and
 * they would excuse other commits. Values already reported with a violation are left out.
 */
function agentAllowances(change: Change): string[] {
  const own = change.enforcement.allowances.filter(({ isByAgent }) => isByAgent).map(({ value }) => value);
  const isTold = (value: string): boolean =>
    outcomesOf(change).outcomes.some(
      ({ violation, fault }) => fault === "by-agent" && reasonFor(violation.rule, value),
    );
  return own.filter((value) => !isTold(value));
}

function run(change: Change): Found<HumanOnlyFault>[] {
  const { agentPaths, agentAcceptances = [], agentDecisions = [], policy } = change;
  const reserved = agentPaths.filter((path) => matchesPath(policy.humanOnly, path));
  return [
    ...reserved.map((path) => ({ path })),
    ...agentAcceptances.map(({ path, number }) => ({ path, acceptedRfc: number })),
    ...agentAllowances(change).map((allowance) => ({ allowance })),
    ...agentDecisions
      .filter(({ path = "" }) => !reserved.includes(path))
      .map((decision) => ({ path: decision.path, decision })),
  ].map((fault) => ({ code: "human-only", severity: "error", ...fault, commit: undefined }));
}

function refusal(action: string): string {
  return `Only a person may ${action}, and a coding agent is making this commit.`;
}

function leaveOut(path: string, context: FixContext): FileRepair {
  return { commands: [`git reset -q -- ${context.path(path)}`], paths: [path], subject: "leave it to a person" };
}

function decisionWords({ kind, path, isMerge }: AgentDecision, context: FixContext): Words {
  const message = refusal(DECISIONS[kind]);
  // Leaving a file out of a merge would lose the branch's work for good.
  if (isMerge)
    return {
      message,
      advice: "An agent's merge may bring that only from a protected branch. Ask a person to make this merge.",
      needsHands: true,
    };
  if (path === undefined)
    return { message, advice: "Undo the damage, or ask a person to waive the finding.", needsHands: true };
  if (kind === "hooks")
    return { message, advice: "Put the hooks back, or ask a person to commit it.", repair: leaveOut(path, context) };
  const name = kind === "rule" ? shellWord(locationOf(path)?.name ?? "") : "NAME";
  const advice =
    kind === "redaction"
      ? "Leave it out, and ask a person to commit the redaction. If it is a secret, tell them now."
      : `Leave it out, and ask a person to commit it. To ask for a rule: ${context.tool} propose ${name} --body "…"`;
  return { message, advice, repair: leaveOut(path, context) };
}

function words({ path = "", acceptedRfc, decision, allowance }: Found<HumanOnlyFault>, context: FixContext): Words {
  if (allowance !== undefined)
    return {
      message: refusal("add an exception"),
      advice: `Keep to the rule, or ask a person. Take this line out of the message: Ledger-Allow: ${allowance}`,
      needsHands: true,
    };
  if (decision) return decisionWords(decision, context);
  const repair = leaveOut(path, context);
  if (acceptedRfc === undefined)
    return {
      message: refusal("change this file"),
      advice: "Leave it out, and ask a person to make that change.",
      repair,
    };
  const advice = `Leave it out, and ask a person to run this and commit it: ${context.tool} rfc accept ${acceptedRfc}`;
  return { message: refusal("accept an RFC"), advice, repair };
}

export const humanOnly: Check<HumanOnlyFault> = {
  watches: {
    paths: ({ humanOnly: reserved, kernel, ledger }) => [
      ...withoutExclusions(reserved),
      ...BINDING_GLOBS,
      ...HOOK_FILE_GLOBS,
      `${kernel.rfcs}/`,
      `${ledger.dir}/`,
    ],
    messageKeys: ["ledger-waive", "ledger-allow"],
  },
  // History does not show who made a commit.
  skipsHistory: true,
  run,
  codes: { "human-only": { about: "file", stopsAgentEdit: true, words } },
};
