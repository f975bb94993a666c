import { claimsInMessages } from "../../core/checks/rules/guard-outcomes.ts";
import { undoneFixText } from "../../core/checks/wording/violation.ts";
import { guardValueText } from "../../core/guards/guard-text.ts";
import { runsCommand, runsTest } from "../../core/guards/registry.ts";
import type { ChangedFile } from "../../core/judge/change/files.ts";
import { readEditedTexts } from "../../core/judge/change/lost-tests.ts";
import type { Verdict } from "../../core/judge/judge.ts";
import { LAUNCHER_PATH } from "../../core/model/config/paths.ts";
import type { ExceptionJson } from "../../core/model/public-types.ts";
import type { AgentDocument } from "../../core/model/rules/document.ts";
import { keptTestsOf } from "../../core/model/rules/kept-guards.ts";
import { isTestSide } from "../../core/model/rules/test-paths.ts";
import { findFixWarnings } from "../../core/store/rules/undone-fixes.ts";
import { verificationsFor } from "../../core/verify/choose-commands.ts";
import { listReachedTests } from "../../core/verify/kept-tests/keep-tests.ts";

/** What a report can say of kept tests, kept fixes and commands, none of which it runs. */
export interface UnrunGuards {
  /** The kept tests and commands that the change reaches. `rule` is the rule's file. */
  notRun: { rule: string; kind: string; value: string }[];
  undoneFixes: { rule: string; path: string; message: string }[];
}

/** `rules` are the target's. */
export async function loadUnrunGuards(
  { context, change: { enforcement } }: Verdict,
  rules: readonly AgentDocument[],
  changed: readonly ChangedFile[],
): Promise<UnrunGuards> {
  const { reader, policy, scope } = context;
  if (scope.result.kind !== "commit" || scope.target === undefined) return { notRun: [], undoneFixes: [] };
  const paths = changed.map(({ path }) => path);
  const tests = await listReachedTests(reader, keptTestsOf(rules), {
    policy,
    paths,
    code: { commit: scope.result.id },
  });
  const code = changed.filter(({ path }) => !isTestSide(policy, path));
  const undone = await findFixWarnings(reader, scope.target, enforcement, () => readEditedTexts(context, code));
  return {
    notRun: [...tests, ...verificationsFor(rules, paths, policy)].map(({ rule, guard }) => ({
      rule: rule.path,
      kind: guard.kind,
      value: guardValueText(guard),
    })),
    undoneFixes: undone.map((fix) => ({
      rule: fix.rule.path,
      path: fix.path,
      message: undoneFixText(fix, LAUNCHER_PATH),
    })),
  };
}

/** The `Ledger-Allow:` lines for rules with a kept test or a command. Each counts in a run that the report can't see. */
export function allowancesForRuns(
  { change: { enforcement }, exceptions }: Verdict,
  rules: readonly AgentDocument[],
): (ExceptionJson & { rule: string })[] {
  return rules
    .filter(({ guards }) => guards.some((guard) => runsTest(guard) || runsCommand(guard)))
    .flatMap((rule) =>
      claimsInMessages(rule, enforcement.allowances)
        .filter(
          ({ reason }) => reason && !exceptions.some((one) => one.rule.path === rule.path && one.reason === reason),
        )
        .map(({ reason, commit }) => ({ rule: rule.name, path: rule.path, commit, reason })),
    );
}
