import { fstatSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "../../lib/base/errors.ts";
import { withoutSecrets } from "../../lib/base/secrets.ts";
import { unixText } from "../../lib/base/text.ts";
import { Repository } from "../../lib/git/repository.ts";
import { readText, realPath } from "../../lib/system/read.ts";
import { printAtOnce, printStderr } from "../../terminal/print.ts";
import type { AgentEvent } from "../../tools/clients/event.ts";
import { type Answer, asPayload, asText, type Payload } from "../../tools/clients/event.ts";
import { AGENTS, agentsNamed, HOOKED_AGENT_NAMES } from "../../tools/clients/registry.ts";
import { findCheckout } from "./agent-checkout.ts";
import { answerAfterCall } from "./answers/after-call.ts";
import { answerEdit } from "./answers/on-edit.ts";
import { answerFinish } from "./answers/on-finish.ts";
import { answerShell } from "./answers/on-shell.ts";
import { answerStart } from "./answers/on-start.ts";
import { ServedLog } from "./served-log.ts";
import { askForAfterCall } from "./turn/last-call.ts";
import { beginTurnAtPrompt } from "./turn/turn.ts";

function clipBytes(text: string | undefined, limit: number): string | undefined {
  return text && (Buffer.byteLength(text) <= limit ? text : `${Buffer.from(text).toString("utf8", 0, limit - 8)}…`);
}

/** PowerShell may re-encode a program's output in the console's code page, which only ASCII survives. */
function asciiJson(value: object): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Whether a different agent ran this hook and has its own hook installed, as when Cursor runs Claude Code's. */
function isAnsweredElsewhere(name: string, payload: Payload, folder: string): boolean {
  const caller = AGENTS.find((agent) => agent.name !== name && agent.isCaller?.(payload));
  const root = caller && Repository.locate(folder)?.root;
  return Boolean(
    root && caller.hooks && readText(join(root, caller.hooks.settingsPath))?.includes(` agent ${caller.name} `),
  );
}

/** Answers a hook event, whichever agent sent it. `limit` is the answer's size limit, in bytes. */
async function answerTo(event: AgentEvent, limit: number): Promise<Answer> {
  if (event.kind === "edit" || event.kind === "shell") {
    const answer = await (event.kind === "edit" ? answerEdit(event, limit) : answerShell(event, limit));
    // Such a client takes advice only after the call, whether or not the call changes anything.
    if (event.can === "refuse" && (event.kind === "edit" || answer.context)) askForAfterCall(event.folder);
    if (event.can !== "tell") return answer;
    const { context } = await answerTo({ ...event, kind: "ran" }, limit - Buffer.byteLength(answer.context ?? ""));
    return { context: [context, answer.context].filter(Boolean).join("\n\n") || undefined };
  }
  const checkout = await findCheckout(event.folder, event.folder);
  if (!checkout) return {};
  if (event.kind === "prompt") return beginTurnAtPrompt(checkout, event.contextId, event.text).then(() => ({}));
  if (event.kind === "ran") return answerAfterCall(checkout, event, limit);
  if (event.kind === "finish") return answerFinish(checkout, event, limit);
  const served = new ServedLog(checkout.repository, event.contextId);
  served.clear();
  return event.kind === "start" ? answerStart(checkout, served, event, limit) : {};
}

/** An error while answering becomes a warning with exit 0, since a failing hook can lock an agent out of its tools. */
export async function run(name: string): Promise<void> {
  const [agent] = agentsNamed([name]);
  const hooks = agent?.hooks;
  if (!hooks) throw usageError(`There are no hooks for "${name}". These have them: ${HOOKED_AGENT_NAMES.join(", ")}.`);
  // Check with fstat first, since touching `process.stdin` costs milliseconds.
  if (fstatSync(0).isCharacterDevice() && process.stdin.isTTY)
    throw usageError(`${name} calls this, with its hook's JSON on standard input.`);
  let payload: Payload = {};
  let answer: Answer;
  try {
    payload = asPayload(JSON.parse(unixText(readFileSync(0, "utf8"))));
    const event = hooks.read(payload);
    const contextId = [asText(payload.session_id, payload.conversation_id), asText(payload.agent_id)].join(" ");
    // CLAUDE_PROJECT_DIR doesn't change when an agent enters a worktree, so only the payload's `cwd` is used.
    const folder = resolve(asText(payload.cwd) ?? "");
    if (isAnsweredElsewhere(name, payload, folder)) return;
    answer = event ? await answerTo({ ...event, contextId, folder: realPath(folder), agent }, hooks.limitBytes) : {};
  } catch (error) {
    answer = {
      context: `Warning: the Ledgerline hook failed, so it served and checked nothing: ${(error as Error).message}`,
    };
    printStderr(answer.context ?? "");
  }
  const [refusal, context] = [answer.refusal && withoutSecrets(answer.refusal), answer.context].map((text) =>
    clipBytes(text, hooks.limitBytes),
  );
  const reply = (refusal ?? context) && hooks.write(payload, { refusal, context });
  if (reply) printAtOnce(asciiJson(reply));
}
