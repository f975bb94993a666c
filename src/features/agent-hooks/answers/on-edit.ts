import { basename, dirname, isAbsolute, resolve } from "node:path";
import { type Context, hasRequirement, selectContext } from "../../../core/model/context/selection.ts";
import { withStatus } from "../../../core/model/ledger/status.ts";
import { foldersAbove } from "../../../core/model/rules/locations.ts";
import type { Rulebook } from "../../../core/model/rules/rulebook.ts";
import { loadEntries } from "../../../core/store/ledger/load-entries.ts";
import { loadServedRules } from "../../../core/store/rules/load-rules.ts";
import { clip, someOf, unique } from "../../../lib/base/text.ts";
import { listWorkingPaths } from "../../../lib/git/listing.ts";
import { Repository } from "../../../lib/git/repository.ts";
import { pathWithin, readStat, realPath } from "../../../lib/system/read.ts";
import type { Answer, EventOf, ToolEdit } from "../../../tools/clients/event.ts";
import { type Checkout, findCheckout } from "../agent-checkout.ts";
import { findObjection, readAttempt } from "../edit-objection.ts";
import { type ServedLog, withServedLog } from "../served-log.ts";
import { noteOwnPaths } from "../turn/other-sessions.ts";
import { owedPassages } from "./on-start.ts";
import { refusalOf } from "./refusal.ts";
import { findUndoneFixWarnings } from "./undone-fixes.ts";
import { findUnread, refusalNotes } from "./unread.ts";
import { pathSelectors, serveUnseen, splitLongPassages } from "./unseen.ts";
import { noteSubagentPaths } from "./work-report.ts";

/** The file that an edit will change. Gemini CLI looks through the project for a relative path that names no file. */
async function findTarget({ folder }: EventOf<"edit">, { path, replacements = [] }: ToolEdit): Promise<string> {
  const given = realPath(resolve(folder, path));
  const isLost = !isAbsolute(path) && replacements.length > 0 && !readStat(given);
  const repository = isLost ? Repository.locate(folder) : undefined;
  if (!repository) return given;
  const ending = path.replaceAll("\\", "/");
  const found = (await listWorkingPaths(repository, [])).filter(
    (one) => one.endsWith(ending) && basename(one) === basename(ending),
  );
  return found.length === 1 && found[0] ? realPath(resolve(repository.root, found[0])) : given;
}

export async function answerEdit(event: EventOf<"edit">, limit: number): Promise<Answer> {
  const edits = await Promise.all(event.edits.map(async (edit) => ({ ...edit, path: await findTarget(event, edit) })));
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
  const readAfter = (path: string): string | undefined =>
    own.filter((edit) => edit.path === path).map((edit) => readAttempt(repository.root, edit).after)[0];
  // A client that can't be told before an edit hears of an undone fix afterwards, with the turn's other changes.
  const undone =
    event.can === "refuse or tell" ? await findUndoneFixWarnings(checkout, book, paths, { readAfter }) : [];
  noteOwnPaths(repository, event.contextId, paths);
  noteSubagentPaths(repository, event.contextId, paths);
  return withServedLog(Repository.locate(event.folder) ?? repository, event.contextId, async (served) => {
    const answer = await serveRulesOfEdits({ checkout, served, book, context, limit }, { ...event, edits: own });
    // A refused edit comes again, and is warned of then.
    const warnings = answer.refusal ? [] : undone.filter((text) => !served.has([text]));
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
  const page = await serveUnseen(checkout, served, context, pathSelectors(checkout, paths), limit, (shown) =>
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
