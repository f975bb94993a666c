import { join } from "node:path";
import { fingerprint, withEscapes } from "../../lib/base/text.ts";
import { VERSION } from "../../lib/base/version.ts";
import type { Repository } from "../../lib/git/repository.ts";
import { readCacheFile, writeCacheFile } from "../../lib/system/cache-file.ts";
import { startDebugLine } from "../../lib/system/debug-log.ts";
import { readText } from "../../lib/system/read.ts";

/*
 * Every cache has two parts: one line of JSON, and any text. The text is for bulk that most runs don't parse.
 * A name that starts with "working-" belongs to one worktree, and any other is shared by all.
 */

export interface Cached<Head> {
  head: Head;
  /** The text, not yet decoded. */
  bytes: Buffer;
}

function cacheFile({ stateDir, sharedDir }: Repository, name: string): string {
  return join(name.startsWith("working-") ? stateDir : sharedDir, "cache", name);
}

/** What invalidates a cache: another release, which may parse differently, or a change in a shallow clone's depth. */
function stampOf({ commonDir, isShallow }: Repository, name: string): string {
  const boundary = isShallow ? ` ${fingerprint(readText(join(commonDir, "shallow")) ?? "")}` : "";
  return `${VERSION} ${name}${boundary}`;
}

/** A cache that is missing, damaged or has another stamp reads as undefined. */
export function readCache<Head>(repository: Repository, name: string): Cached<Head> | undefined {
  const log = startDebugLine("cache");
  const bytes = readCacheFile(cacheFile(repository, name), stampOf(repository, name));
  const headEnd = bytes?.indexOf(10) ?? 0;
  const cached = bytes && {
    head: JSON.parse(bytes.toString("latin1", 0, headEnd)),
    bytes: bytes.subarray(headEnd + 1),
  };
  log(`${cached ? "hit" : "miss"} ${name}`);
  return cached;
}

export function writeCache<Head>(repository: Repository, name: string, head: Head, text: string | Buffer = ""): void {
  // ASCII is several times quicker to read back than UTF-8.
  const line = Buffer.from(`${withEscapes(JSON.stringify(head), /[\u007f-\uffff]/g)}\n`);
  const rest = typeof text === "string" ? Buffer.from(text) : text;
  writeCacheFile(cacheFile(repository, name), stampOf(repository, name), line, rest);
}
