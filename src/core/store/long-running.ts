import { once } from "node:events";
import { Repository } from "../../lib/git/repository.ts";

/** Opens the repository for one call of a long-running host, so each call sees fresh state and leaves no process. */
export async function withRepository<T>(folder: string, work: (repository: Repository) => Promise<T>): Promise<T> {
  const repository = await Repository.open(folder);
  // Start git now. Otherwise a read still pending after a failure could start it once we have closed.
  const ended = once(repository.objects.start(), "close").catch(() => {});
  try {
    return await work(repository);
  } finally {
    repository.close();
    await ended;
  }
}

/** Queues this process's writes. The lock on disk only keeps different processes apart. */
let lastWrite: Promise<unknown> = Promise.resolve();

export function inTurn<T>(write: () => Promise<T>): Promise<T> {
  const written = lastWrite.then(write);
  lastWrite = written.catch(() => {});
  return written;
}
