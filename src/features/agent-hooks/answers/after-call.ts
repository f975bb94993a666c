import type { Finding } from "../../../core/checks/finding.ts";
import type { AgentEvent, Answer } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";
import { withServedLog } from "../served-log.ts";
import { readMoment } from "../turn/moment.ts";
import { noteCallEnd, readOthersWork } from "../turn/other-sessions.ts";
import { beginTurn, keyOf, readTurn, saveTurn } from "../turn/turn.ts";
import { readTurnWork } from "../turn/turn-work.ts";
import { noteSubagentPaths, objectionsTo, tellUnseen } from "./work-report.ts";

/** After a call that may have written anything: tells the agent, once, what the gates and the rules say of its changes. */
export async function answerAfterCall(checkout: Checkout, { contextId }: AgentEvent, limit: number): Promise<Answer> {
  const { repository, reader } = checkout;
  const turn = readTurn(repository, contextId);
  if (!turn) return beginTurn(checkout, contextId, true).then(() => ({}));
  const now = await readMoment(reader, turn.last);
  const contents = [...turn.contents, ...readOthersWork(repository, contextId, true)];
  const work = await readTurnWork(checkout, { ...turn, contents }, turn.last, now);
  noteCallEnd(repository, contextId, work?.paths ?? []);
  if (JSON.stringify(now) !== JSON.stringify(turn.last)) saveTurn(repository, contextId, { ...turn, last: now });
  if (!work) return {};
  const objections = await withServedLog(repository, contextId, (served) => {
    const untold = <T>(all: T[], nameOf: (one: T) => string): T[] => {
      const some = all.filter((one) => !served.has([turn.began, nameOf(one)]));
      if (some.length > 0) served.record(some.map((one) => [turn.began, nameOf(one)]));
      return some;
    };
    const nameOf = (finding: Finding): string => `${finding.commit} ${keyOf(finding)}`;
    const { uncommitted, committed } = work.findings;
    const findings = { uncommitted: untold(uncommitted, nameOf), committed: untold(committed, nameOf) };
    const [unhooked, unjudged] = [untold(work.unhooked, String), untold(work.unjudged, String)];
    return objectionsTo(checkout, turn, { ...work, findings, unhooked, unjudged });
  });
  const unseen = await tellUnseen(checkout, work, { contextId, limit: limit - Buffer.byteLength(objections.join()) });
  noteSubagentPaths(repository, contextId, work.paths);
  return { context: [...objections, ...unseen].join("\n\n") || undefined };
}
