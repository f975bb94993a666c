import { standingText } from "../../core/model/ledger/status.ts";
import { showEntry } from "../../core/store/ledger/named-entries.ts";
import { pathForUser } from "../../core/store/user-paths.ts";
import { openProject } from "../../terminal/open-project.ts";
import { columns } from "../../terminal/paint.ts";
import { type FormatOption, printStored } from "../../terminal/print.ts";

export async function run(typed: string, options: FormatOption): Promise<void> {
  const project = await openProject();
  const { json, entry } = await showEntry(project, typed);
  const { extra, body, later, path } = json.entry;
  printStored(options, json, () => {
    const facts = [
      ["date", entry.date],
      ["status", standingText(entry)],
      ["rule", entry.rule ?? ""],
      ...Object.entries({ paths: entry.paths, tags: entry.tags, ...entry.relations }).map(([key, items]) => [
        key,
        items.join(", "),
      ]),
      ...Object.entries(extra).map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
      ["later", later.map(({ id, relation }) => `${id} (${relation})`).join(", ")],
      ["file", pathForUser(project.repository, path)],
    ];
    return [`${entry.id}  ${entry.title}`, columns(facts.filter(([, value]) => value !== "")), body]
      .join("\n\n")
      .trimEnd();
  });
}
