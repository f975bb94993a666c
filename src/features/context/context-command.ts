import type { ContextInput } from "../../core/model/public-types.ts";
import { toolFor } from "../../core/store/user-paths.ts";
import { usageError } from "../../lib/base/errors.ts";
import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, printStderr, printStored } from "../../terminal/print.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
import { loadContextPage, remarkOn } from "./context-page.ts";

export async function run({
  budget,
  ...options
}: Omit<ContextInput, "budget"> & FormatOption & { budget?: string }): Promise<void> {
  if (budget !== undefined && !/^\d+$/.test(budget))
    throw usageError(`--budget takes a number of bytes, not "${budget}".`);
  const input = { ...options, budget: budget === undefined ? undefined : Number(budget) };
  const project = await openProject();
  const { json, text, unreadable, answers } = await loadContextPage(project, input);
  warnOfUnreadable(unreadable);
  printStored(options, json, () => text);
  if (options.format === "json") return;
  // Always say that a question got no answer: an agent would take silence for a failure, or for permission.
  const remark = answers && remarkOn(answers, `"${toolFor(project.repository)} search WORD"`);
  if (remark) printStderr(remark);
  else if (text === "" && process.stderr.isTTY) printStderr("Nothing applies.");
}
