import { once } from "node:events";
import { Repository } from "../../lib/git/repository.ts";

/** Each call opens the repository anew, so it sees what has changed since the last and leaves no process behind. */
export async function withRepository<T>(folder: string, work: (repository: Repository) => Promise<T>): Promise<T> {
  const repository = await Repository.open(folder);
  // Started here, git can't be started after the end by a read that a failure has overtaken.
  const ended = once(repository.objects.start(), "close").catch(() => {});
  try {
    return await work(repository);
  } finally {
    repository.close();
    await ended;
  }
}

/** The lock on disk tells its holders apart by process, so the writes of one process take turns here. */
let lastWrite: Promise<unknown> = Promise.resolve();

export function inTurn<T>(write: () => Promise<T>): Promise<T> {
  const written = lastWrite.then(write);
  lastWrite = written.catch(() => {});
  return written;
}
