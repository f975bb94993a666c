import { join } from "node:path";
import { reasonFor } from "../../lib/base/allow-mark.ts";
import { cannotVerify } from "../../lib/base/errors.ts";
import { someOf } from "../../lib/base/text.ts";
import { findCommit } from "../../lib/git/history/commits.ts";
import { listUncommittedPaths } from "../../lib/git/listing.ts";
import { type CommandOptions, type CommandResult, runProjectCommand, startFailureOf } from "../../lib/system/shell.ts";
import { type FindingOf, isError } from "../checks/finding.ts";
import { short } from "../checks/wording/wording.ts";
import type { Allowance } from "../guards/exceptions.ts";
import type { RepoReader } from "../store/repo-reader.ts";
import { commandsOf, isSameCommand, loadVerifyingRules, type Verification } from "./choose-commands.ts";
import { type ScratchRunner, withScratchCheckout } from "./scratch-checkout.ts";

export interface VerifyOptions extends Pick<CommandOptions, "onOutput"> {
  /** Called before each command runs. */
  onStep?: (step: string) => void;
  /** The time by which all commands must have ended, as `Date.now()` gives it. */
  deadline?: number;
  /** The landed commit on which a command that failed is tried again. */
  base?: string;
  /** The `Ledger-Allow:` lines of the change. */
  allowances?: readonly Allowance[];
}

export type FailedVerification = FindingOf<"rule-violated"> & { output: string };

interface FailedCommand {
  verification: Verification;
  output: string;
  milliseconds: number;
  /** Why the command could not run, in which case its failure says nothing about the code. */
  unrunCause: string | undefined;
}

const LEAST_RETRY_MS = 60_000;

function timeLeft({ deadline }: VerifyOptions): number | undefined {
  return deadline && Math.max(deadline - Date.now(), 1);
}

/** Why a failure says nothing about the code, if so. `leftOut` are the ignored paths that a scratch checkout lacks. */
function unrunCauseOf(result: CommandResult, leftOut: readonly string[]): string | undefined {
  if (result.timedOut) return "it did not finish in time";
  const lacking = `it failed in a scratch checkout without ${someOf(leftOut)}, which git ignores. Check the commit out, with nothing uncommitted, and it runs in place`;
  return startFailureOf(result) ?? (leftOut.length > 0 ? lacking : undefined);
}

async function runEach(
  verifications: readonly Verification[],
  run: ScratchRunner,
  leftOut: readonly string[],
  options: VerifyOptions,
): Promise<FailedCommand[]> {
  const failures: FailedCommand[] = [];
  for (const verification of verifications) {
    const { command, rule } = verification;
    options.onStep?.(`${rule.name}: ${command}`);
    const start = Date.now();
    const result = await run(command, rule.project, { onOutput: options.onOutput, timeout: timeLeft(options) });
    const milliseconds = Date.now() - start;
    if (!result.ok)
      failures.push({ verification, output: result.output, milliseconds, unrunCause: unrunCauseOf(result, leftOut) });
  }
  return failures;
}

/** The failures that the base has too, going by the exit code alone. Output can't show that two failures are the same. */
async function findFailingOnBase(
  reader: RepoReader,
  failures: readonly FailedCommand[],
  options: VerifyOptions,
): Promise<FailedCommand[]> {
  const { base, onStep } = options;
  const refusing = failures.filter(
    ({ verification, unrunCause }) => !unrunCause && verification.guard.level !== "warn",
  );
  if (base === undefined || refusing.length === 0) return [];
  const landed = commandsOf(await loadVerifyingRules(reader, await reader.treeOf(base)));
  const retried = refusing.filter(({ verification }) => landed.some((one) => isSameCommand(one, verification)));
  if (retried.length === 0) return [];
  return withScratchCheckout(reader.repository, { commit: base, withIgnored: true }, async ({ run }) => {
    const failing: FailedCommand[] = [];
    for (const failure of retried) {
      const { command, rule } = failure.verification;
      onStep?.(`${rule.name}: it failed, so it is tried without this change, on ${short(base)}`);
      const timeout = timeLeft(options) ?? Math.max(LEAST_RETRY_MS, 10 * failure.milliseconds);
      const result = await run(command, rule.project, { timeout });
      if (!result.ok && !unrunCauseOf(result, [])) failing.push(failure);
    }
    return failing;
  });
}

export function failedVerification(
  { command, rule, guard }: Verification,
  seen: Pick<FailedVerification, "output" | "unrunCause" | "alsoFailsOn">,
): FailedVerification {
  const severity = guard.level === "warn" ? "warning" : "error";
  const about = { rule, guard, path: rule.path, id: rule.from[0] };
  return { code: "rule-violated", severity, how: "verify", quoted: command, ...about, ...seen };
}

async function findingsOf(
  reader: RepoReader,
  failures: readonly FailedCommand[],
  options: VerifyOptions,
): Promise<FailedVerification[]> {
  const failingOnBase = await findFailingOnBase(reader, failures, options);
  return failures.map((failure) => {
    const { verification, output, unrunCause } = failure;
    const alsoFailsOn = failingOnBase.includes(failure) ? options.base : undefined;
    const finding = failedVerification(verification, { output, unrunCause, alsoFailsOn });
    const reason = alsoFailsOn && options.allowances?.map(({ value }) => reasonFor(finding.rule, value)).find(Boolean);
    return reason ? { ...finding, severity: "warning", excuse: `excused: ${reason}` } : finding;
  });
}

/** Runs each command on the working tree, in its rule's project folder. */
export async function runVerifications(
  reader: RepoReader,
  verifications: readonly Verification[],
  options: VerifyOptions,
): Promise<FailedVerification[]> {
  const run: ScratchRunner = (command, folder, given) =>
    runProjectCommand(command, join(reader.repository.root, folder), given);
  return findingsOf(reader, await runEach(verifications, run, [], options), options);
}

/**
 * Runs the commands on a commit: in place if the working tree matches it, and otherwise in a scratch checkout. Ignored
 * files are copied only for the checked-out commit, since its build output would decide another commit's result.
 */
export async function runVerificationsOn(
  reader: RepoReader,
  commit: string,
  verifications: readonly Verification[],
  options: VerifyOptions,
): Promise<FailedVerification[]> {
  if (verifications.length === 0) return [];
  const { repository } = reader;
  const isCheckedOut = (await findCommit(repository, "HEAD"))?.tree === (await reader.treeOf(commit));
  if (isCheckedOut && (await listUncommittedPaths(repository)).length === 0)
    return runVerifications(reader, verifications, options);
  options.onStep?.(`the working tree differs from ${short(commit)}, so the commands run in a scratch checkout of it`);
  const failures = await withScratchCheckout(repository, { commit, withIgnored: isCheckedOut }, ({ run, leftOut }) =>
    runEach(verifications, run, leftOut, options),
  );
  return findingsOf(reader, failures, options);
}

/** Throws "can't verify" (exit 3) if every error is a command that could not run. */
export function throwIfOnlyUnrun(findings: readonly FailedVerification[], advice?: string): void {
  const errors = findings.filter(isError);
  if (errors.length === 0 || errors.some(({ unrunCause }) => !unrunCause)) return;
  const lines = errors.map(
    ({ rule, quoted, unrunCause, keptTest }) =>
      `the rule ${rule.name} needs this ${keptTest ? "test " : ""}to pass: ${quoted}\nBut ${unrunCause}.`,
  );
  throw cannotVerify([lines.join("\nAnd "), advice].filter(Boolean).join("\n"));
}
