import { openProject } from "../../terminal/open-project.ts";
import { type FormatOption, printEither } from "../../terminal/print.ts";
import { warnOfUnreadable } from "../../terminal/warn-of-unreadable.ts";
import { explain } from "./why.ts";
import { invariantText, lineText, whyText } from "./why-text.ts";
export async function run(typed: string, options: FormatOption): Promise<void> {
  const { json, trail, unreadable } = await explain(await openProject(), typed);
  warnOfUnreadable(unreadable);
  printEither(options, json, () =>
    trail
      ? [lineText(json, trail.isShallow), whyText(trail)].filter(Boolean).join("\n\n") ||
        `No rule and no entry names ${typed}.`
      : invariantText(json),
  );
}
