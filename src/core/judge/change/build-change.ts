import { amendmentsOf } from "../../checks/amendments.ts";
import type { Change, ChangeMessage } from "../../checks/change.ts";
import { isReleasePath } from "../../checks/release-modified.ts";
import type { ChangeContext } from "../change-context.ts";
import { descriptionOf, type Scope } from "../scope.ts";
import { readAgentAcceptances, readAgentSecrets } from "./agent-commit.ts";
import { readAgentDecisions } from "./agent-decisions.ts";
import { readDeadPaths } from "./dead-path-facts.ts";
import { readDrops } from "./drops.ts";
import { readEntryChanges } from "./entry-changes.ts";
import { readIndexChange } from "./index-change.ts";
import { readConfigChange, readKernelChanges } from "./kernel-changes.ts";
import { readMessages } from "./messages.ts";
import { readMovedCode } from "./moved-code-facts.ts";
import { readPackDamage } from "./pack-facts.ts";
import { readCitations } from "./rfc-citations.ts";
import { readRuleFacts } from "./rule-facts.ts";
import { readBuriedSecrets, readRfcSecrets } from "./secret-facts.ts";

function messagesOf(scope: Scope): ChangeMessage[] {
  const pending = scope.result.kind === "pending";
  const unwritten = scope.result.kind === "pending" ? scope.result.message : descriptionOf(scope);
  const made = pending && !scope.lands ? [] : scope.range.commits;
  return [
    ...(unwritten ? [{ ...unwritten, source: pending ? "pending" : "description", commit: undefined } as const] : []),
    ...made.map(({ id, subject, fields }) => ({ source: "commit", commit: id, subject, fields }) as const),
  ];
}

/** Reads from git everything that the checks need. Every gate builds its `Change` here. */
export async function buildChange(context: ChangeContext): Promise<Change> {
  const { policy, scope } = context;
  const [entries, drops, index, config, kernel, messages, rules, agentAcceptances, buriedSecrets] = await Promise.all([
    readEntryChanges(context),
    readDrops(context),
    readIndexChange(context),
    readConfigChange(context),
    readKernelChanges(context),
    readMessages(context),
    readRuleFacts(context),
    readAgentAcceptances(context),
    readBuriedSecrets(context),
  ]);
  const needsRfc = amendmentsOf({ policy, config, kernel }).length > 0;
  const rfcs = needsRfc
    ? await readCitations(context)
    : { citations: [], openRfcs: [], nextRfcNumber: 1, isMarkerAssumed: false };
  const deadPaths = [...(await readDeadPaths(context, rules)), ...(await readMovedCode(context, rules))];
  const ofRelease = rules.files.map(({ path }) => path).filter(isReleasePath);
  // Loaded on demand: it needs node:crypto and node:zlib, which a plain commit should not pay for.
  const release =
    ofRelease.length > 0 ? await (await import("./release-facts.ts")).readReleaseFacts(context, ofRelease) : undefined;
  const agentDecisions = await readAgentDecisions(context, entries.entries);
  const fromScope = {
    packDamage: await readPackDamage(context, rules.files),
    agentSecrets: await readAgentSecrets(context),
    rfcSecrets: await readRfcSecrets(context, rules.files),
    buriedSecrets,
    isHistory: scope.gate === "history",
    commits: messagesOf(scope),
    missingBranch: scope.missingBranch,
  };
  const facts = { drops, index, config, release, kernel, messages, deadPaths, agentAcceptances, agentDecisions };
  return { policy, ...fromScope, ...entries, ...facts, ...rules, ...rfcs };
}
