import { STATE_WORDS } from "../../core/model/lessons/protection-words.ts";
import type { ListInput } from "../../core/model/public-types.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printEither, printStderr } from "../../terminal/print.ts";
import { warnOfTakenEntries } from "../../terminal/warn-of-taken.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
import { filterEntries } from "./list-entries.ts";

export async function run(options: ListInput & FormatOption): Promise<void> {
  const project = await openProject();
  const { json, unreadable, total } = await filterEntries(project, options);
  warnOfUnreadable(unreadable);
  await warnOfTakenEntries(project);
  printEither(options, json, () =>
    columns(
      json.entries.map(({ id, date, state, status, successor, title }) => [
        id,
        date,
        state === status && successor ? `${state} by ${successor}` : STATE_WORDS[state],
        title,
      ]),
    ),
  );
  if (json.entries.length === 0 && options.format !== "json")
    printStderr(total === 0 ? "The ledger has no entries yet." : "No entry matches.");
}
