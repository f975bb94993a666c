import { type Finding, isError } from "../../../core/checks/finding.ts";
import { hasRequirement, selectContext } from "../../../core/model/context/selection.ts";
import { withStatus } from "../../../core/model/ledger/status.ts";
import { foldersAbove } from "../../../core/model/rules/locations.ts";
import { loadEntries } from "../../../core/store/ledger/load-entries.ts";
import { loadServedRules } from "../../../core/store/rules/load-rules.ts";
import { clip, someOf, unique } from "../../../lib/base/text.ts";
import type { Repository } from "../../../lib/git/repository.ts";
import type { Checkout } from "../agent-checkout.ts";
import { ServedLog, withServedLog } from "../served-log.ts";
import type { Turn } from "../turn/turn.ts";
import type { TurnWork } from "../turn/turn-work.ts";
import { findingsForAgent } from "./findings-for-agent.ts";
import { findUndoneFixWarnings } from "./undone-fixes.ts";
import { pathSelectors, serveUnseen } from "./unseen.ts";

const IF_NOT_YOURS = "If a person made a change meanwhile, leave it as it is, and tell the user.";
/** Below this, a page would hold no rule, so the rules wait for the next answer. */
const LEAST_PAGE_BYTES = 2000;

/** What the gates would refuse in an agent's work, as paragraphs. */
export function objectionsTo(checkout: Checkout, turn: Turn, { findings, unhooked, unjudged }: TurnWork): string[] {
  const { uncommitted, committed } = findings;
  // A command that restores a file would also drop a person's uncommitted edit of it.
  const isShared = ({ path }: Finding): boolean => turn.start.files.some(([other]) => other === path);
  // The command for "human-only" only unstages a file.
  const hasCommands = (all: Finding[]): boolean => !all.some((one) => isShared(one) || one.code === "human-only");
  return [
    uncommitted.length > 0 &&
      `Ledgerline would refuse to commit what this turn has changed. Put it right now. ${IF_NOT_YOURS}\n\n${findingsForAgent(checkout, uncommitted, "working", hasCommands(uncommitted))}`,
    committed.length > 0 &&
      `Ledgerline would have refused what this turn has committed. Put it right before any push. ${IF_NOT_YOURS}\n\n${findingsForAgent(checkout, committed, "range", hasCommands(committed))}`,
    unhooked.length > 0 &&
      `This turn took Ledgerline's hooks out of ${unhooked.join(", ")}, which only a person may do. Put them back. This says how: ${checkout.tool} doctor`,
    ...unjudged.map((cause) => `Warning: Ledgerline could not judge all of this turn's changes: ${cause}`),
  ].filter((text) => text !== false);
}

/** Under `mode: warn` the judge makes each finding a warning. Its mode is the landed one, which no edit can change. */
export function isRefused({ policy }: Checkout, { findings, unhooked }: TurnWork): boolean {
  return (
    [...findings.uncommitted, ...findings.committed].some(isError) || (unhooked.length > 0 && policy.mode !== "warn")
  );
}

interface Telling {
  contextId: string;
  limit: number;
  /** At the finish, advice comes too late to be worth another round. */
  isFinish?: boolean;
}

/** What this agent has not been told about the paths that it changed: fixes that it undid, and the paths' rules. */
export async function tellUnseen(
  checkout: Checkout,
  { paths, base }: TurnWork,
  { contextId, limit, isFinish }: Telling,
): Promise<string[]> {
  const { repository, reader, policy } = checkout;
  if (paths.length === 0) return [];
  const book = await loadServedRules(reader.workingTree, unique(paths.flatMap(foldersAbove)));
  const entries = isFinish ? [] : withStatus((await loadEntries(reader.workingTree, policy.ledger.dir)).entries);
  const undone = await findUndoneFixWarnings(checkout, book, paths, { base });
  return withServedLog(repository, contextId, async (served) => {
    const warnings = undone.filter((text) => !served.has([text]));
    if (warnings.length > 0) served.record(warnings.map((text) => [text]));
    const room = limit - Buffer.byteLength(warnings.join()) - 400;
    const unserved = paths.filter((path) => !served.has(servedElsewhere(path)));
    if (room < LEAST_PAGE_BYTES || unserved.length === 0) return warnings;
    const all = selectContext(book, entries, { paths: unserved, here: "" });
    const context = isFinish ? { passages: all.passages.filter(hasRequirement), withheld: [] } : all;
    const { text } = await serveUnseen(checkout, served, context, pathSelectors(checkout, unserved), room);
    const lead = `From Ledgerline: this turn changed ${clip(someOf(unserved, 3), 200)}. Check the change against these rules.`;
    return text === "" ? warnings : [...warnings, `${lead}\n\n${text}`];
  });
}

function servedElsewhere(path: string): object {
  return ["changed by a subagent", path];
}

/** A subagent gets the rules of the paths that it changes, so its parent is not sent them too. */
export function noteSubagentPaths(repository: Repository, contextId: string, paths: readonly string[]): void {
  const parent = contextId.replace(/ .*/s, " ");
  if (parent !== contextId) new ServedLog(repository, parent).record(paths.map(servedElsewhere));
}
