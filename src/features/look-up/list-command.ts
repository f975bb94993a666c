import { standingText } from "../../core/model/ledger/status.ts";
import type { ListInput } from "../../core/model/public-types.ts";
import { filterEntries } from "../../core/store/ledger/named-entries.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printEither, printStderr } from "../../terminal/print.ts";
import { warnOfTakenEntries } from "../../terminal/warn-of-taken.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
export async function run(options: ListInput & FormatOption): Promise<void> {
  const project = await openProject();
  const { json, unreadable, total } = await filterEntries(project, options);
  warnOfUnreadable(unreadable);
  await warnOfTakenEntries(project);
  printEither(options, json, () =>
    columns(json.entries.map((entry) => [entry.id, entry.date, standingText(entry), entry.title])),
  );
  if (json.entries.length === 0 && options.format !== "json")
    printStderr(total === 0 ? "The ledger has no entries yet." : "No entry matches.");
}
