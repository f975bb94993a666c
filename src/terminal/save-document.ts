import { type Planned, runOperation } from "../core/apply/run-operation.ts";
import type { SavedDocument } from "../core/apply/write-documents.ts";
import type { Project } from "../core/store/project.ts";
import { pathForUser } from "../core/store/user-paths.ts";
import { print, printStderr } from "./print.ts";

export function printSaved({ repository }: Project, { path, isRemoved, notes }: SavedDocument): void {
  print(`${isRemoved ? "Removed " : ""}${pathForUser(repository, path)}`);
  for (const note of notes) printStderr(note);
}

/** Runs an operation that saves a document, and prints where it is. */
export async function saveAndPrint<Input>(
  project: Project,
  operation: (project: Project, input: Input) => Promise<Planned<SavedDocument>>,
  input: Input,
): Promise<void> {
  printSaved(project, await runOperation(project, operation, input));
}
