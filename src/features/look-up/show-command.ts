import { fieldTexts } from "../../core/model/ledger/fields.ts";
import { standingText } from "../../core/model/ledger/status.ts";
import { stateText } from "../../core/model/lessons/lesson.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printStored } from "../../terminal/print.ts";
import { showEntry } from "./show-entry.ts";

export async function run(typed: string, options: FormatOption): Promise<void> {
  const project = await openProject();
  const { json, entry, lesson } = await showEntry(project, typed);
  const { body, later, path } = json.entry;
  printStored(options, json, () => {
    const facts = [
      ["date", entry.date],
      ["state", stateText(lesson)],
      ["status", entry.status === "promoted" ? standingText(entry) : ""],
      ["rule", entry.rule ?? ""],
      ...Object.entries({ paths: entry.paths, tags: entry.tags, ...entry.relations }).map(([key, items]) => [
        key,
        items.join(", "),
      ]),
      ...fieldTexts(entry.extra),
      ["later", later.map(({ id, relation }) => `${id} (${relation})`).join(", ")],
      ["file", pathForUser(project.repository, path)],
    ];
    return [`${entry.id}  ${entry.title}`, columns(facts.filter(([, value]) => value !== "")), body]
      .join("\n\n")
      .trimEnd();
  });
}
