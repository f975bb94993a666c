import { isDeepStrictEqual } from "node:util";
import type { CiEvent } from "../../core/gates/ci.ts";
import { RepoReader } from "../../core/store/repo-reader.ts";
import { EXIT, type ExitCode, Failure, usageError } from "../../lib/base/errors.ts";
import { Repository } from "../../lib/git/repository.ts";
import { print } from "../../terminal/print.ts";
import { ApiFailure, ForgeApi } from "../../tools/forges/comments/forge-api.ts";
import { type CommentText, fetchRequest, keepComment } from "../../tools/forges/comments/keep-comment.ts";
import { requireVariable, type Thread, TOKEN_VARIABLE } from "../../tools/forges/comments/thread.ts";
import type { Forge } from "../../tools/forges/forge.ts";
import { FORGES } from "../../tools/forges/registry.ts";
import { commentText, noVerdictText } from "./comment-text.ts";
import { reviewEvent } from "./review-event.ts";
import { findWaitingIndex } from "./waiting-index.ts";

type RequestEvent = CiEvent & { kind: "request" };

const MOST_ROUNDS = 3;
const OUTCOMES = {
  posted: "Posted the comment.",
  updated: "Updated the comment.",
  unchanged: "The comment is up to date.",
  "not-needed": "There is nothing to read, so there is no comment.",
};

async function writeComment(
  reader: RepoReader,
  forge: Forge,
  event: RequestEvent,
  thread: Thread,
): Promise<CommentText> {
  try {
    const { worded, review } = await reviewEvent(reader, forge, event);
    if (!review) return noVerdictText("Neither this change nor its target has a config.", event.head);
    const waiting = await findWaitingIndex(reader, event);
    const facts = { head: event.head, indexLink: waiting && thread.draftLink(waiting) };
    return commentText(worded, review, facts);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    print(`There is no verdict. ${JSON.stringify(error.message)}`);
    return noVerdictText(error.message, event.head);
  }
}

/** Runs can finish in any order, so each goes by the description as it is now, and looks again after it has written. */
async function updateComment(forge: Forge, event: RequestEvent, thread: Thread, api: ForgeApi): Promise<void> {
  const reader = new RepoReader(await Repository.open(process.cwd()));
  let request = await fetchRequest(api, thread);
  for (let round = 0; round < MOST_ROUNDS && request.head === event.head; round++) {
    const judged = request;
    // The comment must not pass what the job, which sees only the start of a long description, could not.
    const comment = await writeComment(reader, forge, event.cutOff ? event : { ...event, ...judged }, thread);
    request = await fetchRequest(api, thread);
    if (!isDeepStrictEqual(request, judged)) continue;
    print(OUTCOMES[await keepComment(api, thread, comment)]);
    request = await fetchRequest(api, thread);
    if (isDeepStrictEqual(request, judged)) return;
  }
  print("The pull request has changed, so the comment is left to the run for that change.");
}

export async function run(): Promise<ExitCode> {
  const { env } = process;
  const forge = FORGES.find(({ isJob }) => isJob(env));
  const event = forge?.readEvent(env);
  if (!forge || event?.kind !== "request")
    throw usageError('"comment" runs in a forge\'s job for a pull request. Elsewhere, "report A..B" prints the page.');
  const thread = forge.readThread(env);
  try {
    await updateComment(forge, event, thread, new ForgeApi(thread.api, requireVariable(env, TOKEN_VARIABLE)));
  } catch (error) {
    if (!(error instanceof ApiFailure)) throw error;
    const advice = error.status && error.status < 500 ? ` ${TOKEN_VARIABLE} must be allowed to write comments.` : "";
    throw new Failure(
      error.exitCode,
      `The comment is not up to date, which changes no verdict.${advice} ${error.message}`,
    );
  }
  return EXIT.clean;
}
