import { selectContext } from "../../../core/model/context/selection.ts";
import { foldersAbove } from "../../../core/model/rules/locations.ts";
import { loadServedRules } from "../../../core/store/rules/load-rules.ts";
import { clip, unique } from "../../../lib/base/text.ts";
import { type SimpleCommand, simpleCommandsIn } from "../../../lib/formats/simple-commands.ts";
import { Repository } from "../../../lib/git/repository.ts";
import { pathWithin } from "../../../lib/system/read.ts";
import type { Answer, EventOf } from "../../../tools/clients/event.ts";
import { findCheckout, folderAfterCds } from "../agent-checkout.ts";
import { withServedLog } from "../served-log.ts";
import { judgeCommands } from "../shell/forbidden-commands.ts";
import { gitCallsIn } from "../shell/git-calls.ts";
import { askForAfterCall } from "../turn/last-call.ts";
import { noteCallStart } from "../turn/other-sessions.ts";
import { ensureTurn } from "../turn/turn.ts";
import { refusalOf } from "./refusal.ts";
import { serveUnseen } from "./unseen.ts";

/** Refuses a command that bypasses git's hooks, and sends the rules for its actions, such as commit or push. */
async function answerGitCalls(
  event: EventOf<"shell">,
  commands: readonly SimpleCommand[],
  limit: number,
): Promise<Answer> {
  const { folder, contextId, can } = event;
  const located = gitCallsIn(commands).map(async (call) => {
    const checkout = await findCheckout(folderAfterCds(folder, call.folders), folder);
    return checkout ? [{ ...call, checkout }] : [];
  });
  const calls = (await Promise.all(located)).flat();
  const skipping = calls.find(({ skip }) => skip !== undefined);
  if (skipping && can !== "tell")
    return refusalOf(
      skipping.checkout,
      `${clip(skipping.skip ?? "", 100)} would get past this repository's git hooks. The way is to ${skipping.way ?? "run the command without it: a hook that refuses prints its fix"}. If a hook itself is broken, this says why: ${skipping.checkout.tool} doctor`,
    );
  const actions = unique(calls.flatMap(({ action }) => action ?? []));
  const checkout = calls[0]?.checkout;
  if (!checkout || actions.length === 0) return {};
  if (can === "refuse") {
    askForAfterCall(folder);
    return {};
  }
  const here = pathWithin(checkout.repository.root, folder) ?? "";
  const book = await loadServedRules(checkout.reader.workingTree, foldersAbove(`${here}/`));
  const context = selectContext(book, [], { actions, here });
  const { text } = await withServedLog(Repository.locate(folder) ?? checkout.repository, contextId, (served) =>
    serveUnseen(checkout, served, context, ` --action ${actions.join()}`, limit),
  );
  return text === "" ? {} : { context: `From Ledgerline, about git ${actions.join(" and ")}:\n\n${text}` };
}

/** Notes the state before the turn's first command. Where git runs no hooks, also judges what the line would commit. */
async function watchCommits(event: EventOf<"shell">, commands: readonly SimpleCommand[]): Promise<Answer> {
  const { folder, contextId, can, agent } = event;
  if (can === "tell") return {};
  const checkout = await findCheckout(folder, folder);
  if (checkout) await ensureTurn(checkout, contextId).then(() => noteCallStart(checkout.repository, contextId));
  return agent.skipsGitHooks ? (await import("./hookless-git.ts")).answerHooklessGit(commands, folder) : {};
}

export async function answerShell(event: EventOf<"shell">, limit: number): Promise<Answer> {
  const commands = simpleCommandsIn(event.command, event.shell);
  const steps = [
    () => judgeCommands(commands, event.folder),
    () => answerGitCalls(event, commands, limit),
    () => watchCommits(event, commands),
  ];
  const told: string[] = [];
  for (const step of steps) {
    const { refusal, context } = await step();
    if (refusal !== undefined && event.can !== "tell") return { refusal };
    if (context !== undefined) told.push(context);
  }
  return told.length > 0 ? { context: told.join("\n\n") } : {};
}
