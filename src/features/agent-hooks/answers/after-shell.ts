import { join } from "node:path";
import type { Finding } from "../../../core/checks/finding.ts";
import { harmsEntryOrKernel, judgeCommittedSince, judgeUncommitted } from "../../../core/gates/shell-work.ts";
import { readWorkingText } from "../../../lib/system/file-version.ts";
import type { AgentEvent } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";
import { ServedLog } from "../served-log.ts";
import { readTurnStart } from "../turn-start.ts";
import { findingsForAgent } from "./findings-for-agent.ts";

/** The findings that this agent has not been told yet. A finding is new again once its file changes. */
function onlyUnreported({ repository }: Checkout, contextId: string, findings: readonly Finding[]): Finding[] {
  const served = new ServedLog(repository, contextId);
  const keyOf = ({ code, commit, path }: Finding): object => [
    code,
    commit,
    path,
    path && readWorkingText(join(repository.root, path)),
  ];
  const untold = findings.filter((finding) => !served.has(keyOf(finding)));
  if (untold.length > 0) served.record(untold.map(keyOf));
  return untold;
}

/** Reports findings in this turn's commits. Where git's hooks ran, only damage to an entry or the kernel counts. */
export async function reportCommits(
  checkout: Checkout,
  { kind, agent, contextId }: AgentEvent,
): Promise<string | undefined> {
  const start = readTurnStart(checkout.repository, contextId);
  const isHookless = agent.skipsGitHooks !== undefined;
  const found = start ? await judgeCommittedSince(checkout.reader, start, isHookless) : [];
  const wanted = isHookless ? found : found.filter(harmsEntryOrKernel);
  const findings = kind === "finish" ? wanted : onlyUnreported(checkout, contextId, wanted);
  if (findings.length === 0) return undefined;
  return `Ledgerline would have refused what was committed in this turn. Fix it before any push.\n\n${findingsForAgent(checkout, findings, "range")}`;
}

/** Reports uncommitted damage to entries or the kernel, but only once, since it may be a person's work in progress. */
export async function reportUncommitted(checkout: Checkout, { contextId }: AgentEvent): Promise<string | undefined> {
  const findings = onlyUnreported(checkout, contextId, await judgeUncommitted(checkout.reader, checkout.policy));
  if (findings.length === 0) return undefined;
  return `A landed entry or the kernel is changed in the working tree. If you did it, put it right. If you did not, leave it, and tell the user.\n\n${findingsForAgent(checkout, findings, "working")}`;
}
