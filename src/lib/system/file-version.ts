import type { Stats } from "node:fs";
import { LIMITS } from "../base/limits.ts";
import { readStat, readText } from "./read.ts";

/** Whether a further edit is sure to change the file's timestamp. Some file systems count whole seconds. */
function isOldEnough({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}

/** A number that changes whenever the file does; NaN where that can't be promised. */
export function savedVersion(stat: Stats | undefined, now: number): number {
  if (!stat?.isFile() || !isOldEnough(stat, now)) return Number.NaN;
  return (
    Math.round(stat.ctimeMs * 1000) +
    ((stat.size * 1_000_003 + (stat.mtimeMs % 1e9) * 7919 + (stat.ino % 1e9) * 104_729) >>> 0) * 1024
  );
}

/** A regular file's text; undefined for a link. A huge file is not read: it yields spaces, over the document limit. */
export function readWorkingText(place: string): string | undefined {
  const stat = readStat(place);
  if (!stat?.isFile()) return undefined;
  return stat.size > LIMITS.blobBytes ? " ".repeat(LIMITS.documentBytes + 1) : readText(place);
}
