import { listEntries } from "../../core/store/ledger/named-entries.ts";
import { loadRules } from "../../core/store/rules/load-rules.ts";
import { oneLine, printable } from "../../lib/base/text.ts";
import { openProject } from "../../terminal/open-project.ts";

export type CompletionValue = [value: string, description: string];

type ValueKind = "entry" | "rule" | "proposal" | "role";

/** The kinds of value that complete an argument or flag. `placeholder` is as the help shows it, such as "<id>". */
export function kindsNamedBy(command: string, placeholder: string): ValueKind[] {
  if (placeholder.endsWith("<id>") || placeholder === "<entries>") return ["entry"];
  if (command === "why" && !placeholder.startsWith("-")) return ["entry", "rule"];
  if (placeholder.endsWith("<role>")) return ["role"];
  if (placeholder === "--into <name>") return ["rule"];
  if (placeholder !== "<name>") return [];
  if (command === "approve") return ["proposal"];
  return command.startsWith("rule ") && command !== "rule add" ? ["rule", "proposal"] : [];
}

/** The IDs or names of these kinds, with their titles. */
export async function loadCompletionValues(kinds: readonly ValueKind[]): Promise<CompletionValue[]> {
  const project = await openProject();
  const entries = kinds.includes("entry") ? (await listEntries(project)).entries : [];
  const documents = kinds.join() === "entry" ? [] : (await loadRules(project.reader.workingTree)).documents;
  const named = [
    ...entries.map(({ id, title }) => ({ name: id, title })),
    ...documents.filter(({ kind }) => kinds.some((one) => one === kind)),
  ];
  // A shell puts a value on the command line as it is, so a name that would need quotes is left out.
  return named
    .filter(({ name }) => /^[\p{L}\p{N}_./-]+$/u.test(name))
    .map(({ name, title }) => [name, printable(oneLine(title))]);
}
