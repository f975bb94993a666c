import { join } from "node:path";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { fingerprint } from "../../lib/base/text.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readStat, readText } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";

/** One file for each session, not each context, since the parent agent answers for a subagent's commits. */
function fileOf({ sharedDir }: Repository, contextId: string): string {
  return join(sharedDir, "agents", `turn-${fingerprint(contextId.split(" ")[0] ?? "")}`);
}

/** Records each branch's tip before a turn's first shell command. */
export async function noteTurnStart(reader: RepoReader, contextId: string): Promise<void> {
  const file = fileOf(reader.repository, contextId);
  if (readStat(file)) return;
  const { all } = await reader.branches();
  try {
    writeFile(file, all.map(({ ref, commit }) => `${ref} ${commit}\n`).join(""));
  } catch {
    // If the git directory is read-only, no branch can move either.
  }
}

/** Each ref's commit at the start of the turn. Undefined if the turn has run no shell command. */
export function readTurnStart(repository: Repository, contextId: string): Map<string, string> | undefined {
  const rows = readText(fileOf(repository, contextId))?.split("\n");
  return rows && new Map(rows.map((row) => row.split(" ") as [string, string]));
}

export function forgetTurnStart(repository: Repository, contextId: string): void {
  remove(fileOf(repository, contextId));
}
