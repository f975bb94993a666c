import { type Passage, passageOf, selectContext } from "../../../core/model/context/selection.ts";
import { AGENTS_DIR, foldersAbove } from "../../../core/model/rules/locations.ts";
import type { Rulebook } from "../../../core/model/rules/rulebook.ts";
import { loadServedRules } from "../../../core/store/rules/load-rules.ts";
import { shellWord } from "../../../lib/formats/shell-word.ts";
import { pathWithin } from "../../../lib/system/read.ts";
import type { Answer, EventOf } from "../../../tools/clients/event.ts";
import type { Checkout } from "../agent-checkout.ts";
import type { ServedLog } from "../served-log.ts";
import { findBlockInContext, splitByBlock } from "./already-read.ts";
import { serveUnseen, splitLongPassages } from "./unseen.ts";

const OWED = ["owed since the start"];

export async function answerStart(
  checkout: Checkout,
  served: ServedLog,
  event: EventOf<"start">,
  limit: number,
): Promise<Answer> {
  const here = pathWithin(checkout.repository.root, event.folder) ?? "";
  const book = await loadServedRules(checkout.reader.workingTree, foldersAbove(`${here}/`));
  const roles = book.documents.filter(({ kind }) => kind === "role").map(({ name }) => name);
  const asked = event.agentType?.toLowerCase() ?? "";
  const role = roles.find((name) => name.toLowerCase() === asked) ?? (process.env.LEDGERLINE_ROLE || undefined);
  const context = selectContext(book, [], { here, role });
  if (role !== undefined && !roles.includes(role))
    context.withheld.push({ source: `the role ${role}`, reason: `it has no contract in ${AGENTS_DIR}/roles/` });
  const selectors = role !== undefined && roles.includes(role) ? ` --role ${shellWord(role)}` : "";
  const { block, warning } = findBlockInContext(checkout.repository.root, event);
  const { held, lacking } = splitByBlock(context.passages, block);
  served.record(splitLongPassages(held, limit));
  const { text, owed } = await serveUnseen(checkout, served, { ...context, passages: lacking }, selectors, limit);
  if (owed.length > 0) served.record([OWED, ...owed.map(({ source }) => [...OWED, source])]);
  const lead = `These are this repository's rules${held.length > 0 ? ", beyond those in AGENTS.md" : ""}, from Ledgerline.`;
  const parts = [warning, text && `${lead}\n\n${text}`].filter(Boolean);
  return parts.length === 0 ? {} : { context: parts.join("\n\n") };
}

/** The requirements that did not fit in the answer at session start, and are sent before the first edit. */
export function owedPassages(served: ServedLog, book: Rulebook): Passage[] {
  return served.has(OWED) ? book.documents.filter(({ path }) => served.has([...OWED, path])).map(passageOf) : [];
}
