import type { Repository } from "./repository.ts";

/** The non-ignored working files that contain any of `lines`. The lines go through stdin, so `ps` can't show them. */
export async function listFilesHolding(repository: Repository, lines: readonly string[]): Promise<string[]> {
  if (lines.length === 0) return [];
  const args = ["-c", "core.quotePath=false", "grep", "--no-color", "-l", "-F", "--untracked", "-f", "-"];
  return repository.lines(args, { input: `${lines.join("\n")}\n` });
}
