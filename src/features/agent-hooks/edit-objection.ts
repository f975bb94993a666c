import { dirname, join } from "node:path";
import { traitsOf } from "../../core/checks/registry.ts";
import { wordFindings } from "../../core/checks/wording/word-findings.ts";
import { isWatchedFile, judgeEdit } from "../../core/gates/edit.ts";
import { fixContext } from "../../core/gates/fix-context.ts";
import { addedLines } from "../../core/guards/lines.ts";
import { CONFIG_PATH } from "../../core/model/config/policy.ts";
import { unixText } from "../../lib/base/text.ts";
import { readWorkingText } from "../../lib/system/file-version.ts";
import type { Replacement, ToolEdit } from "../../tools/clients/event.ts";
import { type PatchEdit, patchedText } from "../../tools/clients/patch.ts";
import type { Checkout } from "./agent-checkout.ts";
import { isSafeguardedByText, safeguardObjection } from "./safeguards.ts";

/** One file, before and after an edit. */
export interface AttemptedEdit {
  path: string;
  before: string | undefined;
  /** Undefined if the edit deletes the file. */
  after: string | undefined;
}

const KEEP_TO_IT = "The way is to leave that as it is, or to ask a person.";

function replaced(text: string | undefined, replacement: Replacement): string | undefined {
  const [old, added] = [unixText(replacement.old), unixText(replacement.new)];
  // Agents' edit tools create a file by replacing empty old text.
  if (old === "") return text === "" ? added : undefined;
  if (!text?.includes(old)) return undefined;
  return replacement.everywhere ? text.replaceAll(old, () => added) : text.replace(old, () => added);
}

function readUnixText(place: string): string | undefined {
  const saved = readWorkingText(place);
  return saved === undefined ? undefined : unixText(saved);
}

export function readAttempt(root: string, edit: PatchEdit): AttemptedEdit & { isGuess: boolean } {
  const { path, deletes, content, replacements = [], hunks, source } = edit;
  const before = readUnixText(join(root, path));
  if (deletes) return { path, before, after: undefined, isGuess: false };
  const start = (source === undefined ? before : readUnixText(join(root, dirname(path), source))) ?? "";
  const byReplacing = (): string | undefined =>
    replacements.length > 0 ? replacements.reduce<string | undefined>(replaced, start) : undefined;
  const exact = content ?? (hunks ? patchedText(start, hunks) : byReplacing());
  if (exact !== undefined) return { path, before, after: exact, isGuess: false };
  // The exact result is unknown, so assume that the file changes, and gains the replacements' new lines.
  const gained = replacements.flatMap(({ old, new: text }) => addedLines(text, [old]).map((line) => line.text));
  return { path, before, after: [start, ...gained, "(edited)\n"].join("\n"), isGuess: true };
}

async function judgeAttempt(checkout: Checkout, attempt: AttemptedEdit): Promise<string | undefined> {
  const { repository, reader, policy, tool, word } = checkout;
  const own = safeguardObjection(checkout, attempt);
  if (own !== undefined) return own;
  const findings = await judgeEdit(reader, policy, attempt.path, attempt.after);
  const context = { ...fixContext(repository, policy, { kind: "working" }), tool, path: word };
  const [first] = wordFindings(findings, context);
  if (!first) return undefined;
  // Advice on other findings says how to undo the edit, which was never made.
  const advice = traitsOf(first.finding).about === "entry" ? first.advice : KEEP_TO_IT;
  const violation = first.finding.code === "rule-violated" ? first.finding : undefined;
  const exception = violation?.exceptionFault === "by-agent" && "A coding agent may not add an exception.";
  const ruleEdit = violation?.ruleEdit && "An edit of the rule counts only once it has landed.";
  const way = !violation && first.command && `Start with: ${first.command}`;
  return [`${attempt.path}: ${first.message}`, first.detail, exception, ruleEdit, advice, way]
    .filter(Boolean)
    .join("\n");
}

/** Why an edit is refused even on a retry, and what to do instead. `edit.path` is relative to the checkout's root. */
export async function findObjection(checkout: Checkout, edit: ToolEdit): Promise<string | undefined> {
  const { repository, reader, policy } = checkout;
  const { isGuess, ...attempt } = readAttempt(repository.root, edit);
  const { path } = attempt;
  // A guessed config would always be reported as invalid, so it is not judged.
  const objection = isGuess && path === CONFIG_PATH ? undefined : await judgeAttempt(checkout, attempt);
  // A notebook tool sends one cell, never the file's text, so a retry would be a guess too.
  if (objection !== undefined || !isGuess || path.endsWith(".ipynb")) return objection;
  // Several clients accept a loose match of the old text, so an edit that we can't apply may still be made.
  return isSafeguardedByText(policy, attempt) || (await isWatchedFile(reader, policy, path))
    ? `${path} is guarded, and what this edit would make of it can't be worked out: its old text is not in the file exactly. The way is to read the file again, and copy the old text with every space as it is.`
    : undefined;
}
