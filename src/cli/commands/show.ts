import { standingText } from "../../model/ledger/status.ts";
import { showEntry } from "../../queries/entries.ts";
import { pathForUser } from "../../store/user-paths.ts";
import { type FormatOption, printStored } from "../output/print.ts";
import { columns } from "../output/terminal.ts";
import { openProject } from "../project.ts";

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
