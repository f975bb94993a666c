import { readFileSync } from "node:fs";
import type { Finding } from "../../core/checks/finding.ts";
import { fixContext } from "../../core/gates/fix-context.ts";
import { idOrNone, type JudgedUpdate, type RefUpdate } from "../../core/gates/push.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import {
  findPushVerifications,
  judgeIncoming,
  judgeOutgoing,
  runPushVerifications,
} from "../../core/verify/push-commands.ts";
import { throwIfOnlyUnrun } from "../../core/verify/run-commands.ts";
import { EXIT, type ExitCode, usageError } from "../../lib/base/errors.ts";
import { Repository } from "../../lib/git/repository.ts";
import { printStderr, printStep } from "../../terminal/print.ts";
import { announce } from "../../terminal/print-findings.ts";
import { agentSign } from "../../tools/clients/detect.ts";

/** The last three words of each line on standard input. The local ref before them is as typed, and may hold spaces. */
function readInputLines(): string[][] {
  const lines = process.stdin.isTTY ? [] : readFileSync(0, "utf8").split("\n");
  return lines
    .filter((line) => line.trim() !== "")
    .map((line) => {
      const last = line.trim().split(" ").slice(-3);
      if (last.filter((word) => /^[\da-f]{40,64}$/.test(word)).length < 2)
        throw usageError(`This is not a line that git gives a push hook: ${line}`);
      return last;
    });
}

function toUpdate(ref = "", before?: string, after?: string): RefUpdate {
  return { ref, before: idOrNone(before), after: idOrNone(after) };
}

/** Prints each ref's findings. One that several refs share is printed once. */
function announceAll(repository: Repository, judged: readonly JudgedUpdate[], isByButton = false): ExitCode {
  const told = new Set<string>();
  const keyOf = ({ code, commit, id, path, severity }: Finding): string => [code, commit, id, path, severity].join();
  const exitCodes = judged.map(({ update, policy, findings, verdict }) => {
    const fresh = findings.filter((finding) => !told.has(keyOf(finding)));
    for (const finding of fresh) told.add(keyOf(finding));
    const scope = verdict?.context.scope;
    const dropped = scope?.gate === "push" && scope.isForced ? update.before : undefined;
    const context = fixContext(repository, policy, { kind: "range", dropped, isByButton });
    return announce(`push to ${update.ref.replace(/^refs\/heads\//, "")}`, fresh, context);
  });
  return exitCodes.find((code) => code !== EXIT.clean) ?? EXIT.clean;
}

async function verifyPush(reader: RepoReader, judged: readonly JudgedUpdate[]): Promise<ExitCode> {
  const isByAgent = agentSign() !== undefined;
  const skips = process.env.LEDGERLINE_SKIP === "verify" && !isByAgent;
  const wayOn = isByAgent
    ? "Make it run, or ask a person to push."
    : "To push without the verify commands and kept tests, set LEDGERLINE_SKIP=verify for that push. Every other check still runs.";
  for (const needed of await findPushVerifications(reader, judged)) {
    for (const notice of needed.notices) printStep(notice);
    if (skips) {
      const skipped = [...needed.commands.map(({ command }) => command), ...needed.tests.map(({ name }) => name)];
      for (const one of skipped) printStep(`not run, by LEDGERLINE_SKIP: ${one}`);
      continue;
    }
    const failures = await runPushVerifications(reader, needed, { onStep: printStep });
    for (const { output } of failures) if (output.trim() !== "") printStderr(output.trimEnd());
    throwIfOnlyUnrun(failures, wayOn);
    const exitCode = announce(
      "push",
      failures,
      fixContext(reader.repository, needed.change.policy, { kind: "working" }),
    );
    if (exitCode !== EXIT.clean) return exitCode;
  }
  return EXIT.clean;
}

export async function prePush([remote = "origin"]: string[]): Promise<ExitCode> {
  const updates = readInputLines().map(([after, ref, before]) => toUpdate(ref, before, after));
  if (updates.length === 0) return EXIT.clean;
  const repository = await Repository.open(process.cwd());
  const reader = new RepoReader(repository);
  const judged = await judgeOutgoing(reader, remote, updates);
  const exitCode = announceAll(repository, judged);
  return exitCode === EXIT.clean ? verifyPush(reader, judged) : exitCode;
}

export async function preReceive(): Promise<ExitCode> {
  const updates = readInputLines().map(([before, after, ref]) => toUpdate(ref, before, after));
  const repository = await Repository.open(process.cwd());
  // Gitea and Forgejo name the pull request when the push is their own merge of it.
  const isByButton = Number(process.env.GITEA_PR_ID) > 0;
  return announceAll(repository, await judgeIncoming(new RepoReader(repository), updates), isByButton);
}
