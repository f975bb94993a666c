import { spawnSync } from "node:child_process";
import { usageError } from "../base/errors.ts";
import { withShOnPath } from "../system/find-sh.ts";
import type { Repository } from "./repository.ts";

/** The shell command that git would edit a message with; "" when there is none. */
async function readEditorCommand(repository: Repository): Promise<string> {
  return (await repository.tryGit(["var", "GIT_EDITOR"])).stdout.toString().trim();
}

/** Opens the editor that git would open, and waits for it. */
export async function openEditor(repository: Repository, file: string): Promise<void> {
  const editor = await readEditorCommand(repository);
  if (editor === "") throw usageError("No editor is set.", "git config --global core.editor nano");
  // Our own output may be a pipe, and the editor needs the terminal.
  const { status } = spawnSync("sh", ["-c", `${editor} "$@"`, editor, file], { env: withShOnPath(), stdio: [0, 2, 2] });
  if (status !== 0) throw usageError(`The editor (${editor}) failed. What it saved is in ${file}.`);
}
