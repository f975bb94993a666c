import { basename, dirname } from "node:path";
import { loosenings } from "../../core/model/config/loosenings.ts";
import { LAUNCHER_PATH, RELEASES_PATH } from "../../core/model/config/paths.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { readConfig } from "../../core/model/config/read-config.ts";
import type { Policy } from "../../core/model/config/schema.ts";
import { isDerived } from "../../core/model/derived-table.ts";
import { hooksKeptBy, isHookFile, PACKAGE_PATH, takesHooksOut } from "../../core/model/hook-files.ts";
import { isAccepted, readRfc, rfcNumberOfName } from "../../core/model/kernel/rfc.ts";
import { INDEX_NAME } from "../../core/model/ledger/ledger-index.ts";
import { placeInPack } from "../../core/model/packs/names.ts";
import { locationOf, triggerIndexPath } from "../../core/model/rules/locations.ts";
import { valueOr } from "../../lib/base/result.ts";
import { blockContent } from "../../lib/formats/marked-block.ts";
import { shellWord } from "../../lib/formats/shell-word.ts";
import { AGENTS_FILE, hasAgentsBlock } from "../../tools/clients/files/agents-block.ts";
import { isToolRuleFile } from "../../tools/clients/files/rule-files.ts";
import { AGENTS, hookProblemIn } from "../../tools/clients/registry.ts";
import type { Checkout } from "./agent-checkout.ts";
import type { AttemptedEdit } from "./edit-objection.ts";

/*
 * Files that an agent may not edit, though a person could commit them: what only a person decides, derived files, and
 * the config and hooks that enforce the rest. Anything that a gate would refuse is left to the judge.
 */

function acceptsRfc({ kernel }: Policy, { path, before = "", after = "" }: AttemptedEdit): number | undefined {
  const number = dirname(path) === kernel.rfcs ? rfcNumberOfName(basename(path)) : undefined;
  const accepts =
    number !== undefined && isAccepted(readRfc(number, path, after)) && !isAccepted(readRfc(number, path, before));
  return accepts ? number : undefined;
}

function holdsAgentsBlock({ path, before = "" }: AttemptedEdit): boolean {
  const isAgentsFile = [AGENTS_FILE, ...AGENTS.map(({ importingFile }) => importingFile)].includes(basename(path));
  return isAgentsFile && hasAgentsBlock(before);
}

function editsAgentsBlock(attempt: AttemptedEdit): boolean {
  const { before = "", after = "" } = attempt;
  return holdsAgentsBlock(attempt) && blockContent(after, "html") !== blockContent(before, "html");
}

function weakensConfig({ before, after }: AttemptedEdit): string | undefined {
  const was = before === undefined ? undefined : valueOr(readConfig(before));
  if (!was) return undefined;
  const config = after === undefined ? undefined : readConfig(after);
  if (config?.ok === false) return `leaves it unreadable (${config.problem.cause})`;
  const freed = was.humanOnly.find((pattern) => !config?.value.humanOnly.includes(pattern));
  return loosenings(was, config?.value)[0] ?? (freed && `takes ${freed} out of humanOnly`);
}

function dropsHooks({ path, before = "", after = "" }: AttemptedEdit): boolean {
  if (path === ".git/config") return before.match(/hookspath.*/gi)?.join() !== after.match(/hookspath.*/gi)?.join();
  const problemIn = (text: string): unknown => text !== "" && hookProblemIn(path, text);
  return takesHooksOut(path, before, after) || (Boolean(problemIn(after)) && problemIn(after) !== problemIn(before));
}

/** Whether the verdict on an edit of this file depends on its new text. */
export function isSafeguardedByText({ kernel }: Policy, attempt: AttemptedEdit): boolean {
  const { path, before } = attempt;
  const holdsHooks =
    path === PACKAGE_PATH ? hooksKeptBy(path, before).length > 0 : path === ".git/config" || isHookFile(path);
  return holdsHooks || path === CONFIG_PATH || dirname(path) === kernel.rfcs || holdsAgentsBlock(attempt);
}

export function safeguardObjection({ policy, tool }: Checkout, attempt: AttemptedEdit): string | undefined {
  const { path, before } = attempt;
  const pack = placeInPack(path)?.pack;
  if (pack)
    return `${path} is part of the pack ${pack}, which changes only through its source. The way is to ask a person to change it there, and run: ${tool} pack update ${pack}`;
  const location = locationOf(path);
  if (location?.kind === "rule" && !policy.agents.mayDecide)
    return `${path} is a rule, and only a person makes a requirement. The way is a proposal: ${tool} propose ${shellWord(location.name)} --body "…"`;
  const rfc = acceptsRfc(policy, attempt);
  if (rfc !== undefined)
    return `Accepting an RFC is a person's decision. The way is to leave it a draft, and ask one to run: ${tool} rfc accept ${rfc}`;
  if (path.startsWith(`${RELEASES_PATH}/`) || path.startsWith(LAUNCHER_PATH))
    return `${path} is part of a release, which never changes. The way is a new release.`;
  const isIndex = path === `${policy.ledger.dir}/${INDEX_NAME}` || path.endsWith(triggerIndexPath(""));
  if ((isIndex || isToolRuleFile(path)) && (before === undefined || isDerived(before)))
    return `${path} is derived. The way is to change the entries or rules behind it, and run: ${tool} index`;
  if (editsAgentsBlock(attempt))
    return `The block between the ledgerline marks in ${path} is derived. The text outside it may be edited, and a rule is added with: ${tool} propose`;
  // The hooks read the config and the settings as they are saved, so an edit to them could lift every other refusal.
  const weakening =
    path === CONFIG_PATH ? weakensConfig(attempt) : dropsHooks(attempt) && "takes Ledgerline's hooks out";
  return weakening ? `This edit to ${path} ${weakening}. The way is to ask a person to make it.` : undefined;
}
