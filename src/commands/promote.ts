import { standingText } from "../ledger/status.ts";
import { wrongCall } from "../text/failure.ts";
import { shellWord } from "../text/shell.ts";
import { entryNamed, listedEntries } from "./shared/entries.ts";
import { print } from "./shared/output.ts";
import { openProject, toolFor } from "./shared/project.ts";
import { recordEntries } from "./shared/record.ts";

export interface PromoteOptions {
  rule: string;
  title?: string;
  body?: string;
  path?: string[];
}

export async function run(typed: string, { rule, title, body, path }: PromoteOptions): Promise<void> {
  const project = await openProject();
  const incident = entryNamed(project, await listedEntries(project, typed), typed);
  if (rule.trim() === "") throw wrongCall("--rule is empty. Say what would have prevented the incident.");
  if (incident.status !== "pending") {
    const replaced = incident.successor ?? incident.id;
    throw wrongCall(
      `${incident.id} is ${standingText(incident)}, and only a pending entry is promoted. A new rule supersedes the old one.`,
      `${toolFor(project.repository)} add --supersedes ${replaced} --title ${shellWord(incident.title)} --rule ${shellWord(rule)}`,
    );
  }
  const relations = { promotes: [incident.id] };
  const draft = {
    title: title ?? incident.title,
    rule,
    body,
    paths: path ?? incident.paths,
    tags: incident.tags,
    relations,
  };
  for (const { id } of await recordEntries(project, [draft])) print(id);
}
