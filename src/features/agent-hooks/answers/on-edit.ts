import { dirname, resolve } from "node:path";
import { type Context, hasRequirement, selectContext } from "../../../core/model/context/selection.ts";
import { withStatus } from "../../../core/model/ledger/status.ts";
import { foldersAbove } from "../../../core/model/rules/locations.ts";
import type { Rulebook } from "../../../core/model/rules/rulebook.ts";
import { loadEntries } from "../../../core/store/ledger/load-entries.ts";
import { loadServedRules } from "../../../core/store/rules/load-rules.ts";
import { clip, someOf, unique } from "../../../lib/base/text.ts";
import { Repository } from "../../../lib/git/repository.ts";
import { pathWithin, realPath } from "../../../lib/system/read.ts";
import type { Answer, EventOf } from "../../../tools/clients/event.ts";
import { type Checkout, findCheckout } from "../agent-checkout.ts";
import { findObjection } from "../edit-objection.ts";
import { type ServedLog, withServedLog } from "../served-log.ts";
import { owedPassages } from "./on-start.ts";
import { refusalOf } from "./refusal.ts";
import { findFixesUndoneByEdits, undoneFixesForAgent } from "./undone-fixes.ts";
import { findUnread, refusalNotes } from "./unread.ts";
import { serveUnseen, splitLongPassages } from "./unseen.ts";

export async function answerEdit(event: EventOf<"edit">, limit: number): Promise<Answer> {
  const edits = event.edits.map((edit) => ({ ...edit, path: realPath(resolve(event.folder, edit.path)) }));
  const checkout = (await Promise.all(edits.map(({ path }) => findCheckout(dirname(path), event.folder)))).find(
    Boolean,
  );
  if (!checkout) return {};
  const { repository, reader, policy } = checkout;
  const own = edits.flatMap((edit) => {
    const path = pathWithin(repository.root, edit.path);
    return path ? [{ ...edit, path }] : [];
  });
  const paths = unique(own.map(({ path }) => path));
  const book = await loadServedRules(reader.workingTree, paths.flatMap(foldersAbove));
  for (const edit of event.can === "tell" ? [] : own) {
    const objection = await findObjection(checkout, edit);
    if (objection !== undefined) return refusalOf(checkout, objection);
  }
  const entries = withStatus((await loadEntries(reader.workingTree, policy.ledger.dir)).entries);
  const context = selectContext(book, entries, { paths, here: "" });
  const undone = await findFixesUndoneByEdits(checkout, book, { ...event, edits: own });
  return withServedLog(Repository.locate(event.folder) ?? repository, event.contextId, async (served) => {
    const answer = await serveRulesOfEdits({ checkout, served, book, context, limit }, { ...event, edits: own });
    // A refused edit comes again, and is warned of then.
    const warnings = answer.refusal ? [] : undoneFixesForAgent(checkout, undone).filter((text) => !served.has([text]));
    if (warnings.length === 0) return answer;
    served.record(warnings.map((text) => [text]));
    return { context: [...warnings, answer.context].filter(Boolean).join("\n\n") };
  });
}

interface Serving {
  checkout: Checkout;
  served: ServedLog;
  book: Rulebook;
  context: Context;
  limit: number;
}

/** Sends the agent the rules that it hasn't seen, and refuses the edits until it has read their requirements. */
async function serveRulesOfEdits(
  { checkout, served, book, context, limit }: Serving,
  event: EventOf<"edit">,
): Promise<Answer> {
  const { edits } = event;
  const paths = unique(edits.map(({ path }) => path));
  const owed = owedPassages(served, book).filter(
    ({ source }) => !context.passages.some((one) => one.source === source),
  );
  context.passages.unshift(...owed);
  const requirements = splitLongPassages(context.passages, limit).filter(hasRequirement);
  const refuses = event.can !== "tell" && checkout.policy.mode !== "warn";
  const about = clip(someOf(paths, 3), 300);
  const unread = refuses ? findUnread(served, requirements, edits) : [];
  if (unread.length > 0 && served.record(refusalNotes([], edits))) {
    const sources = clip(someOf(unique(unread.map(({ source }) => source)), 3), 300);
    return {
      refusal: `Nothing was changed yet: ${about} falls under ${sources}, whose requirements came with an earlier refusal. The same edit goes through when it is tried again.`,
    };
  }
  if (event.can === "refuse" && (!refuses || requirements.every((passage) => served.has(passage)))) return {};
  const selectors = paths
    .slice(0, 20)
    .map((path) => ` --path ${checkout.word(path)}`)
    .join("");
  const page = await serveUnseen(checkout, served, context, selectors, limit, (shown) =>
    refuses && shown.length > 0 ? refusalNotes(shown, edits) : [],
  );
  const next =
    page.owed.length > 0
      ? "The first are below, and trying the same edit again brings the next."
      : "They are below, and the same edit goes through when it is tried again.";
  if (page.mayRefuse && refuses)
    return {
      refusal: `Nothing was changed yet: ${about} has requirements that are new to this context. ${next}\n\n${page.text}`,
    };
  return page.text === "" ? {} : { context: `From Ledgerline, about ${about}:\n\n${page.text}` };
}
