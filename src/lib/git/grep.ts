import type { Repository } from "./repository.ts";

/** The working files, ignored ones aside, that hold any of these lines' text. No list of processes shows the lines. */
export async function listFilesHolding(repository: Repository, lines: readonly string[]): Promise<string[]> {
  if (lines.length === 0) return [];
  const args = ["-c", "core.quotePath=false", "grep", "--no-color", "-l", "-F", "--untracked", "-f", "-"];
  return repository.lines(args, { input: `${lines.join("\n")}\n` });
}
