import { isError } from "../../../core/checks/finding.ts";
import { allowancesIn } from "../../../core/guards/exceptions.ts";
import { type Work, workInCheckout } from "../../../core/verify/choose-commands.ts";
import { planRuns, runPlan } from "../../../core/verify/plan-runs.ts";
import type { FailedVerification } from "../../../core/verify/run-commands.ts";
import { fingerprint, unique } from "../../../lib/base/text.ts";
import { fenced } from "../../../lib/formats/markdown/markdown-text.ts";
import { listCommits } from "../../../lib/git/history/commits.ts";
import type { Answer, EventOf } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";
import { type Moment, readMoment } from "../turn/moment.ts";
import { readOthersWork } from "../turn/other-sessions.ts";
import { endTurn, readContentHash, readTurn, saveTurn, type Turn } from "../turn/turn.ts";
import { readTurnWork, type TurnWork } from "../turn/turn-work.ts";
import { findingsForAgent } from "./findings-for-agent.ts";
import { isRefused, objectionsTo, tellUnseen } from "./work-report.ts";

/** Just under the hook's own timeout, so that we can still report a command that hangs. */
const VERIFY_MS = 570_000;
const MOST_REFUSALS = 3;

/** On a protected branch the turn's commits count as landed, so they are compared with what they were made on. */
async function withLandedCommits({ repository }: Checkout, work: Work, own: TurnWork | undefined): Promise<Work> {
  const [landed] = work.bases;
  if (!own?.base || !landed) return work;
  const since = await listCommits(repository, [landed], [own.base]);
  const brought = since.filter(({ id }) => !own.commits.includes(id));
  if (brought.length === since.length) return work;
  const allowances = [...work.allowances, ...allowancesIn(brought)];
  return { ...work, bases: [own.base], paths: unique([...work.paths, ...own.paths]), allowances };
}

/** Runs the commands and the kept tests that the turn's changes reach. */
async function verifyTurn(checkout: Checkout, turn?: Turn, own?: TurnWork): Promise<FailedVerification[]> {
  const { reader, policy } = checkout;
  const isLate = turn?.isLate ?? true;
  if (!isLate && !own?.paths.length) return [];
  const work = await withLandedCommits(checkout, await workInCheckout(reader), own);
  const reached = unique([...(own?.paths ?? []), ...(isLate ? work.code.uncommitted : [])]);
  return runPlan(reader, await planRuns(reader, { ...work, policy }, reached), { deadline: Date.now() + VERIFY_MS });
}

function failuresForAgent(checkout: Checkout, failures: readonly FailedVerification[], limit: number): string[] {
  // Keep the end of each output, which is where commands say what failed.
  const share = Math.floor(limit / 4 / failures.length);
  return failures.map(
    (failure) => `${findingsForAgent(checkout, [failure], "working")}\n\n${fenced(failure.output.slice(-share))}`,
  );
}

function hashOfWork({ repository }: Checkout, { files, reflogMark }: Moment): string {
  const contents = files.map(([path, , stamp]) => [path, readContentHash(repository, path) ?? stamp]);
  return fingerprint(JSON.stringify([reflogMark, contents]));
}

/**
 * Checks an agent's work as it ends its turn. An agent that changes nothing after a refusal may finish, since it may
 * have no way to comply. One that changes something is checked again.
 */
export async function answerFinish(checkout: Checkout, event: EventOf<"finish">, limit: number): Promise<Answer> {
  const { repository, reader, policy } = checkout;
  const { contextId, wasBlocked } = event;
  const turn = readTurn(repository, contextId);
  turn?.contents.push(...readOthersWork(repository, contextId, false));
  endTurn(repository, contextId);
  if (wasBlocked && !turn?.refused) return {};
  const now = turn && (await readMoment(reader, turn.last));
  if (now && turn.refused?.work === hashOfWork(checkout, now)) return {};
  const work = now && (await readTurnWork(checkout, turn, turn.start, now));
  const failures = await verifyTurn(checkout, turn, work);
  const problems = [
    ...(work ? objectionsTo(checkout, turn, work) : []),
    ...failuresForAgent(checkout, failures, limit),
  ];
  const room = limit - Buffer.byteLength(problems.join());
  const unseen = work ? await tellUnseen(checkout, work, { contextId, limit: room, isFinish: true }) : [];
  const text = [...problems, ...unseen].join("\n\n");
  // At the finish only a refusal reaches the model, so that is how an unseen requirement or warning is sent.
  const refuses =
    failures.some(isError) || (work && isRefused(checkout, work)) || (unseen.length > 0 && policy.mode !== "warn");
  const count = (turn?.refused?.count ?? 0) + 1;
  if (!refuses || count > MOST_REFUSALS) return { context: text || undefined };
  if (turn) {
    // The commands that were run may have written files, which must not look like the agent's answer.
    const last = await readMoment(reader, now);
    const refused = { count, opening: text.split("\n")[0]?.slice(0, 60) ?? "", work: hashOfWork(checkout, last) };
    saveTurn(repository, contextId, { ...turn, last, refused });
  }
  return { refusal: text };
}
