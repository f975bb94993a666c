import { unique } from "../../lib/base/text.ts";
import { matchesPath } from "../../lib/formats/globs/glob.ts";
import type { Policy } from "../model/config/schema.ts";
import type { AgentDocument } from "../model/rules/document.ts";
import type { Check, CodeTraits, MessageKey } from "./check.ts";
import { configValid } from "./config-valid.ts";
import type { Finding, FindingCode } from "./finding.ts";
import { humanOnly } from "./human-only.ts";
import { kernelAmended } from "./kernel-amended.ts";
import { appendOnly } from "./ledger/append-only.ts";
import { entrySecret } from "./ledger/entry-secret.ts";
import { entryValid } from "./ledger/entry-valid.ts";
import { indexFresh } from "./ledger/index-fresh.ts";
import { ledgerLine } from "./ledger/ledger-line.ts";
import { uniqueId } from "./ledger/unique-id.ts";
import { mergeButtons } from "./merge-buttons.ts";
import { packModified } from "./pack-modified.ts";
import { pathCase } from "./path-case.ts";
import { protectedBranch } from "./protected-branch.ts";
import { releaseModified } from "./release-modified.ts";
import { lessonsCited } from "./rules/lessons-cited.ts";
import { ruleDead } from "./rules/rule-dead.ts";
import { rulebookValid } from "./rules/rulebook-valid.ts";
import { rulesEnforced } from "./rules/rules-enforced.ts";

/** Findings are listed in this order. */
export const CHECKS = [
  configValid,
  protectedBranch,
  releaseModified,
  packModified,
  pathCase,
  appendOnly,
  entryValid,
  entrySecret,
  uniqueId,
  indexFresh,
  kernelAmended,
  rulebookValid,
  ruleDead,
  lessonsCited,
  rulesEnforced,
  humanOnly,
  ledgerLine,
  mergeButtons,
];

export type AnyCheck = Omit<Check<never, Finding>, "codes"> & { codes: object };

export function checksFor(isHistory: boolean): readonly AnyCheck[] {
  return isHistory ? CHECKS.filter(({ skipsHistory }) => !skipsHistory) : CHECKS;
}

export const CODES = CHECKS.flatMap(({ codes }) => Object.keys(codes)) as FindingCode[];

export function traitsOf({ code }: Pick<Finding, "code">): CodeTraits<Finding> {
  const codes: unknown = CHECKS.find((check) => code in check.codes)?.codes;
  return (codes as Record<FindingCode, CodeTraits<Finding>>)[code];
}

/** The globs of all the paths that the checks watch. `rules` are the enforced rules. */
export function watchedGlobs(policy: Policy, rules: readonly AgentDocument[], checks = checksFor(false)): string[] {
  return unique(checks.flatMap(({ watches }) => watches.paths?.(policy, rules) ?? []));
}

export function watchedMessageKeys(): MessageKey[] {
  return unique(CHECKS.flatMap(({ watches }) => watches.messageKeys ?? []));
}

export function watchesDeletions(): boolean {
  return CHECKS.some(({ watches }) => watches.deletions);
}

export function isWatched(globs: readonly string[], path: string): boolean {
  return matchesPath(globs, path);
}
