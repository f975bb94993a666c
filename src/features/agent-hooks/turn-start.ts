import { join } from "node:path";
import type { RepoReader } from "../../core/store/repo-reader.ts";
import { fingerprint } from "../../lib/base/text.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readStat, readText } from "../../lib/system/read.ts";
import { remove, writeFile } from "../../lib/system/write.ts";

/** A subagent's commits are its parent's to answer for, so the file goes by the session alone. */
function fileOf({ sharedDir }: Repository, contextId: string): string {
  return join(sharedDir, "agents", `turn-${fingerprint(contextId.split(" ")[0] ?? "")}`);
}

/** Notes where the branches stand before a turn's first shell command. */
export async function noteTurnStart(reader: RepoReader, contextId: string): Promise<void> {
  const file = fileOf(reader.repository, contextId);
  if (readStat(file)) return;
  const { all } = await reader.branches();
  try {
    writeFile(file, all.map(({ ref, commit }) => `${ref} ${commit}\n`).join(""));
  } catch {
    // Where git's folder is read-only, no branch can move either.
  }
}

/** Each ref's commit at that time. Undefined where this turn has run no shell command. */
export function readTurnStart(repository: Repository, contextId: string): Map<string, string> | undefined {
  const rows = readText(fileOf(repository, contextId))?.split("\n");
  return rows && new Map(rows.map((row) => row.split(" ") as [string, string]));
}

export function forgetTurnStart(repository: Repository, contextId: string): void {
  remove(fileOf(repository, contextId));
}
