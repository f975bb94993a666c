import { mkdirSync, readdirSync, renameSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, usageError } from "../base/errors.ts";
import { shellWord } from "../formats/shell-word.ts";
import { isReadOnly, readOnlyFailure } from "./read-only.ts";
import { isRunning, remove, scratchName, sweepScratch, writeFailure } from "./write.ts";

const TIMEOUT_MS = 60_000;

/** The lock is a folder with one file, named by its holder's process id. A rename onto a non-empty folder fails. */
function tryLock(candidate: string, lock: string): boolean {
  try {
    renameSync(candidate, lock);
    return true;
  } catch (error) {
    if (!["ENOTEMPTY", "EEXIST", "EPERM"].includes(errorCode(error) ?? "")) {
      remove(candidate);
      throw writeFailure(lock, error);
    }
    return false;
  }
}

/** Deletes only the holder's own file, so it can never free a lock that another process has taken meanwhile. */
function release(lock: string, shouldRelease: (holder: number) => boolean): void {
  try {
    for (const holder of readdirSync(lock)) if (shouldRelease(Number(holder))) remove(join(lock, holder));
    rmdirSync(lock);
  } catch {
    // Another process holds the lock, or it is already gone.
  }
}

/** Runs `work` while no other Ledgerline process writes to this checkout. A dead holder's lock is taken over. */
export async function withLock<T>(stateDir: string, work: () => Promise<T>): Promise<T> {
  const lock = join(stateDir, "lock");
  const candidate = join(stateDir, scratchName("lock"));
  try {
    mkdirSync(candidate, { recursive: true });
    writeFileSync(join(candidate, String(process.pid)), "");
  } catch (error) {
    remove(candidate);
    throw isReadOnly(stateDir) ? readOnlyFailure([stateDir]) : writeFailure(lock, error);
  }
  const deadline = Date.now() + TIMEOUT_MS;
  while (!tryLock(candidate, lock)) {
    if (Date.now() > deadline) {
      remove(candidate);
      throw usageError(
        "Another Ledgerline command has held the lock for a minute. If none is running, remove it.",
        `rm -r ${shellWord(lock)}`,
      );
    }
    release(lock, (holder) => holder === process.pid || !isRunning(holder));
    await new Promise((wake) => setTimeout(wake, 10 + Math.random() * 20));
  }
  try {
    sweepScratch(stateDir);
    return await work();
  } finally {
    release(lock, (holder) => holder === process.pid);
  }
}
