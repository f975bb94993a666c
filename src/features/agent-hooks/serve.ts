import type { AgentEvent, Answer } from "../../tools/clients/event.ts";
import { findCheckout } from "./agent-checkout.ts";
import { answerEdit } from "./answers/on-edit.ts";
import { answerFinish } from "./answers/on-finish.ts";
import { answerShell } from "./answers/on-shell.ts";
import { answerStart } from "./answers/on-start.ts";
import { ServedLog } from "./served-log.ts";

/** Answers a hook event, whichever agent sent it. `limit` is the answer's size limit, in bytes. */
export async function answerTo(event: AgentEvent, limit: number): Promise<Answer> {
  if (event.kind === "edit") return answerEdit(event, limit);
  if (event.kind === "shell") return answerShell(event, limit);
  const checkout = await findCheckout(event.folder, event.folder);
  if (!checkout) return {};
  if (event.kind === "finish") return answerFinish(checkout, event, limit);
  const served = new ServedLog(checkout.repository, event.contextId);
  served.clear();
  return event.kind === "start" ? answerStart(checkout, served, event, limit) : {};
}
