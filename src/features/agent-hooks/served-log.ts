import { dirname, join } from "node:path";
import { fingerprint, slugOf } from "../../lib/base/text.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { withLock } from "../../lib/system/lock.ts";
import { listFiles, readStat, readText } from "../../lib/system/read.ts";
import { appendToFile, remove } from "../../lib/system/write.ts";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** What has been sent to one agent's context so far, stored as a file of hashes in the git directory. */
export class ServedLog {
  private readonly file: string;
  private seen: Set<string> | undefined;

  constructor({ sharedDir }: Repository, contextId: string) {
    this.file = join(sharedDir, "agents", `${slugOf(contextId)}-${fingerprint(contextId)}`);
  }

  has(item: object): boolean {
    this.seen ??= new Set(readText(this.file)?.split("\n"));
    return this.seen.has(fingerprint(JSON.stringify(item)));
  }

  /** False when the file can't be written. An edit must not be refused then, since its retry would be refused too. */
  record(items: readonly object[]): boolean {
    try {
      appendToFile(this.file, items.map((item) => `${fingerprint(JSON.stringify(item))}\n`).join(""));
      return true;
    } catch {
      return false;
    }
  }

  /** Deletes this log, and any other that has not been written to for 30 days. */
  clear(): void {
    remove(this.file);
    for (const name of listFiles(dirname(this.file))) {
      const other = join(dirname(this.file), name);
      if (Date.now() - (readStat(other)?.mtimeMs ?? 0) > KEPT_MS) remove(other);
    }
  }
}

/**
 * Calls `answer` with the log locked, since a client may run hooks in parallel, and each would send the same rule. If
 * the lock can't be taken, runs without it: a rule sent twice is better than none.
 */
export async function withServedLog<T>(
  repository: Repository,
  contextId: string,
  answer: (served: ServedLog) => T | Promise<T>,
): Promise<T> {
  const run = async (): Promise<T> => answer(new ServedLog(repository, contextId));
  let answered: Promise<T> | undefined;
  return withLock(join(repository.sharedDir, "serving"), () => (answered = run())).catch(() => answered ?? run());
}
