import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, printEither, printStderr } from "../../terminal/print.ts";
import { warnOfTakenEntries } from "../../terminal/warn-of-taken.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
import { loadStats } from "./stats.ts";
import { statsText } from "./stats-text.ts";

export async function run(options: FormatOption & { since?: string }): Promise<void> {
  const project = await openProject();
  const { json, stats, exceptions, unreadable } = await loadStats(project, options);
  warnOfUnreadable(unreadable);
  await warnOfTakenEntries(project);
  printEither(options, json, () => [statsText(stats, exceptions), json.unrunGuards].filter(Boolean).join("\n\n"));
  if (!json.isHistoryWhole)
    printStderr("This clone is shallow, so older merges are not counted. To count them: git fetch --unshallow");
}
