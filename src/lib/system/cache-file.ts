import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

// To detect damage, a cache file holds a header and then its content twice. Comparing the two copies is several times
// faster than loading a hash function and running it.

/** A reused buffer for comparing the second copy in pieces, since allocating costs more than reading. */
const PIECE = Buffer.allocUnsafe(64 * 1024);

/** A leading NUL marks a file as binary for codespell, which looks inside git's folder too. */
function headerOf(stamp: string, length: number): Buffer {
  return Buffer.from(`\0${stamp} ${length}\n`);
}

/** Undefined where the file is missing or damaged, or has another stamp. */
export function readCacheFile(file: string, stamp: string): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const start = PIECE.toString("utf8", 0, readSync(descriptor, PIECE, 0, 1024, 0));
    const length = Number.parseInt(start.slice(stamp.length + 2), 10);
    const header = headerOf(stamp, length);
    if (!start.startsWith(header.toString()) || fstatSync(descriptor).size !== header.length + 2 * length)
      return undefined;
    const bytes = Buffer.allocUnsafeSlow(length);
    if (readSync(descriptor, bytes, 0, length, header.length) !== length) return undefined;
    for (let at = 0; at < length; at += PIECE.length) {
      const count = readSync(descriptor, PIECE, 0, PIECE.length, header.length + length + at);
      if (PIECE.compare(bytes, at, Math.min(length, at + PIECE.length), 0, count) !== 0) return undefined;
    }
    return bytes;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function writeCacheFile(file: string, stamp: string, ...parts: Buffer[]): void {
  const scratch = `${file}.${process.pid}`;
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(scratch, headerOf(stamp, length));
    for (const part of [...parts, ...parts]) if (part.length > 0) writeFileSync(scratch, part, { flag: "a" });
    // A rename onto a file makes ext4 write the new one out first, which costs a millisecond or more.
    if (existsSync(file)) unlinkSync(file);
    renameSync(scratch, file);
  } catch {
    // A cache only saves time, so a read-only or full disk must not fail the command.
    if (existsSync(scratch)) rmSync(scratch, { force: true });
  }
}
