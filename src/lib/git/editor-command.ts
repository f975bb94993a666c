import type { Repository } from "./repository.ts";

/** The shell command that git would edit a message with; "" when there is none. */
export async function readEditorCommand(repository: Repository): Promise<string> {
  return (await repository.tryGit(["var", "GIT_EDITOR"])).stdout.toString().trim();
}
